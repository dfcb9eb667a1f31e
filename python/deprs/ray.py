"""Parsing in Ray Data, on `map_batches`. Needs the `ray` extra on every node."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from .errors import extra
from .parser import OnError, Parser, load

with extra("ray"):
    import pyarrow as pa
    from ray.data import Dataset

from .tables.assemble import parse_in_pieces

__all__ = ["parse"]


def parse(
    dataset: Dataset,
    column: str = "text",
    *,
    parser: Parser | None = None,
    explode: bool = False,
    exact: bool = False,
    confidence: bool = False,
    on_error: OnError = "fail",
    batch_size: int | None = 8192,
    **map_batches: Any,
) -> Dataset:
    """`dataset` with the parses of its `column` added, as by `deprs.tables.parse_table`, in the same order.

    The parser (by default the bundled one) travels with the job, so workers need no model file. Each
    task takes about `batch_size` rows, or with None a whole block, and reserves `parser.threads` CPUs.
    Other keywords go to `Dataset.map_batches`.
    """
    chosen = parser or load()
    chosen._call(on_error)

    def parse_batch(batch: pa.Table) -> Iterator[pa.Table]:
        yield from parse_in_pieces(
            chosen, batch, column, explode=explode, exact=exact, confidence=confidence, on_error=on_error
        )

    if batch_size is not None:
        # Ray sizes blocks by bytes, and may pack minutes of parsing into one task on one core.
        # Its scheduler idles about 0.2 s between tasks, so they should not be much shorter than a second.
        dataset = dataset.repartition(target_num_rows_per_block=batch_size)
    options = {"num_cpus": chosen.threads, "zero_copy_batch": True, **map_batches}
    parsed = dataset.map_batches(parse_batch, batch_format="pyarrow", batch_size=batch_size, **options)
    # Ray otherwise hands blocks over as they finish.
    parsed.context.execution_options.preserve_order = True
    return parsed
