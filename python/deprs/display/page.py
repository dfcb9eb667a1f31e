"""Trees under their text, as HTML."""

from __future__ import annotations

from collections.abc import Iterable

from .layout import Drawable, each
from .svg import Marks, escaped, fitted_svg

PAGE_START = (
    '<!DOCTYPE html>\n<html><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    '<title>Dependency trees</title></head>\n<body style="font-family:sans-serif;margin:1em 2em">'
)
PAGE_END = "</body></html>"


def html(sentences: Drawable | Iterable[Drawable]) -> str:
    """A page of trees that needs no other file."""
    return "\n".join([PAGE_START, *map(html_figure, each(sentences)), PAGE_END])


def html_figure(sentence: Drawable, marks: Marks | None = None) -> str:
    """A tree under its `sent_id` and text. `marks` highlights words, by id, and puts a name under each."""
    name = sentence.comment("sent_id")
    heading = f'<small style="color:#666;display:block">{escaped(name)}</small>' if name else ""
    text = f'<div dir="auto">{_marked_text(sentence, marks or {})}</div>'
    caption = f'<figcaption style="text-align:left;overflow-wrap:anywhere">{heading}{text}</figcaption>'
    return f'<figure style="margin:1.5em 0">{caption}{fitted_svg(sentence, marks or {})}</figure>'


def _marked_text(sentence: Drawable, marks: Marks) -> str:
    text, pieces, done = sentence.text, [], 0
    if not marks:
        return escaped(text)
    if "".join(text.split()) != "".join("".join(sentence.forms).split()):
        text = " ".join(sentence.forms)
    for id, form in enumerate(sentence.forms, 1):
        if (start := text.find(form, done)) >= 0:
            pieces += [
                escaped(text[done:start]),
                f"<mark>{escaped(form)}</mark>" if id in marks else escaped(form),
            ]
            done = start + len(form)
    return "".join(pieces) + escaped(text[done:])
