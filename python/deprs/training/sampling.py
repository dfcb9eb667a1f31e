"""Which sentences of several corpora an epoch takes, so that no language drowns another."""

from __future__ import annotations

import random
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby

from .corpora import Corpus, leads

#: A language's share grows with this power of its words, as in XLM-R (Conneau et al., 2020).
_EXPONENT = 0.3
#: A language of so many words is seen once in an epoch. A larger one takes several, and so gets new words.
_PIVOT_WORDS = 10_000
#: How many times its usual share goes to a language's leading treebank.
_LEAD = 2.0
#: Entities alone teach less for the same work: so much for each label that they have.
_PER_ENTITY_LABEL = 1 / 6
#: A small corpus of entities would otherwise be learned by heart.
_MOST_ENTITY_PASSES = 1.5


@dataclass(frozen=True)
class Share:
    """One corpus' part of each epoch."""

    #: The numbers of its sentences among all that are trained on.
    sentences: range
    per_epoch: int

    def of_epoch(self, epoch: int, seed: int) -> list[int]:
        """The next sentences of a series of shuffled passes over the corpus."""
        places, size = range(epoch * self.per_epoch, (epoch + 1) * self.per_epoch), len(self.sentences)
        taken: list[int] = []
        for number, in_pass in groupby(places, lambda place: place // size):
            order = random.Random(f"{seed}/{self.sentences.start}/{number}").sample(self.sentences, size)
            taken += (order[place % size] for place in in_pass)
        return taken


def shares(corpora: list[Corpus], focus: Mapping[str, float]) -> list[Share]:
    """`focus` multiplies some languages' shares. With one language, an epoch is a pass over everything."""
    first, lead_of, found = 0, leads(corpora), []

    def weight(corpus: Corpus) -> float:
        return float(corpus.words**0.5 * (_LEAD if corpus is lead_of[corpus.language] else 1.0))

    for corpus in corpora:
        size = corpus.sentences.trainable
        passes = 1.0
        if len(lead_of) > 1 and size:
            kin = [c for c in corpora if (c.language, c.has_trees) == (corpus.language, corpus.has_trees)]
            total = sum(other.words for other in kin)
            words = min(_PIVOT_WORDS * (total / _PIVOT_WORDS) ** _EXPONENT, 2 * total)
            if not corpus.has_trees:
                words = _PER_ENTITY_LABEL * len(corpus.labels) * min(words, total)
            words *= focus.get(corpus.language, 1.0)
            passes = words * weight(corpus) / sum(map(weight, kin)) / corpus.words
            passes = passes if corpus.has_trees else min(passes, _MOST_ENTITY_PASSES)
        found.append(Share(range(first, first + size), max(round(passes * size), min(size, 1))))
        first += size
    return found
