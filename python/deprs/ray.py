"""Parsing in Ray Data, on `map_batches`. Needs the `ray` extra on every node.

Each function takes `parser`, `batch_size`, and the options of its namesake in `deprs.tables`; other keywords
go to `Dataset.map_batches`. The parser (by default the bundled one) travels with the job, so workers need no
model file. Each task takes about `batch_size` rows, or with None a whole block, and reserves `parser.threads`
CPUs. Rows keep their order.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from .errors import ArgumentError, extra
from .options import Route, options_of
from .parser import Parser, load
from .pattern import Requests
from .reports import Observer
from .views import View

with extra("ray"):
    import pyarrow as pa
    from ray.data import Dataset

from .keywords import RayKeywords
from .tables import in_slices, table_options

if TYPE_CHECKING:
    from typing_extensions import Unpack


__all__ = ["entities", "find", "opinions", "parse", "triples"]


def parse(dataset: Dataset, column: str = "text", **options: Unpack[RayKeywords]) -> Dataset:
    """`dataset` with the parses of its `column` added."""
    return _view(dataset, column, None, **options)


def find(
    dataset: Dataset, request: Requests, column: str = "text", **options: Unpack[RayKeywords]
) -> Dataset:
    """A row for each match of `request`."""
    return _view(dataset, column, View.of_requests(request), **options)


def triples(dataset: Dataset, column: str = "text", **options: Unpack[RayKeywords]) -> Dataset:
    """A row for each subject, predicate and object."""
    return _view(dataset, column, View("triples"), **options)


def entities(dataset: Dataset, column: str = "text", **options: Unpack[RayKeywords]) -> Dataset:
    """A row for each named entity."""
    return _view(dataset, column, View("entities"), **options)


def opinions(dataset: Dataset, column: str = "text", **options: Unpack[RayKeywords]) -> Dataset:
    """A row for each thing and what is said of it."""
    return _view(dataset, column, View("opinions"), **options)


def _view(
    dataset: Dataset,
    column: str,
    view: View | None,
    /,
    *,
    parser: Parser | None = None,
    batch_size: int | None = 8192,
    **map_batches: Any,
) -> Dataset:
    if not isinstance(dataset, Dataset):
        raise ArgumentError(f"expected a Ray Dataset, found {type(dataset).__name__}")
    ours = {
        option.name: map_batches.pop(option.name)
        for option, _ in options_of(Route.TABLES)
        if option.name in map_batches
    }
    chosen, options = parser or load(), table_options(view, column, ours)
    # What the model cannot do is refused here, and not in a worker.
    chosen._engine.job(options, view)

    def parse_batch(batch: pa.Table) -> Iterator[pa.Table]:
        yield from in_slices(chosen, batch, view, options, Observer())

    if batch_size is not None:
        # Ray sizes blocks by bytes, and may pack minutes of parsing into one task on one core.
        # Its scheduler idles about 0.2 s between tasks, so they should not be much shorter than a second.
        dataset = dataset.repartition(target_num_rows_per_block=batch_size)
    settings = {"num_cpus": chosen.threads, "zero_copy_batch": True, **map_batches}
    parsed = dataset.map_batches(parse_batch, batch_format="pyarrow", batch_size=batch_size, **settings)
    # Ray otherwise hands blocks over as they finish.
    parsed.context.execution_options.preserve_order = True
    return parsed
