"""The bundled models, as `models/catalogue.json` lists them."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent / "models"
#: The names that choose among the English models. With them, any other language goes to its own small model.
ENGLISH_MODELS = ("fast", "default", "large")
MULTILINGUAL = "multilingual"


@dataclass(frozen=True)
class Entry:
    name: str
    file: str
    checksum: str
    licence: str
    #: For each language, the words of its treebanks that it has learned from, and its dev scores.
    languages: dict[str, dict[str, float]]

    @property
    def path(self) -> Path:
        return FOLDER / self.file


@cache
def entries() -> dict[str, Entry]:
    """By name. A language's small model is named by its code."""
    return {entry["name"]: Entry(**entry) for entry in json.loads((FOLDER / "catalogue.json").read_bytes())}


def small_languages() -> list[str]:
    """The languages that are parsed without `multilingual`."""
    return sorted(["en", *(name for name, entry in entries().items() if name in entry.languages)])


def multilingual_languages() -> list[str]:
    return list(entries()[MULTILINGUAL].languages) if MULTILINGUAL in entries() else []


def languages_in(info: dict[str, Any]) -> dict[str, dict[str, float]]:
    """What an entry says of each language, from a model's `info`. A model of format 1 or 2 names none."""
    languages = info.get("languages") or {
        "und": {"words": info["data"].get("words", 0), "scores": info["scores"]}
    }
    return {
        code: {"words": own["words"], **{name: round(score, 2) for name, score in own["scores"].items()}}
        for code, own in languages.items()
    }
