"""Training the segmenter and the lemmatiser."""

from __future__ import annotations

from collections.abc import Iterable

from .. import _core
from ..files import PathLike, encoding_label
from ..sentence import Sentence
from .text_sources import count_words, read_lexicon


def learn_text_stages(
    sentences: list[Sentence],
    *,
    start: _core.TextStages | None,
    seed: int,
    text: Iterable[PathLike] = (),
    lexicon: PathLike | None = None,
    encoding: str = "utf-8",
) -> _core.TextStages:
    """Learn from a treebank, going on from `start`. `text` is files or folders of raw text, and
    `lexicon` a file in UniMorph's columns."""
    label = encoding_label(encoding)
    entries = None if lexicon is None else read_lexicon(lexicon, label)
    packed = (sentence._pack() for sentence in sentences)
    return _core.TextStages(packed, count_words(text, label), entries, start, seed)
