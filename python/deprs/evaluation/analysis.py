"""Where the errors are."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from ..files import one_of
from ..treebank import Treebank, gather
from .metrics import Tally, f1, tally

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
    return rows_of(tally(gold, system, no_punct, format, encoding), by)


def rows_of(counts: Tally, by: str) -> list[Row]:
    groups: dict[str, list[int]] = {}
    for group in counts["by_relation"] if by == "deprel" else counts["by_length"]:
        name = group["key"]
        if by == "length":
            name = next((label for most, label in _LENGTHS if name <= most), "41+")
        sums = groups.setdefault(name, [0, 0, 0])
        sums[:] = sums[0] + group["gold"], sums[1] + group["system"], sums[2] + group["correct"]
    rows = [
        Row(name, g, s, c, 100 * c / max(s, 1), 100 * c / max(g, 1), f1(c, g, s))
        for name, (g, s, c) in groups.items()
    ]
    return sorted(rows, key=lambda row: (-row.gold if by == "deprel" else 0, row.group))


def confusions(
    gold: Treebank,
    system: Treebank,
    *,
    no_punct: bool = False,
    format: str | None = None,
    encoding: str = "utf-8",
) -> list[tuple[str, str, int]]:
    """(gold relation, system relation, count) wherever the two differ, commonest first."""
    return confusions_of(tally(gold, system, no_punct, format, encoding))


def confusions_of(counts: Tally) -> list[tuple[str, str, int]]:
    return sorted(counts["confusions"], key=lambda confusion: -confusion[2])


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
    gold = repeatable(gold, format, encoding)
    ours, theirs = (
        breakdown(gold, side, by=by, no_punct=no_punct, format=format, encoding=encoding)
        for side in (system, other)
    )
    return changes_of(ours, theirs)


def repeatable(gold: Treebank, format: str | None, encoding: str) -> Treebank:
    """Gold that can be read twice: a file as it is, and anything else in memory."""
    if isinstance(gold, str | os.PathLike) and gold != "-" and Path(gold).is_file():
        return gold
    return list(gather(gold, format=format, encoding=encoding, trees=True))


def changes_of(ours: list[Row], theirs: list[Row]) -> list[Change]:
    before = {row.group: row.f1 for row in theirs}
    changes = [
        Change(row.group, row.gold, row.f1, before[row.group], row.f1 - before[row.group])
        for row in ours
        if row.gold
    ]
    return sorted(changes, key=lambda change: -change.difference)
