"""What both kinds of picture need: the arcs' heights, and the width and direction of text."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from rich.cells import cell_len

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@runtime_checkable
class Drawable(Protocol):
    """What a picture needs of a `Sentence`, which draws itself in notebooks and so is not imported here."""

    forms: list[str]
    upos: list[str | None]
    xpos: list[str | None]
    heads: NDArray[np.int32]
    deprels: list[str | None]
    misc: list[str | None]

    @property
    def text(self) -> str: ...
    def comment(self, key: str) -> str | None: ...


def each(sentences: Drawable | Iterable[Drawable]) -> Iterable[Drawable]:
    return [sentences] if isinstance(sentences, Drawable) else sentences


def tags_of(sentence: Drawable, missing: str) -> list[str]:
    """Each word's part of speech and, if it is in a named entity, the IOB2 tag of that."""
    tags = [upos or xpos or missing for upos, xpos in zip(sentence.upos, sentence.xpos, strict=True)]
    entities = (re.search(r"(?:^|\|)NER=([BI]-[^|]+)", misc or "") for misc in sentence.misc)
    return [f"{tag} {entity[1]}" if entity else tag for tag, entity in zip(tags, entities, strict=True)]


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


def arcs(sentence: Drawable) -> list[Arc]:
    """The arcs between words, short ones first, each above all that it spans or crosses."""
    pairs = [
        (head - 1, index)
        for index, head in enumerate(sentence.heads.tolist())
        if 0 < head <= len(sentence.forms) and head != index + 1
    ]
    # The highest arc so far over the gap after each word.
    heights = [0] * len(sentence.forms)
    placed = []
    for head, dependent in sorted(pairs, key=lambda pair: abs(pair[0] - pair[1])):
        left, right = sorted((head, dependent))
        level = max(heights[left:right]) + 1
        heights[left:right] = [level] * (right - left)
        placed.append(Arc(head, dependent, sentence.deprels[dependent] or "", level))
    return placed


def visible(text: str) -> str:
    """`text` with control characters spelled out, so that it can neither steer a terminal nor break XML."""
    if text.isprintable():
        return text
    return "".join(
        ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") or c in "\ufffe\uffff" else c
        for c in text
    )


def columns(text: str) -> int:
    """The width of `text` in a fixed-width font."""
    return cell_len(text)


def is_right_to_left(sentence: Drawable) -> bool:
    directions = [unicodedata.bidirectional(c) for form in sentence.forms for c in form]
    return directions.count("R") + directions.count("AL") > directions.count("L")
