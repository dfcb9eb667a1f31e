"""Runs in which the input or the output is a table."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from .. import _core
from ..errors import Error, InputError, naming
from ..files import TABLE_FORMATS, PathLike, Target, display_name, open_input
from ..streams import decoded
from .arrow import chunked, faults, parse_column, rows_of
from .assemble import EXPLODED_ID
from .delimited import read_delimited
from .jsonl import JsonlWriter, read_jsonl
from .parquet import ParquetWriter, read_parquet
from .rows import Rows

if TYPE_CHECKING:
    from ..convert import Run

#: Input per call to the parser: enough for each thread to take a dozen jobs.
_BYTES_PER_THREAD = 384 << 10
Write = Callable[[Rows, pa.Table], None]


def convert(
    run: Run, files: list[tuple[PathLike, str]], target: Target, to: str, column: str, explode: bool
) -> None:
    if to == "parquet":
        writer = ParquetWriter(target, run.call, explode)
        try:
            _write_all(run, files, column, writer.write)
            writer.close()
        finally:
            writer.abandon()
    elif to == "jsonl":
        run.call.json_id = EXPLODED_ID if explode else "id"
        _write_all(run, files, column, JsonlWriter(target, run.call, explode).write)
    else:
        _write_conllu(run, files, column, target)


def _write_all(run: Run, files: list[tuple[PathLike, str]], column: str, write: Write) -> None:
    for path, format in files:
        with naming(display_name(path)):
            if format in TABLE_FORMATS:
                _parse_table(run, path, format, column, write)
            else:
                _parse_sentences(run, path, format, write)
        run.finish(path)


def _batches(run: Run, path: PathLike, format: str, column: str) -> Iterator[tuple[Rows, int]]:
    """Runs of rows, each with the bytes of the file that are read after it."""
    size = _BYTES_PER_THREAD * run.call.threads
    if format == "parquet":
        yield from (
            (rows, int(share * Path(path).stat().st_size)) for rows, share in read_parquet(path, column, size)
        )
        return
    with open_input(path) as source:
        stream = decoded(source.read, run.encoding, marks_faults=run.skips_bad_bytes)
        delimiter = "\t" if format == "tsv" else ","
        batches = (
            read_jsonl(stream, column, size)
            if format == "jsonl"
            else read_delimited(stream, delimiter, column, size, run.call.warn)
        )
        yield from ((rows, source.position()) for rows in batches)


def _errors(run: Run, rows: Rows, causes: dict[int, str], rows_before: int) -> list[InputError]:
    """The errors to report of the bad rows. The first is raised, unless errors are skipped."""
    errors = [
        InputError(cause, line=rows.lines[row])
        if rows.lines
        else InputError(f"row {rows_before + row + 1}: {cause}")
        for row, cause in sorted(causes.items())
    ]
    if errors and not run.call.skip_errors:
        raise errors[0]
    return errors


def _parse_table(run: Run, path: PathLike, format: str, column: str, write: Write) -> None:
    done = 0
    for rows, position in _batches(run, path, format, column):
        parsed = parse_column(run.parser, rows.texts, run.call)
        causes = dict(faults(parsed)) | rows.faults
        errors = _errors(run, rows, causes, done)
        if rows.faults:
            parsed = parsed.set_column(1, "error", pa.array(map(causes.get, range(len(parsed))), pa.string()))
        write(rows, parsed)
        done += len(parsed)
        run.rows += len(parsed)
        run.report(path, position, errors)


def _parse_sentences(run: Run, path: PathLike, format: str, write: Write) -> None:
    """A treebank or plain text becomes a row per sentence."""
    with open_input(path) as source:

        def on_chunk(buffers: tuple[Any, ...], skipped: list[Error]) -> None:
            table, causes = rows_of([buffers], run.call, "text"), map(str, skipped)
            errors = pa.array(
                [next(causes) if is_null else None for is_null in buffers[1].tolist()], pa.string()
            )
            write(Rows(None, table.select(["text"])), pa.table({"words": table["words"], "error": errors}))
            run.report(path, source.position(), skipped)

        run.call.count(run.parser._engine.stream_columns(run.input(source, format), on_chunk, run.call))


def _write_conllu(run: Run, files: list[tuple[PathLike, str]], column: str, target: Target) -> None:
    """Each row becomes a document named by its number. CoNLL-U has no place for the other columns."""
    writer = _core.ConlluWriter(target.write)
    for path, format in files:
        first_row = run.rows
        with naming(display_name(path)):
            for rows, position in _batches(run, path, format, column):
                contents = chunked(rows.texts).to_pylist()
                if any(isinstance(content, list) for content in contents):
                    tokens = [content and [_text(token) for token in content] for content in contents]
                    results = [
                        ([s], s.error)
                        for s in run.parser._annotate(tokens, None, None, run.call, raises=False)
                    ]
                else:
                    documents = run.parser._documents(list(map(_text, contents)), run.call, raises=False)
                    results = [(document.sentences, document.error) for document in documents]
                causes = {row: error for row, (_, error) in enumerate(results) if error} | rows.faults
                errors = _errors(run, rows, causes, run.rows - first_row)
                for number, (sentences, _) in enumerate(results, run.rows + 1):
                    for first in filter(len, sentences[:1]):
                        others = [line for line in first.extra_lines if line[1] != "# newdoc"]
                        first.extra_lines = [(0, f"# newdoc id = row-{number}"), *others]
                writer.write(sentence._pack() for sentences, _ in results for sentence in sentences)
                run.rows += len(results)
                run.report(path, position, errors)
        run.finish(path)


def _text(content: Any) -> Any:
    return content.decode("utf-8", "surrogateescape") if isinstance(content, bytes) else content
