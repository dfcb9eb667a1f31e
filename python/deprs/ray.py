"""Parsing in Ray Data, on `map_batches`. Needs the `ray` extra on every node."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from .errors import extra
from .options import Abbreviations, Call, Markup, Newline, OnError, ViewMaker
from .parser import Parser, load
from .pattern import Pattern, match_view
from .triples import triple_view

with extra("ray"):
    import pyarrow as pa
    from ray.data import Dataset

from .tables.assemble import parse_in_pieces

__all__ = ["find", "parse", "triples", "view"]

_OPTIONS = (
    "keep",
    "explode",
    "exact",
    "confidence",
    "enhanced",
    "markup",
    "newline",
    "abbreviations",
    "on_error",
)


def parse(
    dataset: Dataset,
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
    batch_size: int | None = 8192,
    **map_batches: Any,
) -> Dataset:
    """`dataset` with the parses of its `column` added, as by `deprs.tables.parse_table`, in the same order.

    The parser (by default the bundled one) travels with the job, so workers need no model file. Each
    task takes about `batch_size` rows, or with None a whole block, and reserves `parser.threads` CPUs.
    Other keywords go to `Dataset.map_batches`.
    """
    return view(
        dataset,
        column,
        view=None,
        parser=parser,
        batch_size=batch_size,
        keep=keep,
        explode=explode,
        exact=exact,
        confidence=confidence,
        enhanced=enhanced,
        markup=markup,
        newline=newline,
        abbreviations=abbreviations,
        on_error=on_error,
        **map_batches,
    )


def find(dataset: Dataset, request: str | Pattern, column: str = "text", **options: Any) -> Dataset:
    """A row for each match of `request`, with the options of `parse`."""
    return view(dataset, column, view=match_view(request), **options)


def triples(dataset: Dataset, column: str = "text", **options: Any) -> Dataset:
    """A row for each subject, predicate and object, with the options of `parse`."""
    return view(dataset, column, view=triple_view, **options)


def view(
    dataset: Dataset,
    column: str = "text",
    *,
    view: ViewMaker | None,
    parser: Parser | None = None,
    batch_size: int | None = 8192,
    **map_batches: Any,
) -> Dataset:
    """As `parse`, with the rows of `view` in place of words."""
    chosen = parser or load()
    ours = {name: map_batches.pop(name) for name in _OPTIONS if name in map_batches}
    call = Call.of(chosen.threads, column=column, view=view, **ours)

    def parse_batch(batch: pa.Table) -> Iterator[pa.Table]:
        yield from parse_in_pieces(chosen, batch, call)

    if batch_size is not None:
        # Ray sizes blocks by bytes, and may pack minutes of parsing into one task on one core.
        # Its scheduler idles about 0.2 s between tasks, so they should not be much shorter than a second.
        dataset = dataset.repartition(target_num_rows_per_block=batch_size)
    options = {"num_cpus": chosen.threads, "zero_copy_batch": True, **map_batches}
    parsed = dataset.map_batches(parse_batch, batch_format="pyarrow", batch_size=batch_size, **options)
    # Ray otherwise hands blocks over as they finish.
    parsed.context.execution_options.preserve_order = True
    return parsed
