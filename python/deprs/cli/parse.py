"""`deprs parse` and `deprs tag`."""

import sys
from collections.abc import Callable
from typing import Annotated, Literal

import typer

from ..convert import parse_files
from ..files import TABLE_FORMATS, format_of
from ..parser import OnError, load
from .common import Encoding, Model, Output, Threads, progress_bar, say, thread_count

InputFormat = Literal["conllu", "malt", "mst", "text", "lines", "tokens", "jsonl", "csv", "tsv", "parquet"]


def _command(tags_only: bool, summary: str) -> Callable[..., None]:
    def command(
        files: Annotated[
            list[str] | None,
            typer.Argument(metavar="FILE", help="Files or folders. [default: standard input]"),
        ] = None,
        model: Model = None,
        output: Output = None,
        threads: Threads = None,
        format: Annotated[
            InputFormat | None,
            typer.Option("--from", help="The input's format. [default: by extension, else conllu]"),
        ] = None,
        to: Annotated[
            Literal["conllu", "jsonl", "parquet"] | None,
            typer.Option(
                help="The output's format. [default: by extension, else jsonl for tables or conllu]"
            ),
        ] = None,
        column: Annotated[
            str | None,
            typer.Option(metavar="NAME", help="A table's column of texts or token lists. [default: text]"),
        ] = None,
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
            bool, typer.Option("--exact", hidden=tags_only, help="Do not prune a second-order model's arcs.")
        ] = False,
        confidence: Annotated[
            bool,
            typer.Option(
                "--confidence", hidden=tags_only, help="Add each head's probability, as HeadProb in MISC."
            ),
        ] = False,
        encoding: Encoding = "utf-8",
        on_error: Annotated[
            OnError, typer.Option(help="With skip, a bad record keeps its place unparsed, and is reported.")
        ] = "fail",
    ) -> None:
        inputs = files or ["-"]
        parser = load(model, threads=thread_count(threads))
        # A bar would garble results on the same terminal.
        with progress_bar("Parsing", wanted=output is not None or not sys.stdout.isatty()) as on_progress:
            done = parse_files(
                parser,
                inputs,
                output,
                format=format,
                to=to,
                column=column,
                explode=explode,
                tags_only=tags_only,
                retag=retag,
                exact=exact,
                confidence=confidence and not tags_only,
                encoding=encoding,
                on_error=on_error,
                on_skip=lambda error: say(f"skipped: {error}"),
                on_progress=on_progress,
            )
        has_table = column or any(
            name in TABLE_FORMATS for name in (format, to, *map(format_of, [*inputs, output or "-"]))
        )
        if has_table or on_progress or on_error == "skip":
            say(f"{done.rows} rows, {done.words} words, {done.failures} failures")

    command.__doc__ = summary
    return command


parse = _command(
    False,
    "Parse treebanks, text or tables.\n\n"
    "HEAD and DEPREL are replaced, and other columns filled where they are empty.",
)
tag = _command(True, "Fill in tags, lemmas and features.\n\nHEAD and DEPREL stay as they are.")
