"""Parses tables in memory, and puts the results beside the columns that they came with."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .. import _core
from ..errors import ArgumentError, InputError
from ..jobs.feed import Stream, parse_in_memory
from ..loaded_model import LoadedModel
from ..options import Abbreviations, Call, Markup, Newline, OnError, ViewMaker
from ..pattern import Pattern, match_view
from ..triples import triple_view
from .buffers import GivenRows, given_texts, table_of
from .columns import added_schema, column_at, find_path, kept_indices, result_schema
from .metadata import with_range_index
from .raw import array_of
from .schemas import schema_with_leaves, without_view

#: A column goes to the core in blocks of about this size.
_BLOCK_BYTES = 1 << 20
#: Parses are some fifteen times the size of their text, so an engine's batch is parsed so much at a time.
_PIECE_BYTES_PER_THREAD = 2 << 20
#: The carried columns are repeated beside so many bytes' worth of words at a time.
_REPEATED_BYTES = 8 << 20
#: Past that, so many bytes of copies of one row stand for all.
_SHARED_BYTES = 1 << 20


def words_type(*, confidence: bool = False, enhanced: bool = False) -> pa.DataType:
    """The type of a parsed column: per row, a list of word structs."""
    return added_schema(Call(1, confidence=confidence, enhanced=enhanced)).field(0).type


def parse_table(
    parser: LoadedModel,
    table: Any,
    column: str = "text",
    *,
    keep: Iterable[str] | None = None,
    explode: bool = False,
    exact: bool = False,
    confidence: bool = False,
    enhanced: bool = False,
    markup: Markup = None,
    newline: Newline = "space",
    abbreviations: Abbreviations = None,
    on_error: OnError = "fail",
) -> pa.Table:
    """An Arrow table with the parses of its `column` added as `words`, and `error` if errors are skipped.

    `column` may be a dotted path into structs, and `keep` names the columns to carry. `explode` gives a row
    per word, with the word's fields as columns. A row without words stays, as one row.
    """
    return view_table(
        parser,
        table,
        column,
        view=None,
        keep=keep,
        explode=explode,
        exact=exact,
        confidence=confidence,
        enhanced=enhanced,
        markup=markup,
        newline=newline,
        abbreviations=abbreviations,
        on_error=on_error,
    )


def find(
    parser: LoadedModel, table: Any, request: str | Pattern, column: str = "text", **options: Any
) -> pa.Table:
    """A row for each match of `request`, with the options of `parse_table`."""
    return view_table(parser, table, column, view=match_view(request), **options)


def triples(parser: LoadedModel, table: Any, column: str = "text", **options: Any) -> pa.Table:
    """A row for each subject, predicate and object, with the options of `parse_table`."""
    return view_table(parser, table, column, view=triple_view, **options)


def view_table(
    parser: LoadedModel, table: Any, column: str = "text", *, view: ViewMaker | None, **options: Any
) -> pa.Table:
    """As `parse_table`, with the rows of `view` in place of words."""
    table = pa.table(table)
    call = Call.of(parser.threads, column=column, view=view, **options)
    return pa.concat_tables(_joined(parser, with_range_index(table, 0, len(table)), call, 0))


def parse_in_pieces(parser: LoadedModel, table: pa.Table, call: Call) -> Iterator[pa.Table]:
    """As `view_table`, in pieces that fit a worker's memory however long the documents are."""
    texts = column_at(table, find_path(call.column, table.schema))
    for start, end in _spans(texts, _PIECE_BYTES_PER_THREAD * parser.threads):
        yield from _joined(parser, table.slice(start, end - start), call, start)


def parse_column(parser: LoadedModel, column: Any, call: Call) -> pa.Table:
    """The columns that parsing adds, with a row for each of the column's."""
    return _parsed(parser, _chunked(column), call, 0)[0]


