"""What the subcommands share: options, messages, progress and printing."""

from __future__ import annotations

import functools
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Literal, ParamSpec

import typer

from .. import _core
from ..errors import ArgumentError, DataWarning, Error, printable
from ..files import open_output
from ..jobs.inputs import listed
from ..jobs.run import Summary
from ..options import MAX_THREADS, OnError

Arguments = ParamSpec("Arguments")

Model = Annotated[
    str | None,
    typer.Option(
        "--model",
        "-m",
        metavar="MODEL",
        help="default, fast or large (English), a model file, or hf://OWNER/REPO/FILE. [default: default]",
    ),
]
Output = Annotated[
    str | None,
    typer.Option(
        "--output", "-o", metavar="OUT", help="Written whole or not at all. [default: standard output]"
    ),
]
Threads = Annotated[
    int | None,
    typer.Option(
        min=1, max=MAX_THREADS, metavar="N", help="The most threads to use. [default: the CPUs available]"
    ),
]
Encoding = Annotated[
    str,
    typer.Option(
        metavar="NAME", help="The input's encoding, such as latin1. A byte-order mark overrides it."
    ),
]
TreebankFormat = Annotated[
    Literal["conllu", "malt", "mst"] | None,
    typer.Option("--from", help="The input's format. [default: by extension, else conllu]"),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]

# The options of the commands that stream files of any format.
Files = Annotated[
    list[str] | None, typer.Argument(metavar="FILE", help="Files or folders. [default: standard input]")
]
StreamOutput = Annotated[
    str | None,
    typer.Option(
        "--output",
        "-o",
        metavar="OUT",
        help="A file, written whole or not at all, or FOLDER/ for an output per input. "
        "[default: standard output]",
    ),
]
InputFormat = Annotated[
    Literal["conllu", "malt", "mst", "text", "lines", "tokens", "jsonl", "csv", "tsv", "parquet"] | None,
    typer.Option("--from", help="The input's format. [default: by extension, else conllu]"),
]
Column = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="NAME",
        help="A table's column of texts or token lists; a.b for a nested one. [default: text]",
    ),
]
Keep = Annotated[
    list[str] | None,
    typer.Option(
        "--keep", metavar="COLUMN", help="An input column to carry; may be repeated. [default: all]"
    ),
]
Quoting = Annotated[
    Literal["auto", "csv", "none"],
    typer.Option("--quoting", help="Whether CSV or TSV quotes its cells. With auto, a TSV file shows it."),
]
NoHeader = Annotated[
    bool, typer.Option("--no-header", help="CSV or TSV has no header: its columns are column_1, column_2...")
]
Markup = Annotated[
    Literal["html", "markdown", "none"] | None,
    typer.Option("--markup", help="Strip this from raw text. [default: by the extension of a named file]"),
]
Newline = Annotated[
    Literal["space", "sentence"],
    typer.Option("--newline", help="What a single line break in raw text means."),
]
Abbreviations = Annotated[
    str | None,
    typer.Option(
        "--abbreviations", metavar="FILE", help="Words, one a line, whose full stop ends no sentence."
    ),
]
FileColumn = Annotated[
    str | None, typer.Option("--file-column", metavar="NAME", help="Add a column with each input's name.")
]
Resume = Annotated[
    bool, typer.Option("--resume", help="Go on with the run that was writing to the output folder.")
]
OnErrorOption = Annotated[
    OnError,
    typer.Option(
        "--on-error", help="With skip, a bad record keeps its place unparsed, and a bad file fails alone."
    ),
]


def one_column(given: list[str] | None) -> str | None:
    if given and len(given) > 1:
        raise ArgumentError("--column can be given only once: parse one column, and then the output's other")
    return given[0] if given else None


def report_skip(error: Error) -> None:
    say(f"skipped: {error}")


def say_summary(done: Summary) -> None:
    notes = [f"{done.rows} rows, {done.words} words, {done.failures} failures"]
    if done.failed_files:
        notes.append(f"failed files: {listed(done.failed_files)}")
    if done.resumed_files:
        notes.append(f"files finished before: {done.resumed_files}")
    say("; ".join(notes))


def thread_count(given: int | None) -> int:
    """`--threads`, or the CPUs that this process may use, by its affinity and its container's quota."""
    return given or min(_core.available_threads(), MAX_THREADS)


def say(message: str) -> None:
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr, flush=True)


def emit(text: str, output: str | None = None) -> None:
    """Write a result as UTF-8, whatever the locale."""
    with open_output(output) as target:
        target.write(f"{text}\n".encode("utf-8", "backslashreplace"))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns: text to the left, and numbers to the right."""
    body = list(rows)
    cells = [
        list(header),
        *(
            [f"{cell:.2f}" if isinstance(cell, float) else printable(str(cell)) for cell in row]
            for row in body
        ),
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    aligns = ["<" if isinstance(cell, str) else ">" for cell in (body[0] if body else header)]
    return "\n".join(
        "  ".join(
            f"{cell:{align}{width}}" for cell, align, width in zip(row, aligns, widths, strict=True)
        ).rstrip()
        for row in cells
    )


@contextmanager
def progress_bar(description: str, *, wanted: bool = True) -> Iterator[Callable[[float], None] | None]:
    """A function that takes the share done; None unless standard error is a terminal."""
    if not (wanted and sys.stderr.isatty()):
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task(description, total=None)
        yield lambda share: progress.update(task, total=1.0, completed=share)


def reporting(command: Callable[Arguments, None]) -> Callable[Arguments, None]:
    """Make warnings and failures one line each on standard error."""

    @functools.wraps(command)
    def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> None:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("always", DataWarning)
                warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
                return command(*args, **kwargs)
        except Error as error:
            status = 1
            say(f"error: {error}")
        except MemoryError:
            status = 1
            say("error: out of memory")
        except KeyboardInterrupt:
            status = 130
            say("interrupted")
        except BrokenPipeError:
            status = 141
        _drop_unwritable_output()
        raise typer.Exit(status)

    return run


def _drop_unwritable_output() -> None:
    """Python would otherwise try it again at exit, and print the failure."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
