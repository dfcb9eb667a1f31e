"""Writes Parquet, a row group at a time."""

from __future__ import annotations

import base64
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from .. import _core
from ..errors import naming
from ..files import Target
from ..jobs.feed import Feed
from ..jobs.outputs import Progress
from ..options import Call
from .buffers import schema_of, table_of
from .columns import added_schema, result_schema
from .raw import array_of
from .schemas import conformed, is_bytes, is_list, is_string, schema_with_leaves, without_view

#: Rows are held back until they make a row group of this size in memory.
_ROW_GROUP_BYTES = 16 << 20


def _as_dictionary(kind: pa.DataType) -> pa.DataType:
    return pa.dictionary(pa.int32(), kind) if is_string(kind) or is_bytes(kind) else kind


class Layout:
    """The schemas of all files of a run."""

    def __init__(self, carried: pa.Schema, shape: _core.Shape, call: Call) -> None:
        self.is_flat = call.is_flat
        self.carried = schema_with_leaves(carried, without_view) if call.is_flat else carried
        #: Of the carried columns as they come from the core.
        self.shaped = schema_of(shape.empty_columns())
        self.added = added_schema(call)
        #: As readers are to see it.
        self.result = result_schema(self.carried, self.added, call)
        # Beside each of its words, a text is only an index into a dictionary.
        self.compact = schema_with_leaves(self.carried, _as_dictionary)
        renamed = [
            field.with_name(name) for field, name in zip(self.compact, self.result.names, strict=False)
        ]
        self.written = pa.schema([*renamed, *self.added]) if call.is_flat else self.result
        #: The columns that get statistics. Those of words would rule out no row group, and they would take
        #: over a third of the time of writing, which is serial.
        of_words = set(self.added.names) - {call.file_column}
        self.ranged = [name for name in self.result.names if name not in of_words]
        _warn_of_case_clashes(self.result.names, call)


def _warn_of_case_clashes(names: list[str], call: Call) -> None:
    spellings: dict[str, str] = {}
    for name in names:
        if (other := spellings.setdefault(name.lower(), name)) != name:
            call.warn(
                f"the columns {other!r} and {name!r} differ only in letter case, which Spark reads only with "
                "spark.sql.caseSensitive; --keep can leave one out"
            )


class ParquetWriter:
    def __init__(self, layout: Layout, target: Target) -> None:
        self._layout, self._target = layout, target
        options: dict[str, Any] = {"write_statistics": layout.ranged}
        if layout.is_flat:
            options |= {"store_schema": False, "dictionary_pagesize_limit": 1 << 30}
        with naming(target.name):
            self._writer = pq.ParquetWriter(target.stream, layout.written, **options)
        if layout.is_flat:
            self._writer.add_key_value_metadata({"ARROW:schema": base64.b64encode(layout.result.serialize())})
        self._carried: list[pa.Table] = []
        self._added: list[pa.Table] = []
        self._origins: list[Any] = []
        self._rows = self._bytes = 0

    def write(self, feed: Feed, piece: _core.Piece, before: Progress) -> int:
        layout, columns = self._layout, piece.take_columns()
        if feed.format == "columns":
            carried, size = _take_held(feed, piece.rows)
        else:
            carried, size = table_of(columns["carried"], layout.shaped), 0
        with naming(feed.name or "standard input"):
            self._carried.append(conformed(carried, piece.rows, layout.carried))
        self._added.append(table_of(columns["added"], layout.added))
        if layout.is_flat:
            self._origins.append(columns["origins"] + self._rows)
        self._rows += piece.rows
        self._bytes += size + columns["bytes"]
        if self._bytes >= _ROW_GROUP_BYTES:
            self._flush()
        return 0

    def _flush(self) -> None:
        carried, added = pa.concat_tables(self._carried), pa.concat_tables(self._added)
        is_repeated = self._layout.is_flat and carried.num_columns
        for left, right in self._repeated(carried, added) if is_repeated else [(carried, added)]:
            if len(right):
                table = pa.Table.from_arrays([*left.columns, *right.columns], schema=self._layout.written)
                with naming(self._target.name):
                    self._writer.write_table(table, row_group_size=len(table))
        self._carried, self._added, self._origins = [], [], []
        self._rows = self._bytes = 0

    def _repeated(self, carried: pa.Table, added: pa.Table) -> Iterator[tuple[pa.Table, pa.Table]]:
        """Row groups of the added rows, each after the rows that they come from."""
        origins = np.concatenate(self._origins)
        # With one chunk each column has one dictionary, which the writer then stores as it is.
        compact = carried.combine_chunks().cast(self._layout.compact)
        size = sum(_copied_bytes(chunk) for column in compact.columns for chunk in column.chunks)
        step = max(4 * _ROW_GROUP_BYTES * len(compact) // max(size, 1), 1)
        for start in range(0, len(origins), step):
            yield compact.take(array_of(origins[start : start + step])), added.slice(start, step)

    def close(self) -> None:
        if self._added:
            self._flush()
        with naming(self._target.name):
            self._writer.close()

    def abandon(self) -> None:
        """Close after a failure, which would otherwise happen noisily when the writer is collected."""
        with suppress(OSError, ValueError):
            self._writer.close()
        self._writer.is_open = False


def _take_held(feed: Feed, rows: int) -> tuple[pa.Table, int]:
    """The carried columns of the next rows, which lie in one block, and their size."""
    table, held_rows, row_bytes = feed.held.popleft()
    if rows < held_rows:
        feed.held.appendleft((table.slice(rows), held_rows - rows, row_bytes))
    return table.slice(0, rows), rows * row_bytes


def _copied_bytes(array: pa.Array) -> int:
    """What taking each row once would copy."""
    if pa.types.is_dictionary(array.type):
        return int(array.indices.nbytes)
    if pa.types.is_struct(array.type):
        return sum(map(_copied_bytes, array.flatten()))
    return _copied_bytes(array.values) + 8 * len(array) if is_list(array.type) else int(array.nbytes)
