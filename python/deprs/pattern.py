"""Requests in the language of Grew-match."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any

from . import _core
from .errors import ArgumentError, DataWarning
from .sentence import Document, Sentence, Word


class Pattern:
    """A request, such as `pattern { V -[obj]-> O }`. The error for a bad one shows the place."""

    def __init__(self, request: str) -> None:
        if not isinstance(request, str):
            raise ArgumentError(f"a request is a str, not {type(request).__name__}")
        try:
            self._compiled = _core.Pattern(request)
        except UnicodeError as error:
            raise ArgumentError(f"the request is not valid Unicode: {request!a}") from error
        self.request = request
        #: The names in a match, in the order in which the request declares them.
        self.nodes = self._compiled.nodes

    def __repr__(self) -> str:
        return f"Pattern({self.request!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.request,)

    def matches(self, sentence: Sentence | Document) -> list[dict[str, Word]]:
        """Each match, as a dict from node name to Word, in the order of the words.

        As in Grew, a node without tests may match the anchor above the root: a Word whose id is 0.
        """
        if isinstance(sentence, Document):
            return [match for each in sentence for match in self.matches(each)]
        if not isinstance(sentence, Sentence):
            raise ArgumentError(f"expected a parsed Sentence or Document, found {type(sentence).__name__}")
        found, warning = self._compiled.matches(sentence._pack())
        if warning:
            warnings.warn(warning, DataWarning, stacklevel=2)
        return [{node: Word(sentence, id) for node, id in zip(self.nodes, ids, strict=True)} for ids in found]

    # Unlike the core's views and their makers, these methods pickle.

    def _match_view(self) -> _core.View:
        return self._compiled.match_view()

    def _concordance_view(self) -> _core.View:
        return self._compiled.concordance_view()

    def _key_view(self, keys: list[str]) -> _core.View:
        return self._compiled.key_view(keys)


def as_pattern(request: str | Pattern) -> Pattern:
    return request if isinstance(request, Pattern) else Pattern(request)


def match_view(request: str | Pattern) -> Callable[[], _core.View]:
    """What makes the view with a row per match. It pickles."""
    return as_pattern(request)._match_view