def _chunked(column: Any) -> pa.ChunkedArray:
    if isinstance(column, str | bytes):
        raise ArgumentError("expected a column of texts; put a single text in a list")
    try:
        if isinstance(column, pa.ChunkedArray) or hasattr(column, "__arrow_c_stream__"):
            return column if isinstance(column, pa.ChunkedArray) else pa.chunked_array(column)
        return pa.chunked_array([column if isinstance(column, pa.Array) else pa.array(column)])
    except (pa.ArrowException, TypeError, UnicodeError) as error:
        raise ArgumentError(f"expected an Arrow column of texts or token lists: {error}") from error


def _spans(column: pa.ChunkedArray, size: int) -> Iterator[tuple[int, int]]:
    """Runs of rows of about `size` bytes, and at least one."""
    step = max(len(column) * size // max(column.nbytes, 1), 1)
    return ((start, min(start + step, len(column))) for start in range(0, max(len(column), 1), step))


def _parsed(
    parser: LoadedModel, texts: pa.ChunkedArray, call: Call, first_row: int
) -> tuple[pa.Table, NDArray[np.int64]]:
    """The added columns and, if the call is flat, for each of their rows the row that it comes from."""
    schema = added_schema(call)
    tables, origins = [], [np.zeros(0, np.int64)]

    def take(piece: _core.Piece, before: int) -> None:
        for fault in () if call.skip_errors else piece.faults:
            raise InputError(f"the row at index {first_row + before + fault['row']}: {fault['cause']}")
        columns = piece.take_columns()
        tables.append(table_of(columns["added"], schema))
        if call.is_flat:
            origins.append(columns["origins"].astype(np.int64) + before)

    blocks = (GivenRows(given_texts(texts[start:end])) for start, end in _spans(texts, _BLOCK_BYTES))
    parse_in_memory(Stream(parser._engine, call, "columns"), blocks, take)
    return pa.concat_tables(tables), np.concatenate(origins)


def _joined(parser: LoadedModel, table: pa.Table, call: Call, first_row: int) -> Iterator[pa.Table]:
    """At least one table."""
    texts = column_at(table, find_path(call.column, table.schema))
    carried = table.select(kept_indices(table.column_names, call))
    added, origins = _parsed(parser, texts, call, first_row)
    if call.is_flat:
        columns = [
            pc.run_end_decode(c) if pa.types.is_run_end_encoded(c.type) else c for c in carried.columns
        ]
        fields = [field.with_type(column.type) for field, column in zip(carried.schema, columns, strict=True)]
        carried = pa.Table.from_arrays(columns, schema=schema_with_leaves(pa.schema(fields), without_view))
    schema = result_schema(carried.schema, added.schema, call)
    start = 0
    for rows in _repeated(carried, origins) if call.is_flat and carried.num_columns else [carried]:
        count = len(rows) if carried.num_columns else len(added)
        yield pa.Table.from_arrays([*rows.columns, *added.slice(start, count).columns], schema=schema)
        start += count


def _repeated(table: pa.Table, origins: NDArray[np.int64]) -> Iterator[pa.Table]:
    """The rows at `origins`, which never fall, in at least one table.

    The copies of a long text would not fit the memory, so the tables that hold only those share theirs.
    """
    if len(origins) == 0:
        yield table.slice(0, 0)
        return
    first, last = int(origins[0]), int(origins[-1])
    source = table.slice(first, last + 1 - first)
    row_bytes = source.nbytes // len(source) + 1
    repeats = np.bincount(origins - first)
    # An average would hide one long text among many short ones, and such a text has the most words.
    most_copied = source.slice(int(repeats.argmax()), 1).nbytes * int(repeats.max())
    if max(row_bytes * len(origins), most_copied) <= _REPEATED_BYTES:
        yield source.take(array_of(origins - first))
    elif first < last:
        middle = int(np.searchsorted(origins, (first + last) // 2, side="right"))
        yield from _repeated(table, origins[:middle])
        yield from _repeated(table, origins[middle:])
    else:
        copies = source.take(array_of(np.zeros(max(_SHARED_BYTES // row_bytes, 1), np.int64)))
        for start in range(0, len(origins), len(copies)):
            yield copies.slice(0, len(origins) - start)
