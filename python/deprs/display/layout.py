"""What both kinds of picture need: the arcs' heights, and the width and direction of text."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass

from ..sentence import Sentence


@dataclass(frozen=True)
class Arc:
    """Between two words, counted from 0. Level 1 is the nearest to them."""

    head: int
    dependent: int
    label: str
    level: int

    @property
    def ends(self) -> tuple[int, int]:
        return min(self.head, self.dependent), max(self.head, self.dependent)


def arcs(sentence: Sentence) -> list[Arc]:
    """The arcs between words, short ones first, each above all that it spans or crosses."""
    pairs = [
        (head - 1, index)
        for index, head in enumerate(sentence.heads.tolist())
        if 0 < head <= len(sentence) and head != index + 1
    ]
    # The highest arc so far over the gap after each word.
    heights = [0] * len(sentence)
    placed = []
    for head, dependent in sorted(pairs, key=lambda pair: abs(pair[0] - pair[1])):
        left, right = sorted((head, dependent))
        level = max(heights[left:right]) + 1
        heights[left:right] = [level] * (right - left)
        placed.append(Arc(head, dependent, sentence.deprels[dependent] or "", level))
    return placed


def visible(text: str) -> str:
    """`text` with control characters spelled out, so that it can neither steer a terminal nor break XML."""
    return "".join(
        ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") or c in "\ufffe\uffff" else c
        for c in text
    )


def columns(text: str) -> int:
    """The width of `text` in a fixed-width font."""
    return sum(
        0 if unicodedata.category(c) in ("Mn", "Me", "Cf") else 1 + (unicodedata.east_asian_width(c) in "WF")
        for c in text
    )


def is_right_to_left(sentence: Sentence) -> bool:
    directions = [unicodedata.bidirectional(c) for form in sentence.forms for c in form]
    return directions.count("R") + directions.count("AL") > directions.count("L")
