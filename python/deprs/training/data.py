"""A run's sentences: those to learn from, and those to score on."""

from __future__ import annotations

import json
import random
import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from .._core import Gold
from ..document import Sentence
from ..errors import ArgumentError, DataWarning, TrainingError
from ..treebank import gather
from .corpora import Corpus, leads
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
    #: The treebanks or their stand-in, and the entities. Each has a dev set, which may be empty.
    corpora: list[Corpus]
    silver: Silver | None = None
    #: The silver sentences that steps take.
    silver_range: range = range(0)
    has_gold: bool = True
    #: Whether the treebank is a few sentences that a starting model must get right.
    corrects: bool = False

    @property
    def sentences(self) -> Gold:
        return Gold.joined([corpus.sentences for corpus in self.corpora])

    @property
    def name(self) -> str | None:
        return ", ".join(dict.fromkeys(corpus.name for corpus in self.corpora if corpus.name)) or None

    @property
    def languages(self) -> list[str]:
        return list(leads(self.corpora))

    @cached_property
    def _scored(self) -> list[tuple[Corpus, list[Sentence]]]:
        """The leading treebanks and the corpora of entities, each with views of its dev set."""
        leading = leads(self.corpora)
        scored = [*leading.values(), *(corpus for corpus in self.corpora if not corpus.has_trees)]
        return [(corpus, list(corpus.dev or ())) for corpus in scored]

    @property
    def dev(self) -> dict[str, list[Sentence]]:
        """Per language, the dev set of its leading treebank and of its entities."""
        dev: dict[str, list[Sentence]] = {}
        for corpus, sentences in self._scored:
            dev.setdefault(corpus.language, []).extend(sentences)
        return dev

    @cached_property
    def _dev_labels(self) -> dict[int, set[str]]:
        return {id(sentence): corpus.labels for corpus, sentences in self._scored for sentence in sentences}

    def labels_for(self, sentence: Sentence) -> set[str] | None:
        """The entity labels that the corpus of a dev sentence has. None if corrections judge all labels."""
        return None if self.corrects else self._dev_labels.get(id(sentence))

    @property
    def gold_words(self) -> int:
        return sum(corpus.words for corpus in self.corpora) if self.has_gold else 0

    @property
    def silver_words(self) -> int:
        return self.silver.words if self.silver else 0

    def corpora_for_core(self) -> str:
        first, corpora, leading = 0, [], leads(self.corpora)
        for corpus in self.corpora:
            end = first + len(corpus.sentences)
            # Parsing takes the vector that is named after the language.
            name = corpus.language if corpus is leading[corpus.language] else corpus.name
            corpora.append(
                {
                    "language": corpus.language,
                    "treebank": name if corpus.has_trees else None,
                    "sentences": {"start": first, "end": end},
                }
            )
            first = end
        return json.dumps(corpora)


def split(corpora: list[Corpus], silver: Silver | None, *, continues: bool, may_correct: bool) -> Data:
    """Where a language has no dev set, hold some of its treebank out or, if that is too small, the first
    silver sentences. No correction is held out, since it would not be learned.
    """
    first, *others = corpora
    if not silver:
        words = sum(corpus.words for corpus in corpora)
        if not words:
            raise TrainingError("the training data has no sentences")
        if continues and may_correct and not others and words <= _MOST_CORRECTED_WORDS:
            if first.dev is None:
                _warn_of_no_dev(len(first.sentences), stacklevel=4)
                first = replace(first, dev=first.sentences)
            return Data([first], corrects=True)
        leading = leads(corpora)
        return Data(
            [_with_dev(corpus) if corpus is leading[corpus.language] else corpus for corpus in corpora]
        )
    if len(leads(corpora)) > 1:
        raise ArgumentError("silver data teaches a model of one language")
    held_out = 0
    if first.dev is None and len(first.sentences) < _FEWEST_TO_SPLIT:
        held_out = _held_out_count(silver.sentences)
        first = replace(first, dev=gather(islice(silver.first_sentences(), held_out or silver.sentences)))
    first, has_gold = _with_dev(first), bool(first.sentences)
    if not (has_gold or continues):
        first = replace(
            first, sentences=gather(islice(silver.first_sentences(), held_out, held_out + _STAND_INS))
        )
    return Data([first, *others], silver, range(held_out, silver.sentences), has_gold)


def _warn_of_no_dev(sentences: int, *, stacklevel: int) -> None:
    message = f"too few sentences ({sentences}) to hold any out: dev scores are of the training data"
    warnings.warn(message, DataWarning, stacklevel=stacklevel)


def _held_out_count(sentences: int) -> int:
    if sentences < _FEWEST_TO_SPLIT:
        _warn_of_no_dev(sentences, stacklevel=6)
        return 0
    return min(round(_HELD_OUT_SHARE * sentences), _MOST_HELD_OUT)


def _with_dev(corpus: Corpus) -> Corpus:
    """`corpus`, split into training and dev sentences if it is not yet, the same way for every seed."""
    if corpus.dev is not None:
        return corpus
    sentences = corpus.sentences
    chosen = random.Random(0).sample(range(len(sentences)), _held_out_count(len(sentences)))
    kept, dev = sentences.split(set(chosen))
    return replace(corpus, sentences=kept, dev=dev or sentences)
