"""Reading raw text and lexicons, for the segmenter and the lemmatiser to learn from."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from .. import _core
from ..errors import InputError
from ..files import PathLike, open_input
from ..streams import decoded

#: Text is counted in blocks of about so many characters, and a longer line in pieces.
_BLOCK = 1 << 20


def _text_files(path: Path) -> list[Path]:
    """The file itself, or a folder's `.txt` files, compressed or not."""
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file() and ".txt" in map(str.lower, file.suffixes[-2:]) and not file.name.startswith(".")
    ]
    if not files:
        raise InputError("this folder has no .txt files", os.fspath(path))
    return files


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def count_words(paths: Iterable[PathLike], encoding: str) -> _core.TextCounts:
    counts = _core.TextCounts()
    for file in [file for path in paths for file in _text_files(Path(path))]:
        with open_input(file) as source:
            text = decoded(source.read, encoding)
            while block := text.read(_BLOCK) + text.readline(_BLOCK):
                counts.add(_with_line_feeds(block))
    return counts


def read_lexicon(path: PathLike, encoding: str) -> _core.Lexicon:
    with open_input(path) as source:
        return _core.Lexicon(_with_line_feeds(decoded(source.read, encoding).read()))
