"""What a run can make of each sentence in place of its words: matches, triples, entities and opinions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from . import _core, registry
from .errors import ArgumentError
from .pattern import Requests, named_patterns

Kind = Literal["matches", "concordance", "keys", "triples", "entities", "opinions"]


@dataclass(frozen=True)
class View:
    """The description of one of the core's views. Unlike those, it pickles."""

    kind: Kind
    #: Each request's name, if there are several, and its text.
    requests: tuple[tuple[str | None, str], ...] = ()
    #: What matches are counted by, such as "V.lemma".
    keys: tuple[str, ...] = ()

    @classmethod
    def of_requests(cls, requests: Requests, kind: Kind = "matches", keys: Sequence[str] = ()) -> View:
        return cls(
            kind, tuple((name, pattern.request) for name, pattern in named_patterns(requests)), tuple(keys)
        )

    @property
    def columns(self) -> tuple[str, ...]:
        """The keys that are a table's columns, and no part of a match."""
        return tuple(key for key in self.keys if "." not in key and key != "request")

    def core(self) -> _core.View:
        try:
            return self._core()
        except ArgumentError as error:
            # The requests have been read before, so the fault is a key's.
            raise ArgumentError(
                f"cannot count by that key: {error.cause.splitlines()[0].partition(': ')[2]}"
            ) from None

    def _core(self) -> _core.View:
        return _core.View(
            self.kind, list(self.requests), [key for key in self.keys if key not in self.columns]
        )

    def lacks_rules_for(self, language: str) -> bool:
        return self.kind in ("triples", "opinions") and not _core.has_word_lists(language)

    def check_languages(self, codes: Sequence[str]) -> None:
        """Refuse a run in which no language could have an answer."""
        if "und" not in codes and all(map(self.lacks_rules_for, codes)):
            raise ArgumentError(self.refusal(codes))

    def refusal(self, codes: Sequence[str]) -> str:
        covered = ", ".join(
            filter(
                _core.has_word_lists,
                sorted({*registry.small_languages(), *registry.multilingual_languages()}),
            )
        )
        return (
            f"{self.kind} cannot tell negation in {', '.join(codes)}, and would give false facts; "
            f"it has rules for {covered}"
        )
