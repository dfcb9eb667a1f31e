"""Pretrained word vectors: word2vec text and binary, and GloVe."""

from __future__ import annotations

import io
import warnings
from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from .. import _core
from ..errors import ArgumentError, DataWarning, InputError
from ..files import PathLike
from ..sources import buffered, open_bytes
from .settings import Settings

Vectors = NDArray[np.float32]
#: A key, and a function that decodes its vector: most vectors of a large file are not needed.
Entries = Iterator[tuple[bytes, Callable[[], Vectors]]]

#: `context` learns a projection to its embeddings' size, so it keeps this many dimensions.
_CONTEXT_DIMENSIONS = 300
_MOST_DIMENSIONS = 16384
_MOST_LINE_BYTES = 1 << 20


def pretrained_vectors(path: PathLike, forms: set[str], settings: Settings) -> tuple[list[str], Vectors]:
    """The normal forms and vectors of the file's first words and of `forms`, ready to train with."""
    if settings.arch == "tagger":
        raise ArgumentError("the tagger does not use word vectors")
    treebank = set(map(_core.normalize, forms))
    words, vectors = read_vectors(path, settings.max_vectors, treebank)
    if treebank.isdisjoint(words):
        warnings.warn(f"{path} has no vector for any word of the treebank", DataWarning, stacklevel=3)
    is_context = settings.arch == "context"
    vectors = _reduced(_unit_rows(vectors), _CONTEXT_DIMENSIONS if is_context else settings.embedding_size)
    # At this length vectors weigh about as much as the embeddings learned beside them.
    return words, _unit_rows(vectors) * np.float32(4.0)


def read_vectors(path: PathLike, most: int, wanted: set[str]) -> tuple[list[str], Vectors]:
    """The first `most` normal forms and all `wanted` ones, each with its first vector."""
    found: dict[str, Vectors] = {}
    with open_bytes(path) as file:
        for key, vector in _entries(file):
            # word2vec cuts long keys in the middle of a character. No word can match those.
            word = _core.normalize(key.decode("utf-8", "replace"))
            if word not in found and "\ufffd" not in word and (len(found) < most or word in wanted):
                found[word] = vector()
                if not np.isfinite(found[word]).all():
                    raise InputError(f"the vector of {word!r} is not finite")
        if not found:
            raise InputError("there are no vectors in the file")
    return list(found), np.stack(list(found.values()))


def _entries(stream: io.BufferedReader) -> Entries:
    lines = enumerate(iter(lambda: stream.readline(_MOST_LINE_BYTES), b""), 1)
    filled = ((number, line.removeprefix(b"\xef\xbb\xbf")) for number, line in lines if line.strip())
    number, first = next(filled, (1, b""))
    fields = first.split()
    if len(fields) != 2 or not all(field.isdigit() for field in fields):
        size = next(
            (count for count, field in enumerate(reversed(fields[1:])) if not _is_number(field)),
            len(fields) - 1,
        )
        if size < 1:
            raise InputError("expected word2vec's header, or a word and its numbers, in UTF-8", line=number)
        return _text_entries(chain([(number, first)], filled), size, None)
    count, size = int(fields[0][:18]), int(fields[1][:18])
    if not 0 < size <= _MOST_DIMENSIONS:
        raise InputError(f"vectors must have 1 to {_MOST_DIMENSIONS} dimensions, not {size}", line=number)
    # The two word2vec formats share their header, and differ in what follows the first key.
    head = stream.read(_MOST_LINE_BYTES)
    rest = buffered(_prepending(head, stream))
    numbers = head.lstrip().partition(b"\n")[0].split()[1:]
    if len(numbers) >= min(size, 2) and all(map(_is_number, numbers[-size:])):
        return _text_entries(
            enumerate(iter(lambda: rest.readline(_MOST_LINE_BYTES), b""), number + 1), size, count
        )
    return _binary_entries(rest, size, count)


def _prepending(head: bytes, stream: io.BufferedReader) -> Callable[[], bytes]:
    start = io.BytesIO(head)
    return lambda: start.read() or stream.read(1 << 16)


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _text_entries(lines: Iterator[tuple[int, bytes]], size: int, promised: int | None) -> Entries:
    found = 0
    for number, line in lines:
        # From the right, and at ASCII spaces only: keys may hold spaces and U+00A0.
        key, *fields = line.rsplit(None, size) or [b""]
        if not key:
            continue
        if len(fields) != size:
            raise InputError(f"expected a word and {size} numbers, found {len(fields)}", line=number)

        def vector(fields: list[bytes] = fields, number: int = number) -> Vectors:
            try:
                return np.array(fields, dtype=np.float64).clip(-1e18, 1e18).astype(np.float32)
            except ValueError as error:
                raise InputError(f"expected a word and {size} numbers: {error}", line=number) from error

        found += 1
        yield key.strip(), vector
    if promised is not None and found < promised:
        raise InputError(f"the file is truncated: it has {found} of {promised} vectors")


def _binary_entries(stream: io.BufferedReader, size: int, count: int) -> Entries:
    for found in range(count):
        key = bytearray()
        while (byte := stream.read(1)) not in (b" ", b"") and len(key) < _MOST_LINE_BYTES:
            key += byte
        values = stream.read(4 * size)
        if len(values) < 4 * size:
            raise InputError(f"the file is truncated: it has {found} of {count} vectors")

        def vector(values: bytes = values) -> Vectors:
            return np.frombuffer(values, "<f4")

        # Some writers end each vector with a line break.
        yield bytes(key).lstrip(b"\n"), vector


def _unit_rows(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors.astype(np.float64), axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)


def _reduced(vectors: Vectors, dimensions: int) -> Vectors:
    """Centred and, if wider, projected on their principal components."""
    centred = vectors.astype(np.float64) - vectors.mean(axis=0, dtype=np.float64)
    if vectors.shape[1] > dimensions:
        _, components = np.linalg.eigh(centred.T @ centred)
        centred = centred @ components[:, : -dimensions - 1 : -1]
    return np.asarray(centred, dtype=np.float32)
