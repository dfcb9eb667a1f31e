"""Matches as lines of text, each with its first matched word in the same column."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from .layout import columns, visible

_BOLD_RED, _PLAIN = "\x1b[1;31m", "\x1b[0m"
_SOURCE_WIDTH = 24


def concordance_line(
    source: str | None, text: str, marks: Sequence[tuple[int, int]], *, width: int, colour: bool
) -> str:
    """`text` around its `marks`, which are ranges of code points, after the `source` if there is one.

    Context is cut to the `width`, but never the match. Without `colour`, marked words get brackets.
    """
    prefix = "" if source is None else _last(visible(source), _SOURCE_WIDTH, str.ljust) + "  "
    width -= columns(prefix)
    opening, closing = (_BOLD_RED, _PLAIN) if colour else ("[", "]")
    first = done = marks[0][0] if marks else 0
    match = ""
    for start, end in marks:
        match += visible(text[done:start]) + opening + visible(text[start:end]) + closing
        done = end
    left = _last(visible(text[:first]), width // 3, str.rjust)
    used = width // 3 + columns(visible(text[first:done])) + (0 if colour else 2 * len(marks))
    return prefix + left + match + _first(visible(text[done:]), max(width - used, 1))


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
