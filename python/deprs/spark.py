"""Parsing in Spark, on `mapInArrow`. Needs the `spark` extra on the driver and the executors."""

from __future__ import annotations

from collections.abc import Iterator

from .errors import extra
from .parser import OnError, Parser, load

with extra("spark"):
    import pyarrow as pa
    from pyspark.sql import DataFrame
    from pyspark.sql.pandas.types import from_arrow_type
    from pyspark.sql.types import StructField, StructType

from .tables.assemble import find_column, making_room, parse_in_pieces, result_fields

__all__ = ["parse"]


def parse(
    frame: DataFrame,
    column: str = "text",
    *,
    parser: Parser | None = None,
    explode: bool = False,
    exact: bool = False,
    confidence: bool = False,
    on_error: OnError = "fail",
) -> DataFrame:
    """`frame` with the parses of its `column` added, as by `deprs.tables.parse_table`.

    The parser (by default the bundled one) travels with the job, so executors need no model file.
    Each task uses `parser.threads` threads: keep that at `spark.task.cpus`.
    """
    chosen = parser or load()
    call = chosen._call(on_error, confidence=confidence)
    name = find_column(column, frame.columns)
    added = [StructField(field.name, from_arrow_type(field.type)) for field in result_fields(call, explode)]
    names = making_room(frame.columns, [field.name for field in added], call)
    name = names[frame.columns.index(name)]
    frame = frame.toDF(*names)
    options = {"explode": explode, "exact": exact, "confidence": confidence, "on_error": on_error}

    def parse_batches(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for piece in parse_in_pieces(chosen, pa.table(batch), name, **options):
                yield from piece.to_batches()

    return frame.mapInArrow(parse_batches, StructType([*frame.schema.fields, *added]))
