"""Trees as SVG, and pages of them as HTML."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape
from itertools import accumulate

from ..sentence import Sentence
from .layout import Arc, arcs, columns, is_right_to_left, visible

# In pixels. Text is not measured, so its widths are generous.
_FORM_CHARACTER, _LABEL_CHARACTER = 9.5, 6.8
_LEVEL, _MARGIN, _GAP, _WORDS_HEIGHT = 24, 12, 16, 48
#: How far from a word's middle the arcs to its dependents leave.
_FOOT = 7
_INK, _FAINT, _ACCENT = "#1a1a1a", "#666", "#1f5fa8"


def svg(sentences: Sentence | Iterable[Sentence]) -> str:
    """One picture of one or more trees, each under the last. Right-to-left text runs right to left."""
    groups, width, height = [], 2.0 * _MARGIN, 0
    for sentence in [sentences] if isinstance(sentences, Sentence) else sentences:
        shapes, own_width, own_height = _tree(sentence)
        groups.append(f'<g transform="translate(0 {height})">{shapes}</g>')
        width, height = max(width, own_width), height + own_height
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}" role="img" '
        f'viewBox="0 0 {width:.0f} {height}" font-family="sans-serif" text-anchor="middle" '
        f'style="max-width:none;direction:ltr"><rect width="100%" height="100%" fill="#fff"/>'
        f"{''.join(groups)}</svg>"
    )


def html_figure(sentence: Sentence) -> str:
    """A tree under its text. It scrolls sideways if it is too wide."""
    caption = f'<figcaption dir="auto" style="text-align:left">{_escaped(sentence.text)}</figcaption>'
    return (
        f'<figure style="margin:1em 0">{caption}<div style="overflow-x:auto">{svg(sentence)}</div></figure>'
    )


def html(sentences: Sentence | Iterable[Sentence]) -> str:
    """A page of trees that needs no other file."""
    figures = map(html_figure, [sentences] if isinstance(sentences, Sentence) else sentences)
    head = '<!DOCTYPE html>\n<html><head><meta charset="utf-8"><title>Dependency trees</title></head>'
    return "\n".join([head, '<body style="font-family:sans-serif">', *figures, "</body></html>"])


def _escaped(text: str) -> str:
    return escape(visible(text))


def _label(x: float, y: float, text: str, size: int, colour: str, halo: bool = False) -> str:
    outline = ' stroke="#fff" stroke-width="4" paint-order="stroke"' if halo else ""
    return (
        f'<text x="{x:.0f}" y="{y:.0f}" font-size="{size}" fill="{colour}"{outline} '
        f'style="unicode-bidi:plaintext">{_escaped(text)}</text>'
    )


def _middles(sentence: Sentence, tags: list[str], placed: list[Arc]) -> tuple[list[float], float]:
    """Each word's middle, far enough apart for words and labels, and the whole width."""
    widths = [
        max(_FORM_CHARACTER * columns(visible(form)), 1.15 * _LABEL_CHARACTER * columns(tag)) + _GAP
        for form, tag in zip(sentence.forms, tags, strict=True)
    ]
    steps = [(before + after) / 2 for before, after in zip([0.0, *widths], [*widths, 0.0], strict=True)]
    for arc in placed:
        left, right = arc.ends
        needed = _LABEL_CHARACTER * columns(arc.label) + 3 * _FOOT
        if right - left <= 4:
            steps[right] += max(0.0, needed - sum(steps[left + 1 : right + 1]))
    *middles, end = (_MARGIN + place for place in accumulate(steps))
    width = end + _MARGIN
    return ([width - x for x in middles] if is_right_to_left(sentence) else middles), width


def _tree(sentence: Sentence) -> tuple[str, float, int]:
    placed = arcs(sentence)
    tags = [word.upos or word.xpos or "" for word in sentence]
    middles, width = _middles(sentence, tags, placed)
    top = _MARGIN + 14
    base = top + _LEVEL * max((arc.level for arc in placed), default=0) + _LEVEL // 2
    lines, texts, targets = [], [], []
    for arc in placed:
        start, end, y = middles[arc.head], middles[arc.dependent], base - _LEVEL * arc.level
        turn = 6 if end > start else -6
        start += _FOOT if end > start else -_FOOT
        lines.append(
            f"M{start:.0f} {base}V{y + 6}q0 -6 {turn} -6H{end - turn:.0f}q{turn} 0 {turn} 6V{base - 6}"
        )
        texts.append(_label((start + end) / 2, y - 4, arc.label, 11, _ACCENT, halo=True))
        targets.append(end)
    for word, x, tag in zip(sentence, middles, tags, strict=True):
        if word.head == 0:
            lines.append(f"M{x:.0f} {top}V{base - 6}")
            texts.append(_label(x, top - 4, word.deprel or "", 11, _ACCENT))
            targets.append(x)
        texts += [_label(x, base + 19, word.form, 15, _INK), _label(x, base + 36, tag, 11, _FAINT)]
    arrows = "".join(f"M{x:.0f} {base}l-3.5 -8h7z" for x in targets)
    paths = f'<path d="{"".join(lines)}" fill="none" stroke="{_FAINT}"/><path d="{arrows}" fill="{_FAINT}"/>'
    return paths + "".join(texts), width, base + _WORDS_HEIGHT
