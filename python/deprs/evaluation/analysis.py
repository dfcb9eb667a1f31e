"""Where the errors are."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from ..files import one_of
from ..treebank import Treebank, gather
from .alignment import Item
from .metrics import Scored, f1

_LENGTHS = ((10, "1-10"), (20, "11-20"), (30, "21-30"), (40, "31-40"))


@dataclass(frozen=True)
class Row:
    """Labelled attachment within one group of words. Scores are percentages."""

    group: str
    gold: int
    system: int
    correct: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Change:
    """One group's LAS F1 in two systems."""

    group: str
    gold: int
    system: float
    other: float
    difference: float


def breakdown(
    gold: Treebank,
    system: Treebank,
    *,
    by: str = "deprel",
    no_punct: bool = False,
    format: str | None = None,
    encoding: str = "utf-8",
) -> list[Row]:
    """LAS by `deprel`, commonest first, or by the `length` of the gold sentence."""
    one_of(by, ("deprel", "length"), "by")
    scored = Scored(gold, system, no_punct, format, encoding)
    golds, systems = scored.counted(needs_head=True)

    def group(word: Item) -> str:
        if by == "deprel":
            return word.relation
        return next((name for most, name in _LENGTHS if word.sentence_length <= most), "41+")

    in_gold = Counter(map(group, golds))
    in_system = Counter(group(twin if twin and by == "length" else word) for twin, word in systems)
    correct = Counter(group(twin) for twin, word in systems if twin and scored.labelled(twin, word))
    groups = sorted(in_gold | in_system, key=lambda name: (-in_gold[name] if by == "deprel" else 0, name))
    counts = ((name, in_gold[name], in_system[name], correct[name]) for name in groups)
    return [
        Row(name, g, s, c, 100 * c / max(s, 1), 100 * c / max(g, 1), f1(c, g, s)) for name, g, s, c in counts
    ]


def confusions(
    gold: Treebank,
    system: Treebank,
    *,
    no_punct: bool = False,
    format: str | None = None,
    encoding: str = "utf-8",
) -> list[tuple[str, str, int]]:
    """(gold relation, system relation, count) wherever the two differ, commonest first."""
    _, systems = Scored(gold, system, no_punct, format, encoding).counted(needs_head=True)
    pairs = Counter(
        (twin.relation, word.relation) for twin, word in systems if twin and twin.relation != word.relation
    )
    return [(*pair, count) for pair, count in pairs.most_common()]


def compare(
    gold: Treebank,
    system: Treebank,
    other: Treebank,
    *,
    by: str = "deprel",
    no_punct: bool = False,
    format: str | None = None,
    encoding: str = "utf-8",
) -> list[Change]:
    """How `system` differs from `other` in each group, from the largest gain to the largest loss."""
    sentences = gather(gold, format=format, encoding=encoding, trees=True)
    ours, theirs = (
        breakdown(sentences, side, by=by, no_punct=no_punct, format=format, encoding=encoding)
        for side in (system, other)
    )
    before = {row.group: row.f1 for row in theirs}
    changes = [
        Change(row.group, row.gold, row.f1, before[row.group], row.f1 - before[row.group])
        for row in ours
        if row.gold
    ]
    return sorted(changes, key=lambda change: -change.difference)
