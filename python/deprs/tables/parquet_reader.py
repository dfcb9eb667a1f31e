"""Reads Parquet, a bounded number of bytes at a time."""

from __future__ import annotations

import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ..compressed import compression_of
from ..errors import InputError, naming
from ..files import display_name
from ..jobs.feed import Feed, Stream
from ..options import Call
from .buffers import Given, GivenRows, given_json, given_texts
from .columns import column_at, distinct_names, find_path, kept_indices
from .metadata import with_range_index
from .raw import strings_of
from .schemas import schema_with_leaves

#: Rows go to the core in blocks of about this size.
_BLOCK_BYTES = 1 << 20
#: Rows are read no more than so many at a time, since the next ones may be far larger than the last.
_MOST_READ_ROWS = 32
_HUGE_PAGE_BYTES = 32 << 20

Constants = list[tuple[str, str | None]]


class _Reader:
    def __init__(self, file: pq.ParquetFile, call: Call, constants: Constants) -> None:
        self.file, self._constants = file, constants
        self._schema = _with_instants(file)
        # Those of the file's columns that are parsed or carried, if that is not all of them.
        self._names: list[str] | None = None
        empty = self._completed(pa.Table.from_batches([], self._schema), 0)
        path, kept = find_path(call.column, empty.schema), kept_indices(empty.column_names, call)
        needed = {empty.column_names[index] for index in (path[0], *kept)}
        names = self._schema.names
        # pyarrow takes a name with a dot for a path.
        if (
            not needed >= set(names)
            and len(set(names)) == len(names)
            and not any("." in name for name in names)
        ):
            self._names = [name for name in names if name in needed]
            self._schema = pa.schema(map(self._schema.field, self._names), self._schema.metadata)
            empty = self._completed(pa.Table.from_batches([], self._schema), 0)
        self._path, self._kept = find_path(call.column, empty.schema), kept_indices(empty.column_names, call)
        self._kept_names = distinct_names(empty.select(self._kept).column_names, (), call)
        given_texts(column_at(empty, self._path))
        self.carried_schema = self._carried(empty).schema

    def _completed(self, table: pa.Table, first_row: int) -> pa.Table:
        """With the columns that are not stored as such."""
        if not table.schema.equals(self._schema):
            table = pa.Table.from_arrays(table.columns, schema=self._schema)
        table = table.replace_schema_metadata(self._schema.metadata)
        table = with_range_index(table, first_row, self.file.metadata.num_rows)
        for name, value in self._constants:
            if name not in table.column_names:
                table = table.append_column(name, pa.repeat(strings_of([value])[0], len(table)))
        return table

    def _carried(self, table: pa.Table) -> pa.Table:
        carried = table.select(self._kept)
        return (
            carried if carried.column_names == self._kept_names else carried.rename_columns(self._kept_names)
        )

    def blocks(self) -> Iterator[tuple[pa.ChunkedArray, pa.Table, int]]:
        """The texts, the carried columns and the size of each block."""
        pending: list[pa.RecordBatch] = []
        size = first_row = 0
        for batch, batch_bytes in self._batches():
            pending.append(batch)
            size += batch_bytes
            if size >= _BLOCK_BYTES:
                yield self._block(pending, first_row, size)
                first_row += sum(map(len, pending))
                pending, size = [], 0
        if pending:
            yield self._block(pending, first_row, size)

    def _block(
        self, batches: list[pa.RecordBatch], first_row: int, size: int
    ) -> tuple[pa.ChunkedArray, pa.Table, int]:
        table = self._completed(pa.Table.from_batches(batches), first_row)
        return column_at(table, self._path), self._carried(table), size

    def _batches(self) -> Iterator[tuple[pa.RecordBatch, int]]:
        # A row group's own size says little, since it counts a repeated value once. So reads start small.
        rows, allocated = 1, pa.total_allocated_bytes()
        for group in range(self.file.num_row_groups):
            stored = self.file.metadata.row_group(group)
            most = max(
                min(_BLOCK_BYTES * stored.num_rows // max(stored.total_byte_size, 1), _MOST_READ_ROWS), 1
            )
            rows = min(rows, most)
            for batch in self.file.iter_batches(rows, [group], self._names, use_threads=False):
                size = batch.get_total_buffer_size()
                rows = max(min(4 * rows, _BLOCK_BYTES * len(batch) // max(size, 1), most), 1)
                self.file.reader.set_batch_size(rows)
                if pa.total_allocated_bytes() - allocated > _HUGE_PAGE_BYTES:
                    # Arrow's pool would keep the copies that decoding the page took.
                    pa.default_memory_pool().release_unused()
                allocated = pa.total_allocated_bytes()
                yield batch, size


def _with_instants(file: pq.ParquetFile) -> pa.Schema:
    """The file's schema. Spark's INT96 timestamps are instants, and only in UTC does it read them back so."""
    if b"ARROW:schema" in (file.metadata.metadata or {}):
        return file.schema_arrow
    # The leaves of an Arrow schema are Parquet's columns, in the same order.
    leaves = (file.schema.column(index).physical_type for index in range(len(file.schema)))
    return schema_with_leaves(
        file.schema_arrow, lambda kind: pa.timestamp("us", "UTC") if next(leaves, None) == "INT96" else kind
    )


@contextmanager
def _open(path: str, call: Call, constants: Constants) -> Iterator[_Reader]:
    with naming(display_name(path)):
        if path == "-" or compression_of(path) or not stat.S_ISREG(Path(path).stat().st_mode):
            raise InputError(
                "Parquet must be a plain file: it cannot be read from a pipe or a compressed file"
            )
        try:
            with Path(path).open("rb") as stream:
                # In nanoseconds, INT96 timestamps would overflow after the year 2262.
                options = {"pre_buffer": False, "buffer_size": 1 << 20, "coerce_int96_timestamp_unit": "us"}
                yield _Reader(pq.ParquetFile(stream, **options), call, constants)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError, UnicodeDecodeError) as error:
            raise InputError(f"this is not a readable Parquet file: {error}") from error


def carried_schema(path: str, call: Call, constants: Constants) -> pa.Schema:
    with _open(path, call, constants) as reader:
        return reader.carried_schema


def read_rows(
    path: str, stream: Stream, feed: Feed, on_progress: Callable[[float], None]
) -> Iterator[GivenRows]:
    """For JSON the carried columns go to the core, and for Parquet they wait in `feed.held`."""
    # A resumed run reads again the rows that are done, and the core drops their jobs.
    done, read = feed.rows, 0
    with _open(path, stream.call, feed.constants) as reader:
        for texts, carried, size in reader.blocks():
            rows, as_json = len(texts), None
            if stream.target == "jsonl":
                columns = [
                    (name, given_json(column))
                    for name, column in zip(carried.column_names, carried.columns, strict=True)
                ]
                as_json = Given("struct", np.ones(rows, np.bool_), children=columns)
            elif stream.target == "columns" and read + rows > done:
                skipped = max(done - read, 0)
                feed.held.append((carried.slice(skipped), rows - skipped, size // rows))
            read += rows
            on_progress(read / reader.file.metadata.num_rows)
            yield GivenRows(given_texts(texts), as_json, size // rows)
