"""The options of one call to the parser, and the warnings that it gives once."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

from . import _core
from .errors import ArgumentError, DataWarning
from .files import PathLike, encoding_label, one_of, open_input
from .streams import decoded

MAX_THREADS = 1024
_BASE_ADDRESS_SPACE, _THREAD_ADDRESS_SPACE = 512 << 20, 160 << 20
#: So many words are sampled before a text is called foreign.
_FEWEST_SAMPLED = 20

OnError = Literal["fail", "skip"]
Markup = Literal["html", "markdown", "none"] | None
Newline = Literal["space", "sentence"]
#: A file with one on each line, or the words themselves.
Abbreviations = PathLike | Iterable[str] | None
#: Makes the rows that stand in for words. For Spark and Ray it must pickle.
ViewMaker = Callable[[], _core.View]


class Counts(TypedDict):
    """What the core did in one job."""

    sentences: int
    words: int
    #: Words that were looked up in the model's vocabulary, and those that were found.
    sampled_words: int
    known_words: int
    warnings: list[str]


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


def abbreviation_lines(abbreviations: Abbreviations) -> list[str]:
    if not isinstance(abbreviations, str | os.PathLike):
        return list(abbreviations or ())
    with open_input(abbreviations) as source:
        return decoded(source.read, "utf-8").read().splitlines()


@dataclass
class Call:
    """What to do, as the core reads it, and how much has been done."""

    threads: int
    tags_only: bool = False
    retag: bool = False
    exact: bool = False
    confidence: bool = False
    enhanced: bool = False
    offsets: bool = False
    #: Whether treebanks pass without being parsed.
    keeps_trees: bool = False
    skip_errors: bool = False
    markup: str | None = None
    newline: str = "space"
    abbreviations: Sequence[str] = ()
    encoding: str = "utf-8"
    blank_lines: str | None = None
    column: str = "text"
    keep: list[str] | None = None
    header: bool = True
    quoting: str = "auto"
    file_column: str | None = None
    explode: bool = False
    view: ViewMaker | None = None

    words: int = field(default=0, compare=False)
    sampled_words: int = field(default=0, compare=False)
    known_words: int = field(default=0, compare=False)
    warned: set[str] = field(default_factory=set, compare=False)

    @classmethod
    def of(
        cls,
        threads: int,
        *,
        on_error: str = "fail",
        markup: str | None = None,
        abbreviations: Abbreviations = None,
        encoding: str = "utf-8",
        keep: str | Iterable[str] | None = None,
        **options: Any,
    ) -> Call:
        """A call with the options as users give them, checked."""
        call = cls(
            fitting_threads(threads),
            skip_errors=one_of(on_error, ("fail", "skip"), "on_error") == "skip",
            markup=None
            if one_of(markup or "none", ("html", "markdown", "none"), "markup") == "none"
            else markup,
            abbreviations=abbreviation_lines(abbreviations),
            encoding=encoding_label(encoding),
            keep=None if keep is None else [keep] if isinstance(keep, str) else list(keep),
            **options,
        )
        one_of(call.newline, ("space", "sentence"), "newline")
        one_of(call.quoting, ("auto", "csv", "none"), "quoting")
        one_of(call.blank_lines or "drop", ("keep", "drop"), "blank_lines")
        return call

    @property
    def is_flat(self) -> bool:
        """Whether a row of the input gives any number of rows, and not one with a list of words."""
        return self.explode or self.view is not None

    def count(self, counts: Counts) -> None:
        self.words += counts["words"]
        self.sampled_words += counts["sampled_words"]
        self.known_words += counts["known_words"]
        for message in counts["warnings"]:
            self.warn(message)
        if self.sampled_words >= _FEWEST_SAMPLED and 2 * self.known_words < self.sampled_words:
            self.warn(
                "most of the text's words are foreign to the model; is it in another language? "
                "`deprs train` makes a model from a treebank"
            )

    def warn(self, message: str) -> None:
        if message not in self.warned:
            self.warned.add(message)
            warnings.warn(message, DataWarning, stacklevel=5)
