"""Parsing files into a file or a folder: what `deprs parse` and `deprs tag` do."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any, Literal

from . import _core
from .compressed import compression_of
from .errors import ArgumentError, Error
from .files import (
    OUTPUT_FORMATS,
    TABLE_FORMATS,
    TREEBANK_FORMATS,
    PathLike,
    Target,
    extension_of,
    format_of,
    one_of,
    open_output,
)
from .jobs.feed import Stream
from .jobs.inputs import Input, find_inputs
from .jobs.outputs import CallbackWriter, Output, SingleOutput, TextWriter, Writer
from .jobs.run import Run
from .jobs.run import Summary as Summary
from .options import Abbreviations, Call, Markup, Newline, OnError, ViewMaker
from .parser import Parser

#: Endings that name a format which is never written.
_OTHER_EXTENSIONS = frozenset(
    "7z arrow avro br csv db docx feather htm html json lz4 ods orc pdf pkl rar snappy sqlite tar tgz tsv "  # noqa: SIM905
    "xls xlsx xml yaml zip".split()
)


def parse_files(
    parser: Parser,
    inputs: PathLike | Iterable[PathLike],
    output: PathLike | None = None,
    *,
    format: str | None = None,
    to: str | None = None,
    column: str | None = None,
    keep: Iterable[str] | None = None,
    explode: bool = False,
    tags_only: bool = False,
    retag: bool = False,
    exact: bool = False,
    confidence: bool = False,
    enhanced: bool = False,
    offsets: bool = False,
    markup: Markup = None,
    newline: Newline = "space",
    abbreviations: Abbreviations = None,
    blank_lines: Literal["keep", "drop"] | None = None,
    quoting: Literal["auto", "csv", "none"] = "auto",
    header: bool = True,
    file_column: str | None = None,
    encoding: str = "utf-8",
    resume: bool = False,
    part_words: int | None = None,
    on_error: OnError = "fail",
    on_skip: Callable[[Error], None] | None = None,
    on_progress: Callable[[float], None] | None = None,
) -> Summary:
    """Stream files or folders through `parser`, with the options of `deprs parse`.

    `-` is standard input, and no `output` is standard output. An output file is written whole or not at
    all. An `output` that ends in a slash, or is a folder, gets a file for each input, and `resume` goes on
    with the run that was writing there. `format` and `to` default from the extensions. A table's `column`
    holds the text, `keep` names the columns to carry, and `explode` gives a row per word. `on_skip` gets the
    error of each record or file that `on_error="skip"` passes over; `on_progress` the share done.
    """
    return view_files(
        None,
        inputs,
        output,
        load=lambda: parser,
        threads=parser.threads,
        reparse=True,
        format=format,
        to=to,
        column=column,
        keep=keep,
        explode=explode,
        tags_only=tags_only,
        retag=retag,
        exact=exact,
        confidence=confidence,
        enhanced=enhanced,
        offsets=offsets,
        markup=markup,
        newline=newline,
        abbreviations=abbreviations,
        blank_lines=blank_lines,
        quoting=quoting,
        header=header,
        file_column=file_column,
        encoding=encoding,
        resume=resume,
        part_words=part_words,
        on_error=on_error,
        on_skip=on_skip,
        on_progress=on_progress,
    )


def view_files(
    view: ViewMaker | None,
    inputs: PathLike | Iterable[PathLike],
    output: PathLike | Callable[[bytes], object] | None = None,
    *,
    load: Callable[[], Parser],
    threads: int = 1,
    reparse: bool = False,
    format: str | None = None,
    to: str | None = None,
    column: str | None = None,
    resume: bool = False,
    part_words: int | None = None,
    on_skip: Callable[[Error], None] | None = None,
    on_progress: Callable[[float], None] | None = None,
    **options: Any,
) -> Summary:
    """As `parse_files`, with the rows of `view` in place of words.

    Unless `reparse`, treebanks keep their trees, and `load` is called only if another input needs a model.
    An `output` that is a function gets whole lines of JSON, or whole sentences of CoNLL-U, in order.
    """
    path = None if callable(output) or output == "-" else output
    is_folder = path is not None and (os.fspath(path).endswith(("/", os.sep)) or Path(path).is_dir())
    if resume and path is not None and not Path(path).exists() and not extension_of(path):
        is_folder = True
    if resume and not is_folder:
        raise ArgumentError("--resume needs a folder as the output: give -o FOLDER/")
    call = Call.of(threads, view=view, keeps_trees=not reparse, column=column or "text", **options)
    paths = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    files = find_inputs(paths, format=format, markup=options.get("markup"), output=path, warn=call.warn)
    formats = {input.format for input in files}
    to = _output_format(to, path, is_folder, formats, call)
    _refuse_misplaced_options(call, formats, to, has_column=column is not None)
    if is_folder and call.keep:
        in_layout = _partitions_in_layout(files)
        call.keep = [name for name in call.keep if name not in in_layout]
    parser = load() if reparse or not formats <= set(TREEBANK_FORMATS) else None

    stream = Stream(parser._engine if parser else None, call, "jsonl" if to == "jsonl" else "conllu")
    # What the output would lack must not have its only copy replaced.
    may_lose_input = call.skip_errors and not _replaces_input(path, files)
    is_live = to != "parquet" and any(input.status is None for input in files)
    make_writer: Callable[[Target], Writer] = partial(
        TextWriter, flushes=is_live and not compression_of(path or "")
    )
    settings = _settings(call, parser, format)
    faults: dict[Input, Error] = {}
    with ExitStack() as stack:
        if to == "parquet":
            from .jobs.survey import survey
            from .tables.parquet_writer import Layout, ParquetWriter

            found = survey(files, call, stack, is_layout_kept=is_folder, may_lose_input=may_lose_input)
            stream.target, stream.shape, faults = "columns", found.shape, found.faults
            make_writer = partial(ParquetWriter, Layout(found.schema, found.shape, call))
            settings["columns"] = [(field.name, str(field.type)) for field in found.schema]
        sink: Output
        writer = None
        if path is not None and is_folder:
            from .jobs.folder import FolderOutput

            ending = f".{to}{compression_of(Path(path))}"
            sink = FolderOutput(
                Path(path),
                files,
                ending=ending,
                make_writer=make_writer,
                settings=settings,
                resume=resume,
                part_words=part_words,
                stack=stack,
            )
        else:
            writer = (
                CallbackWriter(output)
                if callable(output)
                else make_writer(stack.enter_context(open_output(path)))
            )
            stack.callback(writer.abandon)
            sink = SingleOutput(writer)
        summary = Run(stream, sink, is_folder, may_lose_input, is_live, on_skip, on_progress, faults).read(
            files
        )
        if writer:
            writer.close()
    return summary


def _output_format(
    to: str | None, path: PathLike | None, is_folder: bool, formats: set[str], call: Call
) -> str:
    named = format_of(path) if path else None
    if to is None and named in ("csv", "tsv"):
        raise ArgumentError(
            f"cannot write {named}: name the output .jsonl, .parquet or .conllu, or give --to"
        )
    usual = "jsonl" if formats & set(TABLE_FORMATS) else "conllu"
    if is_folder and formats == {"parquet"}:
        usual = "parquet"
    to = one_of(to or (named if named in OUTPUT_FORMATS else None) or usual, OUTPUT_FORMATS, "--to")
    if path and to == "parquet" and compression_of(Path(path)):
        call.warn(
            f"{path} is Parquet inside a compressed file, which few programs read; Parquet compresses itself"
        )
    elif (
        path
        and not is_folder
        and (extension_of(path) in _OTHER_EXTENSIONS or named not in (None, "text", to))
    ):
        call.warn(f"{path} is written as {to}, which its ending does not name; --to chooses the format")
    return to


def _refuse_misplaced_options(call: Call, formats: set[str], to: str, *, has_column: bool) -> None:
    tables = formats & set(TABLE_FORMATS)
    if tables and tables != formats:
        raise ArgumentError("tables cannot be parsed in one run with treebanks or plain text")
    for_tables = f"tables: name the input's format with --from {'|'.join(TABLE_FORMATS)}"
    for_rows, for_text = "JSONL and Parquet output", "raw text: name the input's format with --from text"
    has_text, has_cells = bool(tables or formats & {"text", "lines"}), bool(formats & {"csv", "tsv"})
    for is_misplaced, option, place in [
        (has_column and not tables, "--column", for_tables),
        (call.explode and to == "conllu", "--explode", for_rows),
        (call.keep and to == "conllu", "--keep", for_rows),
        (call.keep and not tables and call.keep != ["text"], "--keep", for_tables),
        (call.file_column and to == "conllu", "--file-column", for_rows),
        (call.blank_lines == "keep" and to == "conllu", "--blank-lines keep", for_rows),
        (call.blank_lines and not formats & {"lines", "tokens"}, "--blank-lines", "--from lines and tokens"),
        (call.markup and not has_text, "--markup", for_text),
        (call.newline != "space" and not has_text, "--newline", for_text),
        (call.abbreviations and not has_text, "--abbreviations", for_text),
        (call.quoting != "auto" and not has_cells, "--quoting", "CSV and TSV"),
        (not call.header and not has_cells, "--no-header", "CSV and TSV"),
    ]:
        if is_misplaced:
            raise ArgumentError(f"{option} is for {place}")
    if (
        call.file_column
        and [name for name, _ in _core.added_columns(call)["children"]].count(call.file_column) > 1
    ):
        raise ArgumentError(
            f"--file-column needs another name, since the output has a column {call.file_column!r}"
        )


def _partitions_in_layout(files: Sequence[Input]) -> set[str]:
    """The columns that an output folder keeps as the names of its folders, and not in its files."""
    every, in_files = (
        {name for input in files for name, _ in input.partitions(is_layout_kept=is_kept)}
        for is_kept in (False, True)
    )
    return every - in_files


def _replaces_input(path: PathLike | None, files: Sequence[Input]) -> bool:
    if path is None or not Path(path).is_file():
        return False
    status = Path(path).stat()
    return any(input.status and os.path.samestat(input.status, status) for input in files)


def _settings(call: Call, parser: Parser | None, format: str | None) -> dict[str, object]:
    """All that decides what an output holds, so that a resumed run can be held to it."""
    options = {field.name: getattr(call, field.name) for field in fields(call) if field.compare}
    del options["threads"]
    options["view"] = call.view and _pickled(call.view)
    model = parser and (parser.info["checksum"], parser._tuning[1])
    return {"model": model, "version": _core.VERSION, "format": format, **options}


def _pickled(view: ViewMaker) -> bytes:
    import pickle

    return pickle.dumps(view, 4)
