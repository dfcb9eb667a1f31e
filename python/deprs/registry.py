"""The language folders: the bundled ones, and then those in `$DEPRS_LANGUAGES`, which win.

A folder may hold `language.toml`, `rules.toml`, `text.pack` and models, as docs/languages.md describes.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from . import _core
from .errors import Error, FileError, ModelError, naming

BUNDLED = Path(__file__).parent / "languages"
#: What benches/languages.py has measured of the bundled models, by their checksums.
MEASURED = BUNDLED / "measured.json"
FACTS, RULES, TEXT_PACK = "language.toml", "rules.toml", "text.pack"
#: A language's only model is in `small.deprs`, and goes by the language's code.
SMALL = "small"
#: The names that choose among the English models. With them, any other language goes to its own small model.
ENGLISH_MODELS = ("fast", "default", "large")
MULTILINGUAL = "multilingual"


@dataclass(frozen=True)
class Entry:
    """A model in a language's folder."""

    name: str
    path: Path
    #: Of the network together with its text packs.
    checksum: str
    licence: str | None
    #: For each language, the words of its treebanks that it has learned from, and its dev scores.
    languages: dict[str, dict[str, float]]

    @property
    def is_bundled(self) -> bool:
        return self.path.parent.parent == BUNDLED

    def open(self) -> _core.Model:
        return open_network(self.path)


def open_network(path: Path) -> _core.Model:
    """The model at `path`, with the text pack in its own folder or else in each language's bundled one.

    Only the package's own files are mapped. A user's may be written to while a job runs, so they are read.
    """
    is_bundled = path.parent.parent == BUNDLED
    model = _core.Model.map(path) if is_bundled else _core.Model.read(path)
    for code in model.borrowed_texts:
        pack = BUNDLED / code / TEXT_PACK if is_bundled else path.with_name(TEXT_PACK)
        with naming(str(pack)):
            model.attach_text(code, pack, is_bundled)
    return model


def _read_facts(folder: Path) -> dict[str, Any]:
    with naming(str(folder / FACTS)):
        facts: dict[str, Any] = json.loads(_core.toml_as_json((folder / FACTS).read_bytes()))
    return facts


def _own_folders() -> Iterator[tuple[str, Path]]:
    """Each path in `$DEPRS_LANGUAGES` is a language's folder, or holds several."""

    def is_language(folder: Path) -> bool:
        return (folder / FACTS).is_file() or (folder / RULES).is_file()

    for root in (
        Path(own).absolute() for own in os.environ.get("DEPRS_LANGUAGES", "").split(os.pathsep) if own
    ):
        if not root.is_dir():
            raise FileError("DEPRS_LANGUAGES names this folder, which does not exist", str(root))
        for folder in [root] if is_language(root) else filter(is_language, sorted(root.iterdir())):
            code = _read_facts(folder).get("code") if (folder / FACTS).is_file() else folder.name
            if not (isinstance(code, str) and re.fullmatch("[a-z]{2,3}", code)):
                cause = (
                    f'the folder does not say its language: give it a {FACTS} with a line such as code = "sv"'
                )
                raise ModelError(cause, str(folder))
            yield code, folder


@cache
def _folders() -> tuple[list[tuple[str, Path]], Error | None]:
    """Each folder with its code, and what is wrong with the user's own, if anything."""
    bundled = [(folder.name, folder) for folder in sorted(BUNDLED.iterdir()) if folder.suffix == ""]
    try:
        own = list(_own_folders())
        for rules in (folder / RULES for _, folder in own if (folder / RULES).is_file()):
            with naming(str(rules)):
                _core.check_rules(rules.read_bytes())
    except Error as error:
        return bundled, error
    return bundled + own, None


def register_rules() -> None:
    """Tell the core where each language's rules are. It reads a file when it first needs it."""
    files = {code: folder / RULES for code, folder in _folders()[0] if (folder / RULES).is_file()}
    _core.register_rules(list(files.items()))


@cache
def entries() -> dict[str, Entry]:
    """By name. A fault in a user's folder is raised here, since importing the package must not fail."""
    folders, fault = _folders()
    if fault:
        raise fault
    found = {}
    for code, folder in (own for own in folders if (own[1] / FACTS).is_file()):
        for stem, facts in _read_facts(folder).get("models", {}).items():
            name, path = code if stem == SMALL else stem, folder / f"{stem}.deprs"
            found[name] = Entry(
                name, path, facts.get("checksum", ""), facts.get("licence"), facts.get("languages", {})
            )
    first = [name for name in (*ENGLISH_MODELS, MULTILINGUAL) if name in found]
    return {name: found[name] for name in (*first, *sorted(found))}


def measured() -> dict[str, dict[str, Any]]:
    """For a checksum: a test set, the LAS on its raw text, and the words a second from raw text."""
    figures: dict[str, dict[str, Any]] = json.loads(MEASURED.read_bytes())
    return figures


def small_model(code: str, chosen: str) -> str:
    """The name of the model that a language goes to: the `chosen` one if that has it, or else its own."""
    return chosen if code in entries()[chosen].languages else code


def small_languages() -> list[str]:
    """The languages that are parsed without `multilingual`."""
    return sorted({"en", *(name for name, entry in entries().items() if entry.path.stem == SMALL)})


def multilingual_languages() -> list[str]:
    return list(entries()[MULTILINGUAL].languages) if MULTILINGUAL in entries() else []


def own_checksums() -> list[str]:
    """Those of the user's own models, which decide parses as the bundled ones do."""
    return [entry.checksum for entry in entries().values() if not entry.is_bundled]


def languages_in(info: dict[str, Any]) -> dict[str, dict[str, float]]:
    """What an entry says of each language, from a model's `info`. A model of format 1 or 2 names none."""
    languages = info.get("languages") or {
        "und": {"words": info["data"].get("words", 0), "scores": info["scores"]}
    }
    return {
        code: {"words": own["words"], **{name: round(score, 2) for name, score in own["scores"].items()}}
        for code, own in languages.items()
    }
