from collections.abc import Iterable
from typing import Any, final

@final
class Lexicon:
    def __new__(cls, text: str) -> Lexicon: ...

@final
class TextCounts:
    def __new__(cls) -> TextCounts: ...
    def add(self, lines: str) -> None: ...
    @property
    def total(self) -> int: ...

@final
class TextStages:
    def __new__(
        cls,
        given: Iterable[tuple[Any, ...]],
        counts: TextCounts,
        lexicon: Lexicon | None,
        start: TextStages | None,
        seed: int,
    ) -> TextStages: ...
