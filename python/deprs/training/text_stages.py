"""Training the segmenter and the lemmatiser."""

from __future__ import annotations

from collections.abc import Iterable

from .. import _core
from ..files import PathLike
from ..sentence import Sentence
from .text_sources import count_words, read_lexicon


def learn_text_stages(
    sentences: list[Sentence],
    *,
    start: _core.TextStages | None,
    seed: int,
    text: Iterable[PathLike] = (),
    lexicon: PathLike | None = None,
) -> _core.TextStages:
    """Learn from a treebank, going on from `start`. `text` is files or folders of raw text, and
    `lexicon` a file in UniMorph's columns."""
    entries = None if lexicon is None else read_lexicon(lexicon)
    packed = (sentence._pack() for sentence in sentences)
    return _core.TextStages(packed, count_words(text), entries, start, seed)
