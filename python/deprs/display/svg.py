"""Trees as SVG."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from html import escape
from itertools import accumulate, pairwise
from math import ceil, inf

from .layout import Arc, Drawable, arcs, columns, each, is_right_to_left, tags_of, visible

#: From a word's id to the name under it.
Marks = Mapping[int, str]

# In pixels. Text is not measured, so its widths are generous.
_FORM_CHARACTER, _LABEL_CHARACTER = 9.5, 6.8
_LEVEL, _MARGIN, _GAP, _WORDS_HEIGHT, _NAMES_HEIGHT = 24, 12, 16, 48, 16
#: How far from a word's middle the arcs to its dependents leave.
_FOOT = 7
#: Where a picture that fits a window starts a new row.
_ROW_WIDTH = 1100
_INK, _FAINT, _ACCENT, _MARK, _MARK_INK = "#1a1a1a", "#666", "#1f5fa8", "#ffe9a8", "#b34700"


def svg(sentences: Drawable | Iterable[Drawable]) -> str:
    """One picture of one or more trees, each under the last. Right-to-left text runs right to left."""
    return _picture(
        [row for sentence in each(sentences) for row in _rows(sentence, {}, inf)], "max-width:none"
    )


def fitted_svg(sentence: Drawable, marks: Marks) -> str:
    """A tree that wraps like text, and shrinks if the window is narrower still."""
    return _picture(_rows(sentence, marks, _ROW_WIDTH), "max-width:100%;height:auto")


def escaped(text: str) -> str:
    return escape(visible(text))


class _Row:
    """A run of words with their arcs. An arc to another row runs to the edge on that side."""

    def __init__(self, sentence: Drawable, marks: Marks, middles: dict[int, float], width: float) -> None:
        self.sentence, self.marks, self.width = sentence, marks, width
        #: Of its words, by their index in the sentence, in the direction of reading.
        self.middles = middles
        self.arcs: list[Arc] = []

    def add(self, arc: Arc) -> None:
        """Take an arc, and widen the margin if the label of one from another row needs it."""
        self.arcs.append(arc)
        if arc.head in self.middles:
            return
        needed, middle = _LABEL_CHARACTER * columns(self._label_text(arc)), self.middles[arc.dependent]
        if arc.head > arc.dependent:
            self.width = max(self.width, middle + needed)
        elif needed > middle:
            self.middles = {index: x + needed - middle for index, x in self.middles.items()}
            self.width += needed - middle

    def draw(self, tags: list[str], heads: list[int], is_mirrored: bool) -> tuple[str, int]:
        """Its shapes and its height."""
        self.is_mirrored = is_mirrored
        ranks = {level: rank for rank, level in enumerate(sorted({arc.level for arc in self.arcs}), 1)}
        top = _MARGIN + 14
        base = top + _LEVEL * len(ranks) + _LEVEL // 2
        lines, texts = [], []
        for arc in self.arcs:
            y = base - _LEVEL * ranks[arc.level]
            is_marked = arc.head + 1 in self.marks and arc.dependent + 1 in self.marks
            lines.append(self._arc(arc, y, base, _MARK_INK if is_marked else _FAINT))
            if arc.dependent in self.middles:
                texts.append(self._arc_label(arc, y - 4, _MARK_INK if is_marked else _ACCENT))
        for index in self.middles:
            x = self._x(index)
            if heads[index] == 0:
                lines.append(_line(f"M{x:.0f} {top}V{base - 6}", _FAINT) + _arrow(x, base, _FAINT))
                texts.append(_label(x, top - 4, self.sentence.deprels[index] or "", 11, _ACCENT))
            texts.append(self._word(index, tags[index], base))
        has_names = any(index + 1 in self.marks for index in self.middles)
        return "".join(lines + texts), base + _WORDS_HEIGHT + _NAMES_HEIGHT * has_names

    def _x(self, index: int) -> float:
        x = self.middles.get(index, 0 if index < next(iter(self.middles)) else self.width)
        return self.width - x if self.is_mirrored else x

    def _arc(self, arc: Arc, y: int, base: int, colour: str) -> str:
        start, end = self._x(arc.head), self._x(arc.dependent)
        side = 1 if end > start else -1
        turn = 6 * side
        path = f"M{start:.0f} {y}"
        if arc.head in self.middles:
            path = f"M{start + _FOOT * side:.0f} {base}V{y + 6}q0 -6 {turn} -6"
        if arc.dependent not in self.middles:
            return _line(f"{path}H{end:.0f}", colour)
        path += f"H{end - turn:.0f}q{turn} 0 {turn} 6V{base - 6}"
        return _line(path, colour) + _arrow(end, base, colour)

    def _arc_label(self, arc: Arc, y: int, colour: str) -> str:
        start, end = self._x(arc.head), self._x(arc.dependent)
        if arc.head in self.middles:
            start += _FOOT if end > start else -_FOOT
        return _label((start + end) / 2, y, self._label_text(arc), 11, colour, halo=True)

    def _label_text(self, arc: Arc) -> str:
        return arc.label + ("" if arc.head in self.middles else f" of “{self.sentence.forms[arc.head][:20]}”")

    def _word(self, index: int, tag: str, base: int) -> str:
        x, form = self._x(index), self.sentence.forms[index]
        texts = _label(x, base + 19, form, 15, _INK) + _label(x, base + 36, tag, 11, _FAINT)
        if index + 1 not in self.marks:
            return texts
        width = _word_width(form, tag) - _GAP / 2
        box = (
            f'<rect x="{x - width / 2:.0f}" y="{base + 2}" width="{width:.0f}" '
            f'height="39" rx="4" fill="{_MARK}"/>'
        )
        return box + texts + _label(x, base + 55, self.marks[index + 1], 12, _MARK_INK)


def _picture(rows: list[tuple[str, float, int]], style: str) -> str:
    groups, width, height = [], 2.0 * _MARGIN, 0
    for shapes, own_width, own_height in rows:
        groups.append(f'<g transform="translate(0 {height})">{shapes}</g>')
        width, height = max(width, own_width), height + own_height
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}" role="img" '
        f'viewBox="0 0 {width:.0f} {height}" font-family="sans-serif" text-anchor="middle" '
        f'style="{style};direction:ltr"><rect width="100%" height="100%" fill="#fff"/>'
        f"{''.join(groups)}</svg>"
    )


def _rows(sentence: Drawable, marks: Marks, most_width: float) -> list[tuple[str, float, int]]:
    """The shapes, width and height of each row. Rows are about equally wide."""
    placed, tags = arcs(sentence), tags_of(sentence, "")
    widths = [_word_width(form, tag) for form, tag in zip(sentence.forms, tags, strict=True)]
    middles = _middles(widths, placed)
    if not middles:
        return []
    whole = middles[-1] + widths[-1] / 2
    share = whole / max(ceil(whole / most_width), 1)
    numbers = [int(middle // share) for middle in middles]
    cuts = [index for index, number in enumerate(numbers) if index == 0 or number != numbers[index - 1]]
    rows, row_of = [], []
    for first, end in pairwise([*cuts, len(middles)]):
        origin = middles[first] - widths[first] / 2 - _MARGIN
        width = middles[end - 1] + widths[end - 1] / 2 + _MARGIN - origin
        rows.append(
            _Row(sentence, marks, {index: middles[index] - origin for index in range(first, end)}, width)
        )
        row_of += [rows[-1]] * (end - first)
    for arc in placed:
        for row in {row_of[arc.head], row_of[arc.dependent]}:
            row.add(arc)
    heads, is_mirrored = sentence.heads.tolist(), is_right_to_left(sentence)
    drawn = [row.draw(tags, heads, is_mirrored) for row in rows]
    return [(shapes, row.width, height) for row, (shapes, height) in zip(rows, drawn, strict=True)]


def _word_width(form: str, tag: str) -> float:
    return max(_FORM_CHARACTER * columns(visible(form)), 1.15 * _LABEL_CHARACTER * columns(tag)) + _GAP


def _middles(widths: list[float], placed: list[Arc]) -> list[float]:
    """Each word's middle, far enough apart for words and labels."""
    steps = [(before + after) / 2 for before, after in pairwise([0.0, *widths])]
    for arc in placed:
        left, right = arc.ends
        needed = _LABEL_CHARACTER * columns(arc.label) + 3 * _FOOT
        if right - left <= 4:
            steps[right] += max(0.0, needed - sum(steps[left + 1 : right + 1]))
    return list(accumulate(steps))


def _line(path: str, colour: str) -> str:
    return f'<path d="{path}" fill="none" stroke="{colour}"/>'


def _arrow(x: float, y: int, colour: str) -> str:
    return f'<path d="M{x:.0f} {y}l-3.5 -8h7z" fill="{colour}"/>'


def _label(x: float, y: float, text: str, size: int, colour: str, halo: bool = False) -> str:
    outline = ' stroke="#fff" stroke-width="4" paint-order="stroke"' if halo else ""
    return (
        f'<text x="{x:.0f}" y="{y:.0f}" font-size="{size}" fill="{colour}"{outline} '
        f'style="unicode-bidi:plaintext">{escaped(text)}</text>'
    )
