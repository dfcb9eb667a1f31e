"""Parsing the text in tables that are in memory. Needs the `arrow` extra.

A table is anything that Arrow takes: its own, or one of pandas, Polars, DuckDB or Hugging Face `datasets`.
Each function takes `keep`, and the options of `Parser.parse_text`.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from .engine import Engine, default_engine
from .errors import ArgumentError, extra
from .keywords import TableKeywords, TextKeywords
from .loaded_model import LoadedModel
from .options import Options, Route
from .pattern import Requests
from .reports import Observer
from .views import View

if TYPE_CHECKING:
    from typing_extensions import Unpack


with extra("arrow"):
    import pyarrow as pa

__all__ = ["entities", "find", "opinions", "parse_table", "triples", "words_type"]

#: Parses are some fifteen times the size of their text, so an engine's batch is parsed so much at a time.
_SLICE_BYTES_PER_THREAD = 2 << 20


def words_type(**options: Unpack[TextKeywords]) -> pa.DataType:
    """A parsed column's type, a list of word structs. `confidence`, `enhanced` and `entities` add fields."""
    empty = pa.table([pa.nulls(0, pa.string())], ["text"])
    return _run(default_engine(), empty, None, Options.of(Route.TEXTS, options), Observer())["words"].type


def parse_table(
    parser: LoadedModel, table: Any, column: str = "text", **options: Unpack[TableKeywords]
) -> pa.Table:
    """An Arrow table with the parses of its `column` added as `words`, and `error` if errors are skipped.

    `column` may be a dotted path into structs, and `keep` names the columns to carry. `explode` gives a row
    per word, with the word's fields as columns. A row without words stays, as one row.
    """
    return _view_table(parser, table, None, table_options(None, column, options))


def find(
    parser: LoadedModel, table: Any, request: Requests, column: str = "text", **options: Unpack[TableKeywords]
) -> pa.Table:
    """A row for each match of `request`, or of several by name. Stored words are not parsed again."""
    view = View.of_requests(request)
    return _view_table(parser, table, view, table_options(view, column, options))


def triples(
    parser: LoadedModel, table: Any, column: str = "text", **options: Unpack[TableKeywords]
) -> pa.Table:
    """A row for each subject, predicate and object."""
    return _view_table(parser, table, View("triples"), table_options(View("triples"), column, options))


def entities(
    parser: LoadedModel, table: Any, column: str = "text", **options: Unpack[TableKeywords]
) -> pa.Table:
    """A row for each named entity."""
    return _view_table(parser, table, View("entities"), table_options(View("entities"), column, options))


def opinions(
    parser: LoadedModel, table: Any, column: str = "text", **options: Unpack[TableKeywords]
) -> pa.Table:
    """A row for each thing and what is said of it."""
    return _view_table(parser, table, View("opinions"), table_options(View("opinions"), column, options))


def table_options(view: View | None, column: str, keywords: Mapping[str, Any]) -> Options:
    return Options.of(Route.TABLES, {"reparse": view is None, **keywords, "column": column})


def parse_column(parser: LoadedModel, column: Any, options: Options) -> Any:
    """What `Parser.parse_arrow` returns."""
    options = replace(
        options, parse=replace(options.parse, reparse=True), write=replace(options.write, keep=())
    )
    table = _run(parser._engine, pa.table([_as_column(column)], ["text"]), None, options, Observer())
    return table.select(["words", "error"]) if options.read.on_error == "skip" else table["words"]


def in_slices(
    parser: LoadedModel, table: pa.Table, view: View | None, options: Options, observer: Observer
) -> Iterator[pa.Table]:
    """The results for an engine's batch, in at least one table. Memory stays flat however long it is."""
    step = max(len(table) * _SLICE_BYTES_PER_THREAD * parser.threads // max(table.nbytes, 1), 1)
    for start in range(0, max(len(table), 1), step):
        yield _run(parser._engine, table.slice(start, step), view, options, observer, start)


def _view_table(parser: LoadedModel, table: Any, view: View | None, options: Options) -> pa.Table:
    if not isinstance(parser, LoadedModel):
        raise ArgumentError(f"expected a parser from deprs.load() first, found {type(parser).__name__}")
    return _run(parser._engine, _as_table(table), view, options, Observer())


def _run(
    engine: Engine,
    table: pa.Table,
    view: View | None,
    options: Options,
    observer: Observer,
    first_row: int = 0,
) -> pa.Table:
    result, stats = engine.job(options, view).parse_table(table, first_row, observer)
    observer.warn_of_unparsed(stats["unparsed"], view)
    return pa.RecordBatchReader.from_stream(result).read_all()


def _as_table(table: Any) -> pa.Table:
    if isinstance(table, pa.Table):
        return table
    # Lazy tables give their rows in ways of their own: `datasets`, Polars, and pyarrow's data sets.
    if hasattr(type(table), "with_format") and hasattr(type(table), "__getitem__"):
        table = table.with_format("arrow")[:] if hasattr(table, "num_columns") else table
    elif hasattr(type(table), "collect_schema") and hasattr(type(table), "sink_parquet"):
        table = table.collect()
    elif hasattr(type(table), "scanner"):
        table = table.to_table()
    try:
        return pa.table(table)
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise ArgumentError(f"expected a table, found {type(table).__name__} ({error})") from error


def _as_column(column: Any) -> pa.ChunkedArray:
    if isinstance(column, str | bytes):
        raise ArgumentError("expected a column of texts; put a single text in a list")
    if isinstance(column, dict) or hasattr(type(column), "columns"):
        raise ArgumentError(
            f"expected one column, found a whole {type(column).__name__}; use deprs.tables.parse_table"
        )
    try:
        if isinstance(column, pa.ChunkedArray) or hasattr(column, "__arrow_c_stream__"):
            return column if isinstance(column, pa.ChunkedArray) else pa.chunked_array(column)
        return pa.chunked_array(
            [column if isinstance(column, pa.Array) else pa.array(column, from_pandas=True)]
        )
    except (pa.ArrowException, TypeError, UnicodeError) as error:
        raise ArgumentError(f"expected an Arrow column of texts or token lists: {error}") from error
