"""What a folder of Universal Dependencies holds: its splits, its name and its licence."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from ..files import PathLike

#: Such as `pt_bosque-ud-train.conllu`, `de_hdt-ud-train-a-1.conllu` or `dev.conllu.gz`.
_SPLIT = re.compile(r"(?<![a-z])(train(?:ing)?|dev(?:el(?:opment)?)?|valid(?:ation)?|test)(?![a-z])")
_TREEBANK_FILE = re.compile(r"[^.].*\.(conll[ux]?|iob2?)(\.(gz|bz2|xz|zst))?", re.IGNORECASE)
_LANGUAGE = re.compile(r"([a-z]{2,3})_[a-z0-9]+-(?:ud-)?(?:train|dev|test)|([a-z]{2})_.*\.iob")
_LICENCE_FIELD = re.compile(r"^\s*Licen[sc]e:[ \t]*(\S.*?)\s*$", re.MULTILINE)
_CREATIVE_COMMONS = re.compile(r"creativecommons\.org/licenses/([a-z-]+)/(\d\.\d)")


@dataclass(frozen=True)
class TreebankFolder:
    #: Large treebanks come in several parts.
    train: list[Path]
    dev: Path | None
    #: The folder's, if that is UD's (`UD_Portuguese-Bosque`); or else the files' (`pt_bosque`).
    name: str
    licence: str | None


def _split_of(file: Path) -> str | None:
    """`train`, `dev` or `test`, by the last such word in the file's name."""
    words = _SPLIT.findall(file.name.lower())
    if not words:
        return None
    return "train" if words[-1].startswith("train") else "test" if words[-1] == "test" else "dev"


def _prefix_of(file: Path) -> str | None:
    prefix, found, _ = file.name.partition("-ud-")
    return prefix if found else None


def language_in_name(file: Path) -> str | None:
    """The `de` of `de_gsd-ud-train.conllu` or `de_news.iob2`."""
    found = _LANGUAGE.match(file.name)
    return found and (found[1] or found[2])


def _texts(folder: Path, stem: str) -> list[str]:
    files = sorted(file for file in folder.iterdir() if file.name.lower().startswith(stem) and file.is_file())
    return [file.read_text("utf-8-sig", errors="replace") for file in files]


def _licence(folder: Path) -> str | None:
    """From the README's machine-readable fields, or else from a link in the licence's file."""
    for readme in _texts(folder, "readme"):
        if fields := _LICENCE_FIELD.findall(readme):
            return str(fields[-1])
    for text in _texts(folder, "licen"):
        if link := _CREATIVE_COMMONS.search(text):
            return f"CC {link[1].upper()} {link[2]}"
    return None


def read_treebank_folder(path: PathLike) -> TreebankFolder:
    """Find a treebank's training and dev files. Its test split is never among them."""
    folder, shown = Path(path), os.fspath(path)
    files = sorted(
        file for file in folder.iterdir() if _TREEBANK_FILE.fullmatch(file.name) and file.is_file()
    )
    # A compressed copy beside its original is no further part.
    files = [file for file in files if file.with_suffix("") not in files]
    train, dev = ([file for file in files if _split_of(file) == split] for split in ("train", "dev"))
    if not train:
        found = ", ".join(file.name for file in files[:5]) or "no .conllu file"
        raise InputError(
            f"this folder has no training split (it has {found}); name the files to train on", shown
        )
    prefixes = sorted({prefix for file in train + dev if (prefix := _prefix_of(file))})
    if len(prefixes) > 1 or len(dev) > 1:
        found = ", ".join(prefixes if len(prefixes) > 1 else [file.name for file in dev])
        raise InputError(
            f"this folder has more than one treebank ({found}); name the files to train on", shown
        )
    name = folder.resolve().name
    if prefixes and not name.startswith("UD_"):
        name = prefixes[0]
    return TreebankFolder(train, dev[0] if dev else None, name.removesuffix("-master"), _licence(folder))
