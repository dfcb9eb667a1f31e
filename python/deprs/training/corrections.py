"""When to stop teaching a model a few sentences: every further step costs accuracy on other text."""

from __future__ import annotations

import math

from .. import _core
from .dev import DevSet

#: After so many epochs without progress, what is left is taken to be out of the model's reach.
_PATIENCE = 10


class Corrections:
    def __init__(self, sentences: DevSet, *, rate_rises: bool) -> None:
        """At a rate that does not rise, further steps do less harm, and a new label may need many."""
        self._patience = _PATIENCE if rate_rises else math.inf
        self._sentences = sentences
        #: The fewest mistakes so far, each time that it fell.
        self._records: list[int] = []
        self._idle_epochs = 0

    def is_record(self, model: _core.Model) -> bool:
        """Whether this epoch's `model` makes fewer mistakes than any before it."""
        mistakes = self._sentences.mistakes(model)
        if self._records and mistakes >= self._records[-1]:
            self._idle_epochs += 1
            return False
        self._records.append(mistakes)
        self._idle_epochs = 0
        return True

    @property
    def are_learned(self) -> bool:
        return self._records[-1:] == [0]

    @property
    def are_done(self) -> bool:
        """Patience runs only after the first progress, which takes long if all that is new is a label."""
        return self.are_learned or (len(self._records) > 1 and self._idle_epochs >= self._patience)
