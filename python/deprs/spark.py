"""Parsing in Spark, on `mapInArrow`. Needs the `spark` extra on the driver and the executors.

Each function takes `parser`, and the options of its namesake in `deprs.tables`. The parser (by default the
bundled one) travels with the job, so executors need no model file. Each task uses `parser.threads` threads:
keep that at `spark.task.cpus`.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from . import _core
from .errors import ArgumentError, extra
from .parser import Parser, load
from .pattern import Requests
from .reports import Observer
from .views import View

with extra("spark"):
    import pyarrow as pa
    from pyspark.sql import DataFrame
    from pyspark.sql.pandas.types import from_arrow_type
    from pyspark.sql.types import ArrayType, DataType, StructField, StructType

from .keywords import SparkKeywords
from .tables import in_slices, table_options

if TYPE_CHECKING:
    from typing_extensions import Unpack


__all__ = ["entities", "find", "opinions", "parse", "triples"]

#: The key under which a column's metadata holds its index in the frame.
_INDEX = b"deprs.index"


def parse(frame: DataFrame, column: str = "text", **options: Unpack[SparkKeywords]) -> DataFrame:
    """`frame` with the parses of its `column` added."""
    return _view(frame, column, None, **options)


def find(
    frame: DataFrame, request: Requests, column: str = "text", **options: Unpack[SparkKeywords]
) -> DataFrame:
    """A row for each match of `request`."""
    return _view(frame, column, View.of_requests(request), **options)


def triples(frame: DataFrame, column: str = "text", **options: Unpack[SparkKeywords]) -> DataFrame:
    """A row for each subject, predicate and object."""
    return _view(frame, column, View("triples"), **options)


def entities(frame: DataFrame, column: str = "text", **options: Unpack[SparkKeywords]) -> DataFrame:
    """A row for each named entity."""
    return _view(frame, column, View("entities"), **options)


def opinions(frame: DataFrame, column: str = "text", **options: Unpack[SparkKeywords]) -> DataFrame:
    """A row for each thing and what is said of it."""
    return _view(frame, column, View("opinions"), **options)


def _view(
    frame: DataFrame, column: str, view: View | None, /, *, parser: Parser | None = None, **keywords: Any
) -> DataFrame:
    if not hasattr(type(frame), "mapInArrow"):
        raise ArgumentError(f"expected a Spark DataFrame, found {type(frame).__name__}")
    chosen, options, given = parser or load(), table_options(view, column, keywords), frame.schema.fields
    # A run on no rows tells which columns are carried, under which names, and which are added.
    outline = pa.schema(
        pa.field(own.name, _outline(own.dataType), metadata={_INDEX: str(index)})
        for index, own in enumerate(given)
    )
    [empty] = in_slices(chosen, outline.empty_table(), view, options, Observer())
    origins = [int(field.metadata[_INDEX]) if field.metadata else None for field in empty.schema]
    result = StructType(
        [
            StructField(field.name, from_arrow_type(field.type))
            if index is None
            else StructField(field.name, given[index].dataType, given[index].nullable, given[index].metadata)
            for field, index in zip(empty.schema, origins, strict=True)
        ]
    )
    read = [".".join(column.split(".")[:parts]) for parts in range(1, column.count(".") + 2)] + [
        "text",
        "detected_language",
        *filter(None, [options.read.language_column]),
    ]
    needed = sorted(
        {index for index in origins if index is not None}.union(
            *(_core.matching_columns(name, frame.columns) for name in read)
        )
    )
    names, result_names = [given[index].name for index in needed], empty.column_names

    def parse_batches(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        observer = Observer()
        for batch in batches:
            for table in in_slices(chosen, pa.table(batch).rename_columns(names), view, options, observer):
                yield from table.rename_columns(result_names).to_batches()

    # Under plain names the columns can be selected, even if two are alike or one has a dot.
    numbered = frame.toDF(*(f"c{index}" for index in range(len(given))))
    return numbered.select(*(f"c{index}" for index in needed)).mapInArrow(parse_batches, result)


def _outline(kind: DataType) -> pa.DataType:
    """A type with the same structs and lists, in which to look for the column to parse."""
    if isinstance(kind, StructType):
        return pa.struct([(field.name, _outline(field.dataType)) for field in kind.fields])
    return pa.list_(_outline(kind.elementType)) if isinstance(kind, ArrayType) else pa.string()
