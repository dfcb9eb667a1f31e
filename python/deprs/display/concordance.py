"""Matches as lines of text, each with its first matched word in the same column."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise

from .layout import columns, visible

_BOLD_RED, _PLAIN = "\x1b[1;31m", "\x1b[0m"
_SOURCE_WIDTH, _NARROWEST_GAP = 24, 3


def concordance_line(
    source: str | None, text: str, marks: Sequence[tuple[int, int]], *, width: int, colour: bool
) -> str:
    """`text` around its `marks`, which are ranges of code points, after the `source` if there is one.

    The text around and between the marks is cut to the `width`, but never a marked word. Without
    `colour`, those get brackets.
    """
    prefix = "" if source is None else _last(visible(source), _SOURCE_WIDTH, str.ljust) + "  "
    width -= columns(prefix)
    opening, closing = (_BOLD_RED, _PLAIN) if colour else ("[", "]")
    first, last = (marks[0][0], marks[-1][1]) if marks else (0, 0)
    words = [visible(text[start:end]) for start, end in marks]
    left = _last(visible(text[:first]), width // 3, str.rjust)
    free = width - width // 3 - sum(map(columns, words)) - (0 if colour else 2 * len(marks))
    gaps = _fitted([visible(text[end:start]) for (_, end), (start, _) in pairwise(marks)], free - 1)
    match = "".join(gap + opening + word + closing for gap, word in zip(["", *gaps], words, strict=False))
    return prefix + left + match + _first(visible(text[last:]), max(free - sum(map(columns, gaps)), 1))


def _fitted(gaps: list[str], width: int) -> list[str]:
    """The `gaps`, with the middles of the longest left out so that together they fit the `width`."""
    widths = list(map(columns, gaps))
    most = max(width, _NARROWEST_GAP)
    while most > _NARROWEST_GAP and sum(min(own, most) for own in widths) > width:
        most -= 1
    half = (most + 1) // 2
    return [
        gap if own <= most else _first(gap, half) + _first(gap[::-1], half)[::-1].removeprefix("…")
        for gap, own in zip(gaps, widths, strict=True)
    ]


def _first(text: str, width: int) -> str:
    if columns(text) <= width:
        return text
    text = text[: width - 1]
    while columns(text) >= width:
        text = text[:-1]
    return text + "…"


def _last(text: str, width: int, pad: Callable[[str, int], str]) -> str:
    kept = _first(text[::-1], width)[::-1]
    return pad(kept, width - columns(kept) + len(kept))
