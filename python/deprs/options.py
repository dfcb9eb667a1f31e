"""The options of one call to the parser, and the warnings that it gives once."""

from __future__ import annotations

import sys
import warnings
from dataclasses import dataclass, field

from . import _core
from .errors import ArgumentError, DataWarning
from .files import one_of

MAX_THREADS = 1024
_BASE_ADDRESS_SPACE, _THREAD_ADDRESS_SPACE = 512 << 20, 160 << 20

_WARNINGS = (
    f"a sentence of more than {_core.MAX_WORDS} words was approximated: it was parsed in pieces of up to "
    "64 words, whose roots were attached to the first piece's root",
    "most given tags in a sentence are foreign to the model, so it parsed with its own; "
    "--retag replaces them",
    "the input's DEPS column was kept beside the new trees, and may not match them; --retag drops it",
)


def checked_threads(threads: int) -> int:
    if not isinstance(threads, int) or not 1 <= threads <= MAX_THREADS:
        raise ArgumentError(f"threads must be between 1 and {MAX_THREADS}, not {threads!r}")
    return threads


def fitting_threads(threads: int) -> int:
    """`threads`, or as many as fit under `ulimit -v`: each reserves a stack and a heap of its own."""
    if checked_threads(threads) == 1 or sys.platform == "win32":
        return threads
    import resource

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    fitting = (limit - _BASE_ADDRESS_SPACE) // _THREAD_ADDRESS_SPACE
    return threads if limit == resource.RLIM_INFINITY else max(1, min(threads, fitting))


def skips_errors(on_error: str) -> bool:
    return one_of(on_error, ("fail", "skip"), "on_error") == "skip"


@dataclass
class Call:
    """What to do, as the core reads it, and how much has been done."""

    threads: int
    tags_only: bool = False
    retag: bool = False
    exact: bool = False
    confidence: bool = False
    skip_errors: bool = False
    #: Asks for each word of a table as JSON, with this key for its id.
    json_id: str | None = None
    sentences: int = 0
    words: int = 0
    warned: set[str] = field(default_factory=set)

    def count(self, counts: tuple[int, ...]) -> None:
        """Take the core's counts: sentences, words, and then one per kind of warning."""
        self.sentences += counts[0]
        self.words += counts[1]
        for message, cases in zip(_WARNINGS, counts[2:], strict=True):
            if cases:
                self.warn(message)

    def warn(self, message: str) -> None:
        if message not in self.warned:
            self.warned.add(message)
            warnings.warn(message, DataWarning, stacklevel=5)
