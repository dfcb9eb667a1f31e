"""What the subcommands share: options, messages, progress and printing."""

from __future__ import annotations

import functools
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Literal, ParamSpec

import typer

from ..errors import DataWarning, Error
from ..files import open_output
from ..options import MAX_THREADS

Arguments = ParamSpec("Arguments")

Model = Annotated[
    str | None,
    typer.Option("--model", "-m", metavar="MODEL", help="A model file. [default: the bundled English model]"),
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


def thread_count(given: int | None) -> int:
    """`--threads`, or the CPUs that this process may use, by its affinity and its container's quota."""
    if given:
        return given
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        cpus = min(cpus, -(-quota // period))
    return min(cpus, MAX_THREADS)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def emit(text: str, output: str | None = None) -> None:
    """Write a result as UTF-8, whatever the locale."""
    with open_output(output) as target:
        target.write(f"{text}\n".encode("utf-8", "backslashreplace"))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns: text to the left, and numbers to the right."""
    body = list(rows)
    cells = [
        list(header),
        *([f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row] for row in body),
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
