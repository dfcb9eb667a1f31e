"""Training the segmenter and the lemmatiser."""

from __future__ import annotations

from .. import _core
from ..sentence import Sentence


def learn_text_stages(
    sentences: list[Sentence], *, start: _core.TextStages | None, seed: int
) -> _core.TextStages:
    return _core.TextStages((sentence._pack() for sentence in sentences), start, seed)
