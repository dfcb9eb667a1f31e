"""What `deprs find`, `triples` and `enhance` share."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Annotated, Any

import typer

from ..convert import Summary
from ..files import open_output
from ..parser import load
from . import common

Reparse = Annotated[
    bool, typer.Option("--reparse", help="Parse treebanks afresh, instead of using their trees.")
]


def stream_options(
    *,
    model: str | None,
    threads: int | None,
    column: list[str] | None,
    keep: list[str] | None,
    no_header: bool,
    **others: Any,
) -> dict[str, Any]:
    """A command's options as the keywords of `deprs.answers`."""
    count = common.thread_count(threads)
    return {
        "load": partial(load, model, threads=count),
        "threads": count,
        "column": common.one_column(column),
        "keep": keep or None,
        "header": not no_header,
        "on_skip": common.report_skip,
        **others,
    }


def write_files(run: Callable[..., Summary], output: str | None, noun: str | None) -> None:
    """Call `run` with a progress bar, and say how many of `noun` it wrote to a file."""
    # A bar would garble results on the same terminal.
    with common.progress_bar("Reading", wanted=output is not None or not sys.stdout.isatty()) as on_progress:
        done = run(on_progress=on_progress)
    if done.failures or done.resumed_files:
        common.say_summary(done)
    if noun and output not in (None, "-"):
        common.say(f"{done.written} {noun} in {done.words} words")


@contextmanager
def lines_to(output: str | None) -> Iterator[Callable[[str], object]]:
    """A function that writes a line as UTF-8, whatever the locale."""
    with open_output(output) as target:
        yield lambda line: target.write(f"{line}\n".encode("utf-8", "backslashreplace"))


def is_terminal(output: str | None) -> bool:
    return output in (None, "-") and sys.stdout.isatty()
