"""What pandas and Spark keep in a schema's metadata, and trust more than the columns themselves."""

from __future__ import annotations

import json
from typing import Any

import numpy as np
import pyarrow as pa

from .raw import array_of

_PANDAS = b"pandas"
_SPARK = b"org.apache.spark.sql.parquet.row.metadata"
#: Other programs' copies of the schema.
_STALE = (b"parquet.avro.schema", b"avro.schema", b"iceberg.schema", b"ARROW:schema")
_SPARK_TYPES = {"string": "string", "int32": "integer", "float": "float", "bool": "boolean"}


def _json_of(schema: pa.Schema, key: bytes) -> dict[str, Any]:
    try:
        found = json.loads((schema.metadata or {}).get(key, "{}"))
    except ValueError:
        return {}
    return found if isinstance(found, dict) else {}


def with_range_index(table: pa.Table, first_row: int, all_rows: int) -> pa.Table:
    """Makes a column of a named index that pandas has stored only as its start and step."""
    pandas = _json_of(table.schema, _PANDAS)
    index = next(iter(pandas.get("index_columns", [])), None)
    if not isinstance(index, dict) or index.get("name") is None or str(index["name"]) in table.column_names:
        return table
    if len(range(index["start"], index["stop"], index["step"])) != all_rows:
        return table
    name = str(index["name"])
    pandas["index_columns"] = [name]
    described = {
        "name": name,
        "field_name": name,
        "pandas_type": "int64",
        "numpy_type": "int64",
        "metadata": None,
    }
    pandas.setdefault("columns", []).append(described)
    values = index["start"] + index["step"] * np.arange(first_row, first_row + len(table), dtype=np.int64)
    table = table.append_column(name, array_of(values))
    return table.replace_schema_metadata({**table.schema.metadata, _PANDAS: json.dumps(pandas)})


def updated_metadata(source: pa.Schema, result: pa.Schema) -> dict[bytes, Any]:
    """The metadata of `source` for `result`, which has some of its columns and some new ones."""
    metadata = {key: value for key, value in (source.metadata or {}).items() if key not in (*_STALE, _SPARK)}
    known = {field.get("name"): field for field in _json_of(source, _SPARK).get("fields", [])}
    if known:
        # It tells Spark of types that Parquet lacks, such as vectors. Without it, Spark reads the file's own.
        fields = [known.get(field.name) or _spark_field(field) for field in result]
        if all(field["type"] for field in fields):
            metadata[_SPARK] = json.dumps({"type": "struct", "fields": fields})
    return metadata


def _spark_field(field: pa.Field) -> dict[str, Any]:
    return {"name": field.name, "type": _spark_type(field.type), "nullable": True, "metadata": {}}


def _spark_type(kind: pa.DataType) -> Any:
    """For the types of the columns that a run adds."""
    if pa.types.is_list(kind) and pa.types.is_struct(kind.value_type):
        fields = [_spark_field(field) for field in kind.value_type]
        if all(field["type"] for field in fields):
            return {
                "type": "array",
                "elementType": {"type": "struct", "fields": fields},
                "containsNull": True,
            }
    return _SPARK_TYPES.get(str(kind))
