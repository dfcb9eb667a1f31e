"""What a run tells its caller: warnings and skipped records along the way, and a summary at its end."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from . import registry
from .errors import DataWarning, Error, warn
from .views import View

#: The fields of a `Summary`, as the core gives them.
Stats = dict[str, Any]


class LanguageWarning(DataWarning):
    """Some rows were left unparsed, since no model or rule covers their language."""


@dataclass
class Summary:
    """What a run did. Rows are a table's, and otherwise sentences."""

    rows: int = 0
    words: int = 0
    #: Rows and whole files that were skipped.
    failures: int = 0
    #: The output's rows, or its sentences if it is CoNLL-U.
    written: int = field(default=0, compare=False)
    failed_files: list[str] = field(default_factory=list)
    #: Inputs that an earlier run had finished. Their rows and words are counted too.
    resumed_files: int = 0
    #: By language, the rows that no model or rule covers.
    unparsed: dict[str, int] = field(default_factory=dict)
    #: The rows that told nothing of their language, and were parsed in the usual one.
    guessed: int = field(default=0, compare=False)
    #: The cells of CSV or TSV that got an apostrophe, so that no spreadsheet runs them.
    guarded: int = field(default=0, compare=False)


@dataclass
class Observer:
    """Listens to the core during one call. It gives each warning once."""

    on_skip: Callable[[Error], None] | None = None
    on_progress: Callable[[float], None] | None = None
    _warned: set[str] = field(default_factory=set)

    def warn(self, message: str, category: type[DataWarning] = DataWarning) -> None:
        if message not in self._warned:
            self._warned.add(message)
            warn(message, category)

    def skip(self, error: Error) -> None:
        if self.on_skip:
            self.on_skip(error)

    def warn_of_unparsed(self, languages: Iterable[str], view: View | None = None) -> None:
        for code in languages:
            self.warn(
                f"text in the language {code!r} was left unparsed: {ways_out([code], view)}", LanguageWarning
            )


def ways_out(codes: Iterable[str], view: View | None) -> str:
    """What a user can do about the languages that a run has left unparsed."""
    codes = list(codes)
    without_rules = [code for code in codes if code != "und" and view and view.lacks_rules_for(code)]
    covered = [
        code for code in codes if code not in without_rules and code in registry.multilingual_languages()
    ]
    others = [code for code in codes if code not in (*without_rules, *covered, "und")]
    ways = [view.refusal(without_rules)] if view and without_rules else []
    ways += [f"-m multilingual parses {', '.join(covered)}"] if covered else []
    ways += [f"no bundled model has {', '.join(others)}, but `deprs train` makes one"] if others else []
    ways += ["und is an unknown language, or one typed in another script than its own"] * ("und" in codes)
    return "; ".join([*ways, "--language names the language of all rows"])
