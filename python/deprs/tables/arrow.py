"""Arrow columns to the core's buffers and back, with no Python object per word."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import ArgumentError, InputError
from ..options import Call

if TYPE_CHECKING:
    from ..parser import Parser

_INTEGERS = ("sentence", "id", "head", "start", "end")
_STRINGS = ("form", "lemma", "upos", "xpos", "feats", "deprel")
_FIELDS = ("sentence", "id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "start", "end")


def words_type(*, confidence: bool = False) -> pa.DataType:
    """The type of a parsed column: per row, a list of word structs."""
    fields = [(name, pa.int32() if name in _INTEGERS else pa.string()) for name in _FIELDS]
    return pa.list_(pa.struct(fields + [("head_prob", pa.float32())] * confidence))


def parse_column(parser: Parser, column: Any, call: Call) -> pa.Table:
    """A table of `words` and `error` with a row for each of the column's."""
    runs, counts = parser._engine.parse_column(_buffers(chunked(column)), call)
    call.count(counts)
    return rows_of(runs, call, "error")


def parse_checked(parser: Parser, column: Any, call: Call) -> pa.Table:
    """As `parse_column`, but a bad row raises unless errors are skipped."""
    parsed = parse_column(parser, column, call)
    if not call.skip_errors:
        for row, cause in faults(parsed):
            raise InputError(f"the row at index {row}: {cause}")
    return parsed


def faults(parsed: pa.Table) -> list[tuple[int, str]]:
    errors = parsed["error"]
    if errors.null_count == len(errors):
        return []
    return list(
        zip(pc.indices_nonzero(errors.is_valid()).to_pylist(), errors.drop_null().to_pylist(), strict=True)
    )


def rows_of(runs: list[tuple[Any, ...]], call: Call, note: str) -> pa.Table:
    """A table of `words` and the rows' notes over the core's buffers, which are not copied."""
    kind = pa.list_(pa.string()) if call.json_id else words_type(confidence=call.confidence)
    words, notes = [], []
    for row_ends, row_nulls, row_notes, integers, strings, head_probs, json in runs:
        if call.json_id:
            values = _strings(*json)
        else:
            fields = {
                name: _array(pa.int32(), column >= 0, column)
                for name, column in zip(_INTEGERS, integers, strict=True)
            }
            fields |= {name: _strings(*pair) for name, pair in zip(_STRINGS, strings, strict=True)}
            fields["head_prob"] = _array(pa.float32(), np.ones(len(head_probs), bool), head_probs)
            values = pa.StructArray.from_arrays(
                [fields[field.name] for field in kind.value_type], fields=list(kind.value_type)
            )
        words.append(
            _array(kind, ~row_nulls, np.concatenate([np.zeros(1, np.int32), row_ends]), children=[values])
        )
        notes.append(_strings(*row_notes))
    return pa.table({"words": pa.chunked_array(words, kind), note: pa.chunked_array(notes, pa.string())})


def _array(kind: pa.DataType, valid: Any, *buffers: Any, children: list[pa.Array] | None = None) -> pa.Array:
    bitmap = None if valid.all() else pa.py_buffer(np.packbits(valid, bitorder="little"))
    return pa.Array.from_buffers(kind, len(valid), [bitmap, *map(pa.py_buffer, buffers)], children=children)


def _strings(offsets: Any, data: Any) -> pa.Array:
    return _array(pa.string(), offsets[1:] > offsets[:-1], offsets, data)


def chunked(column: Any) -> pa.ChunkedArray:
    if isinstance(column, str | bytes):
        raise ArgumentError("expected a column of texts; put a single text in a list")
    try:
        if isinstance(column, pa.ChunkedArray) or hasattr(column, "__arrow_c_stream__"):
            return column if isinstance(column, pa.ChunkedArray) else pa.chunked_array(column)
        return pa.chunked_array([column if isinstance(column, pa.Array) else pa.array(column)])
    except (pa.ArrowException, TypeError, UnicodeError) as error:
        raise ArgumentError(f"expected an Arrow column of texts or token lists: {error}") from error


def _is_list(kind: pa.DataType) -> bool:
    return isinstance(
        kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType | pa.ListViewType | pa.LargeListViewType
    )


def _buffers(column: pa.ChunkedArray) -> tuple[Any, ...]:
    lists = None
    if _is_list(column.type):
        lengths = pc.list_value_length(column).fill_null(0).to_numpy()
        lists = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64), column.is_null().to_numpy()
        column = pa.chunked_array([chunk.flatten() for chunk in column.chunks], column.type.value_type)
    texts = pa.chunked_array(map(_as_bytes, column.chunks or [pa.array([], column.type)])).combine_chunks()
    _, offsets, data = texts.buffers()
    return (
        np.frombuffer(offsets or bytes(8), np.int64)[texts.offset :][: len(texts) + 1],
        np.frombuffer(data or b"", np.uint8),
        texts.is_null().to_numpy(zero_copy_only=False),
        lists,
    )


def _as_bytes(texts: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(texts.type):
        return _as_bytes(texts.dictionary).take(texts.indices)
    if pa.types.is_integer(texts.type) or pa.types.is_floating(texts.type):
        texts = texts.cast(pa.string())
    if not re.fullmatch(r"(large_)?(string|binary)(_view)?|null", str(texts.type)):
        raise InputError(f"expected a column of strings or of lists of strings, found {texts.type}")
    return texts.cast(pa.large_binary())
