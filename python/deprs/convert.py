"""Parsing files into a file: what `deprs parse` and `deprs tag` do."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from . import _core
from .errors import ArgumentError, Error, FileError
from .files import (
    INPUT_FORMATS,
    OUTPUT_FORMATS,
    TABLE_FORMATS,
    PathLike,
    Source,
    Target,
    display_name,
    encoding_label,
    format_of,
    one_of,
    open_input,
    open_output,
)
from .options import Call
from .parser import OnError, Parser


@dataclass
class Summary:
    """What a run did. Rows are a table's, and otherwise sentences."""

    rows: int = 0
    words: int = 0
    failures: int = 0


@dataclass
class Run:
    """One run's parser and options, and where it reports."""

    parser: Parser
    call: Call
    encoding: str
    on_skip: Callable[[Error], None] | None
    on_progress: Callable[[float], None] | None
    total_bytes: int
    #: Whether a table's row with bytes that are not text fails alone.
    skips_bad_bytes: bool
    #: Of the inputs that are finished.
    done_bytes: int = 0
    rows: int = 0
    failures: int = 0

    def report(self, path: PathLike, position: int, skipped: Iterable[Error] = ()) -> None:
        for error in skipped:
            error.file = display_name(path)
            self.failures += 1
            if self.on_skip:
                self.on_skip(error)
        if self.on_progress and self.total_bytes:
            self.on_progress(min((self.done_bytes + position) / self.total_bytes, 1.0))

    def finish(self, path: PathLike) -> None:
        self.done_bytes += _size(path)

    def input(self, source: Source, format: str) -> tuple[Callable[[int], bytes], str, str]:
        return source.read, format, self.encoding


def parse_files(
    parser: Parser,
    inputs: PathLike | Iterable[PathLike],
    output: PathLike | None = None,
    *,
    format: str | None = None,
    to: str | None = None,
    column: str | None = None,
    explode: bool = False,
    tags_only: bool = False,
    retag: bool = False,
    exact: bool = False,
    confidence: bool = False,
    encoding: str = "utf-8",
    on_error: OnError = "fail",
    on_skip: Callable[[Error], None] | None = None,
    on_progress: Callable[[float], None] | None = None,
) -> Summary:
    """Stream files or folders through `parser` into one output, which is written whole or not at all.

    `-` is standard input, and no `output` is standard output. `format` and `to` default from the
    extensions. A table's `column` holds the text, and `explode` gives a row per word. `on_skip` gets
    the error of each record that `on_error="skip"` passes over; `on_progress` the share done.
    """
    paths = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
    files = [
        (file, one_of(format or format_of(file) or "conllu", INPUT_FORMATS, "--from"))
        for path in paths
        for file in _expand(path, format, output)
    ]
    tables = {format in TABLE_FORMATS for _, format in files}
    if len(tables) > 1:
        raise ArgumentError("tables cannot be parsed in one run with treebanks or plain text")
    reads_tables = True in tables
    named = None if output is None else format_of(output)
    if to is None and named in ("csv", "tsv"):
        raise ArgumentError(
            f"cannot write {named}: name the output .jsonl, .parquet or .conllu, or give --to"
        )
    default = named if named in OUTPUT_FORMATS else None
    to = one_of(to or default or ("jsonl" if reads_tables else "conllu"), OUTPUT_FORMATS, "--to")
    if column is not None and not reads_tables:
        raise ArgumentError(
            f"--column is for tables: name the input's format with --from {'|'.join(TABLE_FORMATS)}"
        )
    if explode and to == "conllu":
        raise ArgumentError("--explode is for JSONL and Parquet output")

    call = parser._call(on_error, tags_only=tags_only, retag=retag, exact=exact, confidence=confidence)
    total_bytes = sum(_size(file) for file, _ in files)
    # The output cannot hold such bytes, so it must not replace their only copy.
    skips_bad_bytes = call.skip_errors and not any(_is_output(file, output) for file, _ in files)
    run = Run(parser, call, encoding_label(encoding), on_skip, on_progress, total_bytes, skips_bad_bytes)
    with open_output(output) as target:
        if reads_tables or to != "conllu":
            from .tables.convert import convert

            convert(run, files, target, to, column or "text", explode)
        else:
            _stream_conllu(run, files, target)
    return Summary(run.rows if reads_tables else call.sentences + run.failures, call.words, run.failures)


def _stream_conllu(run: Run, files: list[tuple[PathLike, str]], target: Target) -> None:
    writer = _core.ConlluWriter(target.write)
    for path, format in files:
        with open_input(path) as source:

            def on_chunk(skipped: list[Error], path: PathLike = path, source: Source = source) -> None:
                run.report(path, source.position(), skipped)

            run.call.count(
                run.parser._engine.stream_conllu(run.input(source, format), writer, on_chunk, run.call)
            )
        run.finish(path)


def _size(path: PathLike) -> int:
    return Path(path).stat().st_size if Path(path).is_file() else 0


def _is_output(path: PathLike, output: PathLike | None) -> bool:
    return output is not None and os.path.realpath(path) == os.path.realpath(output)


def _expand(path: PathLike, format: str | None, output: PathLike | None) -> list[PathLike]:
    """A file, or a folder's files by name, less hidden ones, markers such as _SUCCESS, and the output."""
    folder = Path(path)
    if path == "-" or not folder.is_dir():
        if path != "-" and not folder.exists():
            raise FileError("No such file or directory", os.fspath(path))
        return [path]
    visible = [
        file
        for file in sorted(folder.rglob("*"))
        if file.is_file()
        and not any(part.startswith((".", "_")) for part in file.relative_to(folder).parts)
        and not _is_output(file, output)
    ]
    files: list[PathLike] = [file for file in visible if format or format_of(file)]
    if not files:
        raise FileError("the folder holds no file of a known format; name one with --from", os.fspath(path))
    return files
