"""Reading raw text and lexicons, for the segmenter and the lemmatiser to learn from."""

from __future__ import annotations

import lzma
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from .. import _core
from ..errors import InputError, naming
from ..files import PathLike, open_input

#: A longer line is counted in pieces.
_LONGEST_LINE = 1 << 20


def _blocks(path: PathLike) -> Iterator[str]:
    """A file's text, in blocks of whole lines."""
    with open_input(path) as source:
        read = lzma.open(path).read if os.fspath(path).endswith(".xz") else source.read
        reader, rest = _core.TextReader(read, "utf-8", False), ""
        while block := reader.read():
            lines, _, rest = (rest + block.decode()).replace("\r", "\n").rpartition("\n")
            if len(rest) > _LONGEST_LINE:
                lines, rest = f"{lines}\n{rest}", ""
            yield lines + "\n"
        yield rest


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


def count_words(text: PathLike | Iterable[PathLike]) -> _core.TextCounts:
    paths = [text] if isinstance(text, str | os.PathLike) else text
    counts = _core.TextCounts()
    for file in [file for path in paths for file in _text_files(Path(path))]:
        for lines in _blocks(file):
            counts.add(lines)
    return counts


def read_lexicon(path: PathLike) -> _core.Lexicon:
    with naming(os.fspath(path)):
        return _core.Lexicon("".join(_blocks(path)))
