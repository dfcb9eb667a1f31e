"""Requests in the language of Grew-match."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from . import _core
from .document import Document, Sentence, Word
from .errors import ArgumentError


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

        As in Grew, a node without tests may match the anchor above the root: a Word whose id is 0. An
        optional node that has no word is left out.
        """
        if isinstance(sentence, Document):
            return [match for each in sentence for match in self.matches(each)]
        if not isinstance(sentence, Sentence):
            raise ArgumentError(f"expected a parsed Sentence or Document, found {type(sentence).__name__}")
        found = (zip(self.nodes, ids, strict=True) for ids in self._compiled.matches(sentence))
        return [{node: Word(sentence, id) for node, id in pairs if id is not None} for pairs in found]


Request = str | Pattern
#: One request, or several by name. Those of a list are named by their numbers, from 1.
Requests = Request | Mapping[str, Request] | Iterable[Request]


def named_patterns(requests: Requests) -> list[tuple[str | None, Pattern]]:
    """Each request with its name. A lone one has none."""
    if isinstance(requests, str) or not isinstance(requests, Iterable):
        return [(None, _as_pattern(requests))]
    pairs = requests.items() if isinstance(requests, Mapping) else enumerate(requests, 1)
    if not (named := [(str(name), _as_pattern(request)) for name, request in pairs]):
        raise ArgumentError("there is no request to search for")
    return list(named)


def _as_pattern(request: Request) -> Pattern:
    return request if isinstance(request, Pattern) else Pattern(request)
