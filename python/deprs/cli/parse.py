"""`deprs parse`, `deprs tag` and `deprs enhance`."""

from typing import Any

from ..formats import TABLE_FORMATS, format_of
from .options import Files, Model, Output, Threads, with_options
from .running import close, file_job, write_rows, write_with_progress


@with_options(without=["tags_only", "reparse"])
def parse(
    files: Files = None, model: Model = None, output: Output = None, threads: Threads = None, **options: Any
) -> None:
    """Parse treebanks, text or tables.

    HEAD and DEPREL are replaced, and other columns filled where they are empty.
    """
    _annotate(files, model, output, threads, options)


@with_options(without=["tags_only", "reparse", "exact", "confidence", "enhanced"])
def tag(
    files: Files = None, model: Model = None, output: Output = None, threads: Threads = None, **options: Any
) -> None:
    """Fill in tags, lemmas and features.

    HEAD and DEPREL stay as they are.
    """
    _annotate(files, model, output, threads, options | {"tags_only": True})


@with_options(only=["format", "encoding", "language", "on_error", "resume"])
def enhance(files: Files = None, output: Output = None, threads: Threads = None, **options: Any) -> None:
    """Add enhanced dependencies to trees that exist.

    DEPS is rewritten from HEAD and DEPREL, and empty nodes are dropped.
    """
    write_rows(file_job(None, files, output, None, threads, options | {"enhanced": True}), output)


def _annotate(
    files: list[str] | None,
    model: str | None,
    output: str | None,
    threads: int | None,
    options: dict[str, Any],
) -> None:
    job = file_job(None, files, output, model, threads, options | {"reparse": True})
    done, had_bar = write_with_progress(job, output)
    formats = (options["format"], options["to"], *map(format_of, [*job.paths, output or "-"]))
    has_table = options["column"] or any(name in TABLE_FORMATS for name in formats)
    close(job, done, always=bool(has_table or had_bar or options["resume"] or options["on_error"] == "skip"))
