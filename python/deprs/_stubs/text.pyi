from collections.abc import Iterable
from typing import Any, final

@final
class TextStages:
    def __new__(cls, given: Iterable[tuple[Any, ...]], start: TextStages | None, seed: int) -> TextStages: ...
