from typing import Any, TypedDict, final

import numpy as np
from numpy.typing import NDArray

from .._core import Parser, View

_Packed = tuple[Any, ...]
#: The ids of a phrase's words, and that of its root.
_Words = tuple[list[int], int]

class _Triple(TypedDict):
    subject: _Words
    predicate: _Words
    object: _Words | None
    negated: bool
    passive: bool
    qualifier: int | None

@final
class Pattern:
    def __new__(cls, request: str) -> Pattern: ...
    @property
    def nodes(self) -> list[str]: ...
    def matches(self, sentence: _Packed) -> tuple[list[list[int]], str | None]: ...
    def match_view(self) -> View: ...
    def concordance_view(self) -> View: ...
    def key_view(self, keys: list[str]) -> View: ...

def enhanced_deps(sentence: _Packed) -> list[str | None]: ...
def triples(sentence: _Packed) -> tuple[list[_Triple], str | None]: ...
def triple_view() -> View: ...
def annotate_docs(
    parser: Parser, texts: list[str], tables: list[NDArray[np.int64]], threads: int
) -> tuple[NDArray[np.int64], list[list[str]]]: ...
