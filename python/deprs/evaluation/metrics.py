"""The official metrics: F1 over aligned words."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache

from ..treebank import Treebank
from .alignment import Alignment, Extent, Item

# The shared task's lists of relations and features.
_CONTENT = frozenset(
    "acl advcl advmod amod appos ccomp compound conj csubj dep discourse dislocated expl fixed flat goeswith "  # noqa: SIM905
    "iobj list nmod nsubj nummod obj obl orphan parataxis reparandum root vocative xcomp".split()
)
_FUNCTIONAL = frozenset({"aux", "case", "cc", "clf", "cop", "det", "mark"})
_UNIVERSAL_FEATURES = frozenset(
    "Abbr Animacy Aspect Case Definite Degree Evident Foreign Gender Mood NumType Number Person Polarity "  # noqa: SIM905
    "Polite Poss PronType Reflex Tense VerbForm Voice".split()
)


@lru_cache(maxsize=4096)
def _universal(feats: str | None) -> list[str]:
    return sorted(pair for pair in (feats or "").split("|") if pair.partition("=")[0] in _UNIVERSAL_FEATURES)


def f1(right: int, gold: int, system: int) -> float:
    return 200 * right / (gold + system) if gold + system else 0.0


class Scored(Alignment):
    """An alignment, and which of its words count."""

    def __init__(
        self, gold: Treebank, system: Treebank, no_punct: bool, format: str | None, encoding: str
    ) -> None:
        super().__init__(gold, system, format, encoding)
        self._no_punct = no_punct
        self._twins = [
            self.gold.words[self.gold_of[i]] if i in self.gold_of else None
            for i in range(len(self.system.words))
        ]

    def counted(self, *, needs_head: bool) -> tuple[list[Item], list[tuple[Item | None, Item]]]:
        """The gold words, and the system words each after its gold twin. A twin decides for both."""

        def counts(word: Item) -> bool:
            return not (self._no_punct and word.is_punctuation)

        def gold_counts(word: Item) -> bool:
            return counts(word) and not (needs_head and word.parent is None)

        pairs = zip(self._twins, self.system.words, strict=True)
        system = [(twin, word) for twin, word in pairs if (gold_counts(twin) if twin else counts(word))]
        return [word for word in self.gold.words if gold_counts(word)], system

    def attached(self, gold: Item, system: Item) -> bool:
        return gold.parent == self.gold_parent(system)

    def labelled(self, gold: Item, system: Item) -> bool:
        return gold.relation == system.relation and self.attached(gold, system)


def evaluate(
    gold: Treebank,
    system: Treebank,
    *,
    no_punct: bool = False,
    format: str | None = None,
    encoding: str = "utf-8",
) -> dict[str, float]:
    """F1 percentages under the official scorer's names, for files or Sentences of the same text.

    Tokens and sentences may differ. Relation subtypes are ignored, as are the attachments of gold words
    without a head. `no_punct` leaves out gold UPOS `PUNCT` or, without UPOS, the tags `` '' : , and .
    """
    scored = Scored(gold, system, no_punct, format, encoding)
    gold_marks, system_marks = (_function_words(side.words) for side in (scored.gold, scored.system))

    def same_feats(g: Item, s: Item) -> bool:
        return _universal(g.feats) == _universal(s.feats)

    def same_lemma(g: Item, s: Item) -> bool:
        return g.lemma is None or g.lemma == s.lemma

    def same_morphology(g: Item, s: Item) -> bool:
        return (g.relation, g.upos) == (s.relation, s.upos) and same_feats(g, s)

    def same_function_words(g: Item, s: Item) -> bool:
        golds, systems = gold_marks[id(g)], system_marks[id(s)]
        return golds == [scored.gold_of.get(i) for i in systems] and all(
            same_morphology(scored.gold.words[i], scored.system.words[j])
            for i, j in zip(golds, systems, strict=True)
        )

    words, arcs = scored.counted(needs_head=False), scored.counted(needs_head=True)

    def over_words(right: Callable[[Item, Item], bool], needs_head: bool = False) -> float:
        golds, systems = arcs if needs_head else words
        return f1(sum(right(g, s) for g, s in systems if g), len(golds), len(systems))

    def over_content(right: Callable[[Item, Item], bool]) -> float:
        systems = [(g, s) for g, s in arcs[1] if s.relation in _CONTENT]
        hits = sum(scored.labelled(g, s) and right(g, s) for g, s in systems if g)
        return f1(hits, sum(g.relation in _CONTENT for g in arcs[0]), len(systems))

    return {
        "Tokens": _over_extents(scored.gold.tokens, scored.system.tokens),
        "Sentences": _over_extents(scored.gold.sentences, scored.system.sentences),
        "Words": over_words(lambda g, s: True),
        "UPOS": over_words(lambda g, s: g.upos == s.upos),
        "XPOS": over_words(lambda g, s: g.xpos == s.xpos),
        "UFeats": over_words(same_feats),
        "AllTags": over_words(lambda g, s: (g.upos, g.xpos) == (s.upos, s.xpos) and same_feats(g, s)),
        "Lemmas": over_words(same_lemma),
        "UAS": over_words(scored.attached, needs_head=True),
        "LAS": over_words(scored.labelled, needs_head=True),
        "CLAS": over_content(lambda g, s: True),
        "MLAS": over_content(lambda g, s: same_morphology(g, s) and same_function_words(g, s)),
        "BLEX": over_content(same_lemma),
    }


def _over_extents(gold: list[Extent], system: list[Extent]) -> float:
    return f1(len(set(gold) & set(system)), len(gold), len(system))


def _function_words(words: list[Item]) -> dict[int, list[int]]:
    """By the identity of a word, the indices of its functional dependents."""
    table = defaultdict(list)
    for index, word in enumerate(words):
        if word.relation in _FUNCTIONAL and word.parent is not None and word.parent >= 0:
            table[id(words[word.parent])].append(index)
    return table
