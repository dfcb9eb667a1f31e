"""Reading raw text and lexicons, for the segmenter and the lemmatiser to learn from."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path

from .. import _core
from ..errors import InputError
from ..files import PathLike
from ..sources import open_text
from .corpora import UNDETERMINED

#: Text is counted in blocks of about so many characters, and a longer line in pieces.
_BLOCK = 1 << 20


def by_language(paths: Iterable[PathLike], languages: list[str], ending: str) -> dict[str, list[Path]]:
    """The files at `paths` for each of `languages`. Of a folder's, those with this `ending` count.

    A file is in the language that it or a folder around it is named after, such as `de/news.txt` or
    `de.tsv`. Any other is in the first language.
    """
    found: dict[str, list[Path]] = {language: [] for language in languages}
    for path in map(Path, paths):
        for file in _files(path, ending):
            names = [*file.relative_to(path).parts[:-1], file.name.partition(".")[0]][::-1]
            codes = [name for name in (*names, path.name) if name in found]
            is_foreign = UNDETERMINED not in found and any(
                re.fullmatch("[a-z]{2}", name) for name in names[1:]
            )
            if codes or not is_foreign:
                found[codes[0] if codes else languages[0]].append(file)
    return found


def _files(path: Path, ending: str) -> list[Path]:
    """The file itself, or a folder's files with this ending, compressed or not."""
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file() and ending in map(str.lower, file.suffixes[-2:]) and not file.name.startswith(".")
    ]
    if not files:
        raise InputError(f"this folder has no {ending} files", os.fspath(path))
    return files


def count_words(files: Iterable[Path], encoding: str) -> _core.TextCounts:
    counts = _core.TextCounts()
    for file in files:
        with open_text(file, encoding) as text:
            while block := text.read(_BLOCK) + text.readline(_BLOCK):
                counts.add(block)
    return counts


def read_lexicon(files: Iterable[Path], encoding: str) -> _core.Lexicon:
    lexicon = _core.Lexicon()
    for file in files:
        with open_text(file, encoding) as text:
            lexicon.add(text.read())
    return lexicon
