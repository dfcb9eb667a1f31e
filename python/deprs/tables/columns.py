"""Which of a table's columns is parsed, which are carried, and under which names."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from .. import _core
from ..options import Call
from .buffers import schema_of
from .metadata import updated_metadata


def find_path(wanted: str, fields: Sequence[pa.Field]) -> list[int]:
    """The index of the column that `wanted` names and then, where it has dots, those of fields in it."""
    names = [field.name for field in fields]
    if not _core.matching_columns(wanted, names):
        for dot in (index for index, character in enumerate(wanted) if character == "."):
            for index in _core.matching_columns(wanted[:dot], names):
                if pa.types.is_struct(fields[index].type):
                    return [index, *find_path(wanted[dot + 1 :], list(fields[index].type))]
    return [_core.find_column(wanted, names)]


def column_at(table: pa.Table, path: list[int]) -> pa.ChunkedArray:
    return pc.struct_field(table.column(path[0]), path[1:]) if path[1:] else table.column(path[0])


def kept_indices(names: Sequence[str], call: Call) -> list[int]:
    if call.keep is None:
        return list(range(len(names)))
    found = (_core.matching_columns(name, names) or [_core.find_column(name, names)] for name in call.keep)
    return sorted({index for indices in found for index in indices})


def distinct_names(names: Sequence[str], added: Collection[str], call: Call) -> list[str]:
    """`names`, with a prefix on those that the `added` columns need, and a number on any that repeats."""
    given = set(names)
    kept: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        new = name
        while new in added or new in kept or (new != name and new in given):
            new = f"input_{new}" if name in added else f"{new}_{number}"
        if new != name:
            call.warn(f"the input's column {name!r} is kept as {new!r}")
        kept[new] = None
    return list(kept)


def added_schema(call: Call) -> pa.Schema:
    """The columns that parsing adds."""
    return schema_of(_core.added_columns(call))


def result_schema(carried: pa.Schema, added: pa.Schema, call: Call) -> pa.Schema:
    names = distinct_names(carried.names, added.names, call)
    schema = pa.schema([*(field.with_name(name) for field, name in zip(carried, names, strict=True)), *added])
    if call.is_flat or names != carried.names:
        return schema
    return schema.with_metadata(updated_metadata(carried, schema))
