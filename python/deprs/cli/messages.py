"""What commands print: results, tables, progress, warnings and failures."""

from __future__ import annotations

import functools
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, ParamSpec

import typer

from ..errors import DataWarning, Error, printable
from ..reports import LanguageWarning
from ..targets import Target, open_output

Arguments = ParamSpec("Arguments")


def is_terminal(stream: Any) -> bool:
    return stream is not None and not stream.closed and bool(stream.isatty())


def say(message: str) -> None:
    """Print to standard error, if there is one. Python would otherwise put it among the results."""
    if sys.stderr is not None:
        with suppress(OSError):
            print("\n".join(map(printable, message.split("\n"))), file=sys.stderr, flush=True)


def write_line(target: Target, line: str) -> None:
    """Write UTF-8, whatever the locale."""
    target.write(f"{line}\n".encode("utf-8", "backslashreplace"))


def emit(text: str) -> None:
    with open_output(None) as target:
        write_line(target, text)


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
    if not (wanted and is_terminal(sys.stderr)):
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
                # The closing line counts these rows.
                warnings.simplefilter("ignore", LanguageWarning)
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
        if sys.stdout is not None:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
