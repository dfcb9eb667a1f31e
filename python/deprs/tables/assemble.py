"""Puts parses beside the columns that they came with."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..options import Call
from ..parser import OnError, Parser
from .arrow import parse_checked, words_type

#: A word's `id` in a row of its own, since so many tables have an `id` already.
EXPLODED_ID = "word_id"
_PIECE_BYTES_PER_THREAD = 2 << 20


def parse_table(
    parser: Parser,
    table: Any,
    column: str = "text",
    *,
    explode: bool = False,
    exact: bool = False,
    confidence: bool = False,
    on_error: OnError = "fail",
) -> pa.Table:
    """An Arrow table with the parses of its `column` added as `words`, and `error` if errors are skipped.

    `explode` gives a row per word, with the word's fields as columns. A row without words stays, as one row.
    """
    table = pa.table(table)
    call = parser._call(on_error, exact=exact, confidence=confidence)
    return joined(
        table, parse_checked(parser, table[find_column(column, table.column_names)], call), call, explode
    )


def parse_in_pieces(parser: Parser, table: pa.Table, column: str, **options: Any) -> Iterator[pa.Table]:
    """As `parse_table`, a few MiB of text at a time. Parses are some fifteen times the size of their text,
    so those of an engine's whole batch of long documents might not fit a worker's memory."""
    text_bytes = table[find_column(column, table.column_names)].nbytes
    step = max(len(table) * _PIECE_BYTES_PER_THREAD * parser.threads // max(text_bytes, 1), 1)
    for start in range(0, max(len(table), 1), step):
        yield parse_table(parser, table.slice(start, step), column, **options)


def matching(wanted: str, names: Iterable[str]) -> list[str]:
    """The exact name, or else those that differ only in letter case and surrounding spaces."""
    alike = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
    return [name for name in alike if name == wanted] or alike


def find_column(wanted: str, names: Collection[str]) -> str:
    found = matching(wanted, names)
    if len(found) != 1:
        problem = "several columns match" if found else "there is no column"
        present = ", ".join(repr(name[:60]) for name in found or list(names)[:100]) or "none"
        raise InputError(f"{problem} {wanted!r}; the columns are {present} (choose one with --column)")
    return found[0]


def result_fields(call: Call, explode: bool) -> list[pa.Field]:
    """The columns that parsing adds."""
    words = words_type(confidence=call.confidence)
    fields = (
        [f.with_name(EXPLODED_ID) if f.name == "id" else f for f in words.value_type]
        if explode
        else [pa.field("words", words)]
    )
    return fields + [pa.field("error", pa.string())] * call.skip_errors


def making_room(names: Collection[str], added: Collection[str], call: Call) -> list[str]:
    """`names`, with a prefix on those that the `added` columns need."""
    kept = []
    for name in names:
        new = name
        while new in added or (new != name and new in names):
            new = f"input_{new}"
        if new != name:
            call.warn(f"the input's column {name!r} is kept as {new!r}")
        kept.append(new)
    return kept


def exploded(words: pa.ChunkedArray) -> tuple[pa.Array, pa.ChunkedArray]:
    """For a row per word and per row without words: the row that it comes from, and its word or null."""
    lengths = pc.list_value_length(words).fill_null(0).to_numpy()
    rows = np.repeat(np.arange(len(words)), np.maximum(lengths, 1))
    is_word = lengths[rows] > 0
    return pa.array(rows), pc.list_flatten(words).take(pa.array(np.cumsum(is_word) - 1, mask=~is_word))


def joined(table: pa.Table, parsed: pa.Table, call: Call, explode: bool) -> pa.Table:
    fields = result_fields(call, explode)
    names = making_room(table.column_names, [field.name for field in fields], call)
    columns, errors = [parsed["words"]], [parsed["error"]] * call.skip_errors
    if explode:
        rows, words = exploded(parsed["words"])
        views = [
            f.with_type(pa.large_string()) if pa.types.is_string_view(f.type) else f for f in table.schema
        ]
        table = table.cast(pa.schema(views)).take(rows)
        columns, errors = words.flatten(), [error.take(rows) for error in errors]
    schema = pa.schema(
        [*(field.with_name(name) for field, name in zip(table.schema, names, strict=True)), *fields]
    )
    if not explode and names == table.column_names:
        schema = schema.with_metadata(table.schema.metadata or {})
    return pa.Table.from_arrays([*table.columns, *columns, *errors], schema=schema)
