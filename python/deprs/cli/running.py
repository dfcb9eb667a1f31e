"""How commands run a job on files, and the closing line that they give it."""

from __future__ import annotations

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import typer

from ..errors import ArgumentError
from ..jobs.inputs import listed
from ..jobs.job import FileJob
from ..parser import load
from ..reports import Summary, ways_out
from ..sources import standard_input
from ..views import View
from .messages import is_terminal, progress_bar, say
from .options import thread_count

_MOST_NAMED_LANGUAGES = 4
_MOST_UNPARSED_SHARE = 0.9


def file_job(
    view: View | None,
    files: list[str] | None,
    output: str | None,
    model: str | None,
    threads: int | None,
    options: dict[str, Any],
) -> FileJob:
    """The job for a command's arguments. Without a `model`, none is loaded before it is needed."""
    # A pattern that matches no file can leave a command with no arguments, and nothing on standard input.
    if not files and _has_content(output) and _is_standard_input_empty():
        raise ArgumentError(
            "no input was named and standard input is empty, so the output is left as it is", output
        )
    parser = None if model is None else load(model, language=options.get("language"))
    return FileJob.of(
        view,
        files or ["-"],
        parser=parser,
        threads=thread_count(threads),
        on_skip=lambda error: say(f"skipped: {error}"),
        **options,
    )


def _has_content(path: str | None) -> bool:
    return path is not None and Path(path).is_file() and Path(path).stat().st_size > 0


def _is_standard_input_empty() -> bool:
    stream = standard_input()
    return not stream.peek(1) if hasattr(stream, "peek") else False


def write_with_progress(job: FileJob, output: str | None) -> tuple[Summary, bool]:
    """Write the job's results. Also returns whether a progress bar was shown."""
    # A bar would garble results on the same terminal.
    with progress_bar("Parsing", wanted=output is not None or not is_terminal(sys.stdout)) as on_progress:
        return replace(job, observer=replace(job.observer, on_progress=on_progress)).write(
            output
        ), on_progress is not None


def close(job: FileJob, done: Summary, *, always: bool = False) -> None:
    """Give the closing line, if it is `always` wanted or has news. A run that parsed few rows has failed."""
    notes = [f"{done.rows} rows, {done.words} words, {done.failures} failures"]
    if done.failed_files:
        notes.append(f"failed files: {listed(done.failed_files)}")
    if done.resumed_files:
        notes.append(f"files finished before: {done.resumed_files}")
    if done.guessed and (always or job.view):
        notes.append(f"rows too short to tell their language: {done.guessed}")
    if done.guarded:
        notes.append(
            f"cells marked with ' so that no spreadsheet runs them: {done.guarded} (--no-formula-guard)"
        )
    unparsed = Counter(done.unparsed)
    if unparsed:
        named = dict(unparsed.most_common(_MOST_NAMED_LANGUAGES))
        counts = [f"{rows} {code}" for code, rows in named.items()]
        if others := unparsed.total() - sum(named.values()):
            counts.append(f"{others} in other languages")
        notes.append(f"left unparsed: {', '.join(counts)} ({ways_out(named, job.view)})")
    # A few rows of any language are taken for another, and must not pass for a result.
    is_hardly_any = done.rows > unparsed.total() > _MOST_UNPARSED_SHARE * done.rows
    without_rules = sum(
        rows for code, rows in unparsed.items() if job.view and job.view.lacks_rules_for(code)
    )
    is_hardly_any |= done.rows > without_rules > done.rows / 2
    is_failure = bool(unparsed) and (not done.words or is_hardly_any)
    if always or done.failures or len(notes) > 1:
        failure = "error: most rows were not parsed: " if done.words else "error: nothing was parsed: "
        say(failure * is_failure + "; ".join(notes))
    if is_failure:
        raise typer.Exit(1)


def write_rows(job: FileJob, output: str | None) -> None:
    """Write a view's rows, and say how many went to a file."""
    done, _ = write_with_progress(job, output)
    if job.view and output not in (None, "-"):
        say(f"{done.written} {job.view.kind} in {done.words} words")
    close(job, done)
