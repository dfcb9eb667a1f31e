"""Parsing in Spark, on `mapInArrow`. Needs the `spark` extra on the driver and the executors."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from .errors import extra
from .options import Abbreviations, Call, Markup, Newline, OnError, ViewMaker
from .parser import Parser, load
from .pattern import Pattern, match_view
from .triples import triple_view

with extra("spark"):
    import pyarrow as pa
    from pyspark.sql import DataFrame
    from pyspark.sql.pandas.types import from_arrow_type
    from pyspark.sql.types import DataType, StructField, StructType

from .tables.assemble import parse_in_pieces
from .tables.columns import added_schema, distinct_names, find_path, kept_indices

__all__ = ["find", "parse", "triples", "view"]


def parse(
    frame: DataFrame,
    column: str = "text",
    *,
    parser: Parser | None = None,
    keep: Iterable[str] | None = None,
    explode: bool = False,
    exact: bool = False,
    confidence: bool = False,
    enhanced: bool = False,
    markup: Markup = None,
    newline: Newline = "space",
    abbreviations: Abbreviations = None,
    on_error: OnError = "fail",
) -> DataFrame:
    """`frame` with the parses of its `column` added, as by `deprs.tables.parse_table`.

    The parser (by default the bundled one) travels with the job, so executors need no model file.
    Each task uses `parser.threads` threads: keep that at `spark.task.cpus`.
    """
    return view(
        frame,
        column,
        view=None,
        parser=parser,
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


def find(frame: DataFrame, request: str | Pattern, column: str = "text", **options: Any) -> DataFrame:
    """A row for each match of `request`, with the options of `parse`."""
    return view(frame, column, view=match_view(request), **options)


def triples(frame: DataFrame, column: str = "text", **options: Any) -> DataFrame:
    """A row for each subject, predicate and object, with the options of `parse`."""
    return view(frame, column, view=triple_view, **options)


def view(
    frame: DataFrame,
    column: str = "text",
    *,
    view: ViewMaker | None,
    parser: Parser | None = None,
    **options: Any,
) -> DataFrame:
    """As `parse`, with the rows of `view` in place of words."""
    chosen = parser or load()
    call = Call.of(chosen.threads, column=column, view=view, **options)
    added = [StructField(field.name, from_arrow_type(field.type)) for field in added_schema(call)]
    fields = frame.schema.fields
    index, *inner = find_path(column, [pa.field(field.name, _outline(field.dataType)) for field in fields])
    kept = kept_indices(frame.columns, call)
    names = distinct_names([frame.columns[each] for each in kept], [field.name for field in added], call)
    carried = [
        StructField(name, fields[each].dataType, fields[each].nullable, fields[each].metadata)
        for each, name in zip(kept, names, strict=True)
    ]
    # Under plain names the columns can be selected, even if two are alike or one has a dot.
    numbered = frame.toDF(*(f"c{each}" for each in range(len(fields))))
    call.column, call.keep, kind = f"c{index}", [f"c{each}" for each in kept], fields[index].dataType
    for each in inner:
        call.column, kind = f"{call.column}.{kind[each].name}", kind[each].dataType
    result_names = [field.name for field in (*carried, *added)]

    def parse_batches(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for piece in parse_in_pieces(chosen, pa.table(batch), call):
                yield from piece.rename_columns(result_names).to_batches()

    needed = numbered.select(*(f"c{each}" for each in sorted({index, *kept})))
    return needed.mapInArrow(parse_batches, StructType([*carried, *added]))


def _outline(kind: DataType) -> pa.DataType:
    """A type with the same structs, in which to look for a dotted path."""
    if isinstance(kind, StructType):
        return pa.struct([(field.name, _outline(field.dataType)) for field in kind.fields])
    return pa.null()
