"""Reading and writing treebanks as Sentences."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import Any

from . import _core
from .document import Document, Sentence
from .errors import ArgumentError
from .files import PathLike, encoding_label, one_of, path_of
from .formats import TREEBANK_FORMATS, check_ending, format_of
from .sources import open_source
from .targets import open_output

Treebank = PathLike | Iterable[PathLike | Sentence | Document]
#: Sentences go to the core so many at a time.
_BATCH_SENTENCES = 256


def read(
    path: PathLike, *, format: str | None = None, encoding: str = "utf-8", trees: bool = False
) -> Iterator[Sentence]:
    """Lazily read a `conllu`, `malt`, `mst` or `iob2` file; by default, as its extension says.

    With `trees`, heads that point outside their sentence or form a cycle are errors. Comments that no
    words follow come as a last, empty Sentence.
    """
    stray: list[tuple[int, str]] = []
    for batch in _read_batches(path, format, encoding, trees):
        for sentence in batch.take():
            if stray:
                sentence.extra_lines = stray + sentence.extra_lines
            stray = [] if sentence else sentence.extra_lines
            if sentence:
                yield sentence
    if stray:
        yield Sentence([], comments=[line for _, line in stray])


def _read_batches(
    path: PathLike, format: str | None, encoding: str, trees: bool
) -> Iterator[_core.Sentences]:
    named = format_of(path_of(path))
    format = one_of(
        format or (named if named in TREEBANK_FORMATS else None) or "conllu", TREEBANK_FORMATS, "the format"
    )
    with open_source(path) as (source, compression):
        reader = _core.TreebankReader(source, compression, format, encoding_label(encoding), trees)
        while (batch := reader.read()) is not None:
            yield batch


def write(sentences: Iterable[Sentence | Document], path: PathLike, *, offsets: bool = False) -> None:
    """Write Sentences or Documents as CoNLL-U, whole or not at all. `-` is standard output.

    Sentences that were cut from raw text are numbered through the file. `offsets` records each word's
    offsets as `TokenRange` in MISC, from which `read` takes them back.
    """
    check_ending(path_of(path), "conllu")
    remaining = flatten(sentences)
    with open_output(path) as target:
        numbered = 0
        while given := list(islice(remaining, _BATCH_SENTENCES)):
            batch = _core.Sentences(given)
            if offsets:
                batch.record_offsets()
            conllu, count = batch.to_conllu(numbered)
            target.write(conllu)
            numbered += count


def flatten(items: Iterable[Sentence | Document]) -> Iterator[Sentence]:
    for item in items if isinstance(items, Iterable) and not isinstance(items, Sentence) else [items]:
        if not isinstance(item, Sentence | Document):
            raise ArgumentError(f"expected a Sentence or Document, found {type(item).__name__}")
        yield from [item] if isinstance(item, Sentence) else item.sentences


def _runs(treebank: Treebank) -> Iterator[tuple[bool, Iterator[Any]]]:
    """Runs of paths, and of Sentences and Documents, each after whether it is of paths."""
    items = [treebank] if isinstance(treebank, str | os.PathLike) else treebank
    return groupby(items, lambda item: isinstance(item, str | os.PathLike))


def batches(
    treebank: Treebank, *, format: str | None, encoding: str, trees: bool
) -> Iterator[_core.Sentences]:
    """The core's batches, from a path or from any mix of paths, Sentences and Documents."""
    given = 0
    for are_paths, items in _runs(treebank):
        if are_paths:
            for path in items:
                yield from _read_batches(path, format, encoding, trees)
            continue
        sentences = flatten(items)
        while some := list(islice(sentences, _BATCH_SENTENCES)):
            batch = _core.Sentences(some)
            if trees:
                batch.check_trees(given)
            given += len(some)
            yield batch


def gather(
    treebank: Treebank, *, format: str | None = None, encoding: str = "utf-8", trees: bool = False
) -> _core.Gold:
    """The sentences with words, from a path or from any mix of paths, Sentences and Documents."""
    parts = [
        _core.Gold(batches(source, format=format, encoding=encoding, trees=trees), are_paths)
        for are_paths, items in _runs(treebank)
        for source in (items if are_paths else [items])
    ]
    return _core.Gold.joined(parts)
