"""Reading and writing treebanks as Sentences."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from itertools import islice

from . import _core
from .errors import ArgumentError
from .files import TREEBANK_FORMATS, PathLike, encoding_label, format_of, one_of, open_input, open_output
from .sentence import Document, Sentence

Treebank = PathLike | Iterable[PathLike | Sentence | Document]


def read(
    path: PathLike, *, format: str | None = None, encoding: str = "utf-8", trees: bool = False
) -> Iterator[Sentence]:
    """Lazily read a `conllu`, `malt` or `mst` file; by default, as its extension says.

    With `trees`, heads that point outside their sentence or form a cycle are errors. Comments that no
    words follow come as a last, empty Sentence.
    """
    named = format_of(path)
    format = one_of(
        format or (named if named in TREEBANK_FORMATS else None) or "conllu", TREEBANK_FORMATS, "the format"
    )
    stray: list[tuple[int, str]] = []
    with open_input(path) as source:
        reader = _core.TreebankReader((source.read, format, encoding_label(encoding)), trees)
        while (chunk := reader.read()) is not None:
            for sentence in map(Sentence._unpack, chunk):
                sentence.extra_lines[:0] = stray
                stray = [] if sentence.forms else sentence.extra_lines
                if sentence.forms:
                    yield sentence
    if stray:
        yield Sentence([], comments=[line for _, line in stray])


def write(sentences: Iterable[Sentence | Document], path: PathLike) -> None:
    """Write Sentences or Documents as CoNLL-U, whole or not at all. `-` is standard output.

    Sentences that were cut from raw text are numbered through the file.
    """
    packed = (sentence._pack() for sentence in flatten(sentences))
    with open_output(path) as target:
        writer = _core.ConlluWriter(target.write)
        while batch := list(islice(packed, 256)):
            writer.write(batch)


def flatten(items: Iterable[Sentence | Document]) -> Iterator[Sentence]:
    for item in items:
        if not isinstance(item, Sentence | Document):
            raise ArgumentError(f"expected a Sentence or Document, found {type(item).__name__}")
        yield from [item] if isinstance(item, Sentence) else item.sentences


def gather(treebank: Treebank, *, format: str | None, encoding: str, trees: bool) -> list[Sentence]:
    """The sentences with words, from a path or from any mix of paths, Sentences and Documents."""
    sentences: list[Sentence] = []
    for item in [treebank] if isinstance(treebank, str | os.PathLike) else treebank:
        is_path = isinstance(item, str | os.PathLike)
        sentences += read(item, format=format, encoding=encoding, trees=trees) if is_path else flatten([item])  # type: ignore[arg-type, list-item]
    return [sentence for sentence in sentences if sentence.forms]
