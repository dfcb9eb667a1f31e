"""Arrow columns to the core's buffers and back, with no Python object per word."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from .raw import bits, numbers, validity
from .schemas import is_bytes, is_list, is_string
from .spelling import spelled


class Given(NamedTuple):
    """A column as the core copies it."""

    kind: str
    valid: Any
    offsets: Any = None
    data: Any = None
    children: Sequence[tuple[str, Given]] = ()


class GivenRows(NamedTuple):
    """Some rows of a table."""

    texts: Given
    #: A struct of the columns to write as JSON.
    carried: Given | None = None
    #: The memory that all columns of a row take.
    row_bytes: int = 0


def plain(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    """The values themselves, in one piece, without any encoding or extension type."""
    kind = array.type
    if isinstance(array, pa.ChunkedArray):
        # Without chunks, `combine_chunks` would import pandas.
        chunks = [plain(chunk) for chunk in array.chunks or [pa.nulls(0, kind)]]
        return chunks[0] if len(chunks) == 1 else pa.concat_arrays(chunks)
    if isinstance(kind, pa.BaseExtensionType):
        return plain(array.storage)
    if pa.types.is_dictionary(kind):
        return plain(array.dictionary).take(array.indices)
    if pa.types.is_run_end_encoded(kind):
        return plain(pc.run_end_decode(array))
    if is_string(kind) or is_bytes(kind):
        return array.cast(pa.large_string() if is_string(kind) else pa.large_binary())
    return array


def _strings(array: pa.Array) -> Given:
    _, offsets, data = array.buffers()
    ends = (
        np.frombuffer(offsets, np.int64, len(array) + 1, 8 * array.offset)
        if len(array)
        else np.zeros(1, np.int64)
    )
    return Given(
        "string", validity(array), ends - ends[0], np.frombuffer(data or b"", np.uint8)[ends[0] : ends[-1]]
    )


def _lists(array: pa.Array, items: Given) -> Given:
    valid = validity(array)
    lengths = np.where(valid, numbers(pc.list_value_length(array).cast(pa.int64()), np.int64), 0)
    return Given(
        "list", valid, np.concatenate([np.zeros(1, np.int64), np.cumsum(lengths)]), None, [("", items)]
    )


def given_texts(column: pa.Array | pa.ChunkedArray) -> Given:
    """A column of texts or of token lists. A number is the text that spells it."""
    array = plain(column)
    return _lists(array, _texts(plain(array.flatten()))) if is_list(array.type) else _texts(array)


def _texts(array: pa.Array) -> Given:
    kind = array.type
    if (
        pa.types.is_integer(kind)
        or pa.types.is_floating(kind)
        or pa.types.is_decimal(kind)
        or pa.types.is_null(kind)
    ):
        return _strings(array.cast(pa.large_string()))
    if not (is_string(kind) or is_bytes(kind)):
        advice = "; name one of its fields, as in --column a.b" if pa.types.is_struct(kind) else ""
        raise InputError(f"expected a column of strings or of lists of strings, found {kind}{advice}")
    return _strings(array)


def given_json(column: pa.Array | pa.ChunkedArray) -> Given:
    """Any column, in the types that JSON has."""
    if getattr(column.type, "extension_name", None) == "arrow.uuid":
        return given_json(spelled(column))
    array = plain(column)
    kind, valid = array.type, validity(array)
    if is_string(kind):
        return _strings(array)
    if pa.types.is_null(kind):
        return Given("null", valid)
    if pa.types.is_boolean(kind):
        return Given("bool", valid, data=bits(array.buffers()[1], array))
    if pa.types.is_integer(kind) or pa.types.is_floating(kind):
        wide = pa.float64() if pa.types.is_floating(kind) else kind if kind == pa.uint64() else pa.int64()
        return Given(str(wide), valid, data=numbers(array.cast(wide), np.dtype(str(wide)).type))
    if pa.types.is_struct(kind):
        fields = zip(kind, array.flatten(), strict=True)
        return Given("struct", valid, children=[(field.name, given_json(values)) for field, values in fields])
    if pa.types.is_map(kind):
        entries = array.cast(pa.list_(pa.struct([kind.key_field, kind.item_field])))
        return _lists(entries, given_json(entries.flatten())._replace(kind="pair"))
    if is_list(kind):
        return _lists(array, given_json(array.flatten()))
    return given_json(spelled(array))


def _type_of(column: dict[str, Any]) -> pa.DataType:
    children = [pa.field(name, _type_of(child)) for name, child in column["children"]]
    if column["kind"] == "struct":
        return pa.struct(children)
    return pa.list_(children[0]) if column["kind"] == "list" else pa.type_for_alias(column["kind"])


def schema_of(columns: dict[str, Any]) -> pa.Schema:
    """Of a struct of columns from the core."""
    return pa.schema(list(_type_of(columns)))


def _array(column: dict[str, Any], kind: pa.DataType) -> pa.Array:
    if column["kind"] == "null":
        return pa.nulls(column["length"])
    buffers = [None if buffer is None else pa.py_buffer(buffer) for buffer in column["buffers"]]
    children = [_array(child, kind.field(index).type) for index, (_, child) in enumerate(column["children"])]
    return pa.Array.from_buffers(kind, column["length"], buffers, children=children or None)


def table_of(columns: dict[str, Any], schema: pa.Schema) -> pa.Table:
    """A table over the core's buffers, which are not copied."""
    arrays = [
        _array(column, field.type) for (_, column), field in zip(columns["children"], schema, strict=True)
    ]
    return pa.Table.from_arrays(arrays, schema=schema)
