"""What the loop needs of any architecture's trainer, and the core's own."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from .. import _core


class Trainer(Protocol):
    def census(self) -> str:
        """Facts about the treebank, as JSON. `step` takes numbers below its `sentences`."""

    def step(self, gold: list[int], silver: list[int], learning_rate: float) -> float:
        """Learn from these sentences, and return their loss."""

    def model(self) -> _core.Model:
        """The model as it stands, without a segmenter or lemmatiser."""

    def checkpoint(self, progress: str, best: bytes) -> bytes: ...

    def restore(self, checkpoint: _core.Checkpoint) -> None: ...


@dataclass(frozen=True)
class Sources:
    """What `_core.Trainer` learns from."""

    gold: _core.Gold
    #: Which of those sentences are in which language, as JSON.
    corpora: str
    silver: _core.Silver | None
    vectors: tuple[list[str], NDArray[np.float32]] | None
    start: _core.Model | None


def census_of(source: Trainer | _core.Silver) -> dict[str, int]:
    census: dict[str, int] = json.loads(source.census())
    return census
