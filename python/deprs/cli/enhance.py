"""`deprs enhance`."""

from functools import partial

from ..answers import enhance_files
from . import common
from .answering import write_files


def enhance(
    files: common.Files = None,
    output: common.StreamOutput = None,
    threads: common.Threads = None,
    format: common.TreebankFormat = None,
    encoding: common.Encoding = "utf-8",
    on_error: common.OnErrorOption = "fail",
    resume: common.Resume = False,
) -> None:
    """Add enhanced dependencies to trees that exist.

    DEPS is rewritten from HEAD and DEPREL, and empty nodes are dropped.
    """
    run = partial(
        enhance_files,
        files or ["-"],
        output,
        threads=common.thread_count(threads),
        format=format,
        encoding=encoding,
        on_error=on_error,
        on_skip=common.report_skip,
        resume=resume,
    )
    write_files(run, output, None)
