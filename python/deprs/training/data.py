"""A run's sentences: those to learn from, and those to score on."""

from __future__ import annotations

import random
import warnings
from dataclasses import dataclass
from itertools import islice

from ..errors import DataWarning, TrainingError
from ..sentence import Sentence
from .silver import Silver

_HELD_OUT_SHARE = 0.05
_MOST_HELD_OUT = 2000
#: A smaller treebank cannot spare any sentences.
_FEWEST_TO_SPLIT = 40
#: So many silver sentences stand in for a treebank, where nothing else can teach the segmenter, the
#: lemmatiser and the constraints.
_STAND_INS = 12_000
#: So few words, given to a model that exists, are corrections.
_MOST_CORRECTED_WORDS = 2000


@dataclass(frozen=True)
class Data:
    #: The treebank, or its stand-in.
    sentences: list[Sentence]
    dev: list[Sentence]
    silver: Silver | None = None
    #: The silver sentences that steps take.
    silver_range: range = range(0)
    has_gold: bool = True
    #: Whether the treebank is a few sentences that a starting model must get right.
    corrects: bool = False

    @property
    def gold_words(self) -> int:
        return sum(map(len, self.sentences)) if self.has_gold else 0

    @property
    def silver_words(self) -> int:
        return self.silver.words if self.silver else 0


def split(
    gold: list[Sentence],
    dev: list[Sentence] | None,
    silver: Silver | None,
    *,
    continues: bool,
    has_epochs: bool,
) -> Data:
    """Without `dev`, hold some of the treebank out or, if it is too small, the first silver sentences.

    No correction is held out, since it would not be learned.
    """
    if not silver:
        if not gold:
            raise TrainingError("the training data has no sentences")
        if continues and not has_epochs and sum(map(len, gold)) <= _MOST_CORRECTED_WORDS:
            if dev is None:
                _warn_of_no_dev(len(gold), stacklevel=4)
            return Data(gold, gold if dev is None else dev, corrects=True)
        return Data(*_hold_out(gold)) if dev is None else Data(gold, dev)
    first = 0
    if dev is None and len(gold) >= _FEWEST_TO_SPLIT:
        gold, dev = _hold_out(gold)
    elif dev is None:
        first = _held_out_count(silver.sentences)
        dev = list(islice(silver.first_sentences(), first or silver.sentences))
    stand_ins = [] if gold or continues else list(islice(silver.first_sentences(), first, first + _STAND_INS))
    return Data(gold or stand_ins, dev, silver, range(first, silver.sentences), has_gold=bool(gold))


def _warn_of_no_dev(sentences: int, *, stacklevel: int) -> None:
    message = f"too few sentences ({sentences}) to hold any out: dev scores are of the training data"
    warnings.warn(message, DataWarning, stacklevel=stacklevel)


def _held_out_count(sentences: int) -> int:
    if sentences < _FEWEST_TO_SPLIT:
        _warn_of_no_dev(sentences, stacklevel=6)
        return 0
    return min(round(_HELD_OUT_SHARE * sentences), _MOST_HELD_OUT)


def _hold_out(sentences: list[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    """Split into training and dev sentences, the same way for every seed."""
    chosen = set(random.Random(0).sample(range(len(sentences)), _held_out_count(len(sentences))))
    dev = [sentences[index] for index in sorted(chosen)]
    return [sentence for index, sentence in enumerate(sentences) if index not in chosen], dev or sentences
