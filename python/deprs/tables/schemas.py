"""Arrow types and schemas: rewriting them, and finding one for many files."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import pyarrow as pa

from ..errors import InputError


def is_string(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def is_bytes(kind: pa.DataType) -> bool:
    return kind in (pa.binary(), pa.large_binary(), pa.binary_view())


def is_list(kind: pa.DataType) -> bool:
    return isinstance(
        kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType | pa.ListViewType | pa.LargeListViewType
    )


def with_leaves(kind: pa.DataType, change: Callable[[pa.DataType], pa.DataType]) -> pa.DataType:
    """`kind` with `change` applied, in order, to each type in it that is no struct, list or map."""

    def changed(field: pa.Field) -> pa.Field:
        return field.with_type(with_leaves(field.type, change))

    if pa.types.is_struct(kind):
        return pa.struct([changed(field) for field in kind])
    if pa.types.is_map(kind):
        return pa.map_(changed(kind.key_field), changed(kind.item_field), kind.keys_sorted)
    if pa.types.is_fixed_size_list(kind):
        return pa.list_(changed(kind.value_field), kind.list_size)
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return (pa.list_ if pa.types.is_list(kind) else pa.large_list)(changed(kind.value_field))
    return change(kind)


def schema_with_leaves(schema: pa.Schema, change: Callable[[pa.DataType], pa.DataType]) -> pa.Schema:
    return pa.schema([field.with_type(with_leaves(field.type, change)) for field in schema], schema.metadata)


def without_view(kind: pa.DataType) -> pa.DataType:
    """Arrow cannot take rows from views."""
    if kind == pa.string_view():
        return pa.large_string()
    return pa.large_binary() if kind == pa.binary_view() else kind


def _without_encoding(kind: pa.DataType) -> pa.DataType:
    return without_view(kind.value_type if pa.types.is_dictionary(kind) else kind)


def unified(schemas: Sequence[tuple[str, pa.Schema]]) -> pa.Schema:
    """One schema for all the named files. It has the first's metadata, if all have the same columns."""
    first = schemas[0][1]
    if all(schema.equals(first) for _, schema in schemas):
        return first
    # By name: the field so far, and the file that last changed it.
    fields: dict[str, tuple[pa.Field, str]] = {}
    for file, schema in schemas:
        for field in schema:
            known, known_file = fields.setdefault(field.name, (field.with_nullable(True), file))
            if known.type == field.type:
                continue
            pair = [schema_with_leaves(pa.schema([each]), _without_encoding) for each in (known, field)]
            try:
                wider = pa.unify_schemas(pair, promote_options="permissive").field(0)
            except pa.ArrowException as error:
                raise InputError(
                    f"the column {field.name!r} is {known.type} in {known_file} but {field.type} in {file}, "
                    "and Parquet needs one type; leave it out with --keep, or write JSONL"
                ) from error
            fields[field.name] = wider, known_file if wider.type == known.type else file
    return pa.schema([field for field, _ in fields.values()])


def conformed(table: pa.Table, rows: int, schema: pa.Schema) -> pa.Table:
    """`table` in the types of `schema`, with nulls for the columns that it lacks."""
    if table.schema.equals(schema):
        return table
    present = dict(zip(table.column_names, table.columns, strict=True))
    columns = []
    for field in schema:
        try:
            column = present.get(field.name)
            columns.append(pa.nulls(rows, field.type) if column is None else column.cast(field.type))
        except pa.ArrowException as error:
            raise InputError(f"the column {field.name!r} does not fit {field.type}: {error}") from error
    return pa.Table.from_arrays(columns, schema=schema)
