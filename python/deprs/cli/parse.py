"""`deprs parse` and `deprs tag`."""

import sys
from collections.abc import Callable
from typing import Annotated, Literal

import typer

from ..convert import parse_files
from ..files import TABLE_FORMATS, format_of
from ..parser import load
from . import common


def _command(tags_only: bool, summary: str) -> Callable[..., None]:
    def command(
        files: common.Files = None,
        model: common.Model = None,
        output: common.StreamOutput = None,
        threads: common.Threads = None,
        format: common.InputFormat = None,
        to: Annotated[
            Literal["conllu", "jsonl", "parquet"] | None,
            typer.Option(
                help="The output's format. [default: by extension, else jsonl for tables or conllu]"
            ),
        ] = None,
        column: common.Column = None,
        keep: common.Keep = None,
        explode: Annotated[
            bool, typer.Option("--explode", help="Write a table with a row per word.")
        ] = False,
        retag: Annotated[
            bool,
            typer.Option(
                "--retag", help="Predict given columns afresh; parse also drops DEPS and empty nodes."
            ),
        ] = False,
        exact: Annotated[
            bool, typer.Option("--exact", hidden=tags_only, help="Score every arc, also the unlikely ones.")
        ] = False,
        confidence: Annotated[
            bool,
            typer.Option(
                "--confidence", hidden=tags_only, help="Add each head's probability, as HeadProb in MISC."
            ),
        ] = False,
        enhanced: Annotated[
            bool, typer.Option("--enhanced", hidden=tags_only, help="Add enhanced dependencies, as DEPS.")
        ] = False,
        offsets: Annotated[
            bool,
            typer.Option("--offsets", help="Record where words stand in raw text, as TokenRange in MISC."),
        ] = False,
        markup: common.Markup = None,
        newline: common.Newline = "space",
        abbreviations: common.Abbreviations = None,
        blank_lines: Annotated[
            Literal["keep", "drop"] | None,
            typer.Option(help="With --from lines: keep them as empty rows. [default: drop, with a warning]"),
        ] = None,
        quoting: common.Quoting = "auto",
        no_header: common.NoHeader = False,
        file_column: common.FileColumn = None,
        encoding: common.Encoding = "utf-8",
        on_error: common.OnErrorOption = "fail",
        resume: common.Resume = False,
        part_words: Annotated[
            int | None,
            typer.Option(
                min=1, metavar="N", help="In a folder, the words in an input's first part. [default: 1000000]"
            ),
        ] = None,
    ) -> None:
        inputs = files or ["-"]
        parser = load(model, threads=common.thread_count(threads))
        # A bar would garble results on the same terminal.
        with common.progress_bar(
            "Parsing", wanted=output is not None or not sys.stdout.isatty()
        ) as on_progress:
            done = parse_files(
                parser,
                inputs,
                output,
                format=format,
                to=to,
                column=common.one_column(column),
                keep=keep or None,
                explode=explode,
                tags_only=tags_only,
                retag=retag,
                exact=exact,
                confidence=confidence and not tags_only,
                enhanced=enhanced and not tags_only,
                offsets=offsets,
                markup=markup,
                newline=newline,
                abbreviations=abbreviations,
                blank_lines=blank_lines,
                quoting=quoting,
                header=not no_header,
                file_column=file_column,
                resume=resume,
                part_words=part_words,
                encoding=encoding,
                on_error=on_error,
                on_skip=common.report_skip,
                on_progress=on_progress,
            )
        has_table = column or any(
            name in TABLE_FORMATS for name in (format, to, *map(format_of, [*inputs, output or "-"]))
        )
        if has_table or on_progress or resume or on_error == "skip":
            common.say_summary(done)

    command.__doc__ = summary
    return command


parse = _command(
    False,
    "Parse treebanks, text or tables.\n\n"
    "HEAD and DEPREL are replaced, and other columns filled where they are empty.",
)
tag = _command(True, "Fill in tags, lemmas and features.\n\nHEAD and DEPREL stay as they are.")
