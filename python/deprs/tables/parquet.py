"""Reads and writes Parquet, a bounded piece at a time."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError, naming
from ..files import PathLike, Target, is_compressed
from ..options import Call
from .assemble import find_column, joined, result_fields
from .rows import Rows

_READ_ROWS = 1024
#: Rows are held back until they make a row group of this size in memory.
_ROW_GROUP_BYTES = 32 << 20


def read_parquet(path: PathLike, column: str, batch_bytes: int) -> Iterator[tuple[Rows, float]]:
    """Runs of rows, each with the share of the file that is read after it."""
    if not Path(path).is_file() or is_compressed(path):
        raise InputError("Parquet must be a plain file: it cannot be read from a pipe or through gzip")
    try:
        with Path(path).open("rb") as stream:
            file = pq.ParquetFile(stream, pre_buffer=False, buffer_size=1 << 20)
            name, done = find_column(column, file.schema_arrow.names), 0
            for table in _tables(file, batch_bytes):
                done += len(table)
                yield Rows(table[name], _with_partitions(table, path)), done / max(file.metadata.num_rows, 1)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, UnicodeDecodeError) as error:
        raise InputError(f"this is not a readable Parquet file: {error}") from error


def _tables(file: pq.ParquetFile, batch_bytes: int) -> Iterator[pa.Table]:
    """Tables of about `batch_bytes`, and at least one."""
    pending: list[pa.RecordBatch] = []
    size = 0
    for batch in file.iter_batches(_READ_ROWS, use_threads=False):
        row_bytes = batch.nbytes // max(len(batch), 1) + 1
        step = batch_bytes // row_bytes + 1
        for start in range(0, len(batch), step):
            if size >= batch_bytes:
                yield pa.Table.from_batches(pending)
                pending, size = [], 0
            pending.append(batch.slice(start, step))
            size += row_bytes * len(pending[-1])
    yield pa.Table.from_batches(pending, file.schema_arrow)


def _with_partitions(table: pa.Table, path: PathLike) -> pa.Table:
    """Adds the columns that a Hive layout keeps in folder names, such as year=2020, as text."""
    for folder in Path(path).parent.parts:
        name, is_pair, value = folder.partition("=")
        if name and is_pair and name not in table.column_names:
            cell = pa.scalar(None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value), pa.string())
            table = table.append_column(name, pa.repeat(cell, len(table)))
    return table


class ParquetWriter:
    """The first rows fix the columns. Later ones may lack some, but cannot add any or change their types."""

    def __init__(self, target: Target, call: Call, explode: bool) -> None:
        self._target, self._call, self._explode = target, call, explode
        self._writer: pq.ParquetWriter | None = None
        self._pending: list[pa.Table] = []
        self._pending_bytes = 0

    def write(self, rows: Rows, parsed: pa.Table) -> None:
        table = rows.carried if isinstance(rows.carried, pa.Table) else _table_of(rows.carried)
        self._pending.append(joined(table, parsed, self._call, self._explode))
        self._pending_bytes += self._pending[-1].nbytes
        if self._pending_bytes >= _ROW_GROUP_BYTES:
            self._flush()

    def _flush(self) -> None:
        if self._writer is not None:
            self._pending.insert(0, self._writer.schema.empty_table())
        try:
            table = pa.concat_tables(self._pending, promote_options="permissive")
            if self._writer is not None and not table.schema.equals(self._writer.schema):
                changed = [field.name for field in table.schema if field not in list(self._writer.schema)]
                raise pa.ArrowInvalid(f"{', '.join(changed)} is new or has another type than in earlier rows")
            self._writer = self._writer or pq.ParquetWriter(self._target.stream, table.schema)
        except (pa.ArrowInvalid, pa.ArrowTypeError, pa.ArrowNotImplementedError) as error:
            raise _unfit(error) from error
        with naming(self._target.name):
            self._writer.write_table(table)
        self._pending, self._pending_bytes = [], 0

    def close(self) -> None:
        if self._writer is None and not self._pending:
            self._pending.append(pa.schema(result_fields(self._call, self._explode)).empty_table())
        if self._pending:
            self._flush()
        if self._writer is not None:
            self._writer.close()

    def abandon(self) -> None:
        """Close after a failure, which would otherwise happen noisily when the writer is collected."""
        if self._writer is not None:
            with suppress(OSError, ValueError):
                self._writer.close()
            self._writer.is_open = False


def _table_of(objects: list[str]) -> pa.Table:
    try:
        return pa.Table.from_struct_array(pa.array([json.loads(record) for record in objects]))
    except (pa.ArrowException, OverflowError, ValueError) as error:
        raise _unfit(error) from error


def _unfit(error: Exception) -> InputError:
    return InputError(f"the rows do not fit one Parquet schema ({error}); JSONL output can hold them")
