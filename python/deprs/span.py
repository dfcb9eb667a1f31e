"""Stretches of a sentence, and the statements and opinions that are made of them."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from .word import Word


@dataclass(frozen=True)
class Span:
    """Words around `root`, in the order of reading. `start` and `end` are offsets, where the words have any.

    A part of a triple may have gaps, as "picked up" has in "picked it up"; its offsets cover them. It may
    also end in a word that the sentence leaves unsaid, such as an apposition's "is", which has no offsets.
    """

    words: tuple[Word, ...]
    root: Word
    #: A named entity's kind, such as "PER".
    label: str | None = None

    @property
    def start(self) -> int | None:
        return min((word.start for word in self.words if word.start is not None), default=None)

    @property
    def end(self) -> int | None:
        return max((word.end for word in self.words if word.end is not None), default=None)

    @property
    def text(self) -> str:
        """The forms, with one space wherever the text had white space or other words.

        A contraction such as "du" stays whole if all its words are in the span.
        """
        sentence = self.words[0].sentence
        joined, pieces = sentence._joined_by_tokens(), [self.words[0].form]
        for before, word in pairwise(self.words):
            touches = (word.sentence is before.sentence and word.id == before.id + 1) and (
                "SpaceAfter=No" in (before.misc or "")
                or before.id in joined
                or (word.start is not None and word.start == before.end)
            )
            # "In 2017 she left" gives "left in": the capital belongs to the start of the sentence.
            is_fronted = word.upos == "ADP" and word.sentence is before.sentence and word.id < before.id
            pieces += ["" if touches else " ", word.form.lower() if is_fronted else word.form]
        # Word n of the span is piece 2n, and the space after it the next.
        ids = [word.id if word.sentence is sentence else 0 for word in self.words]
        for first, last, form in sentence.multiword_tokens:
            own = list(range(first, last + 1))
            if first in ids and ids[(place := ids.index(first)) :][: len(own)] == own:
                pieces[2 * place : 2 * (place + len(own)) - 1] = [form, *[""] * (2 * len(own) - 2)]
        return "".join(pieces)

    def to_dict(self) -> dict[str, Any]:
        """Its text, label, root's lemma and offsets, as plain values."""
        offsets = {"start": self.start, "end": self.end}
        return {"text": self.text, "label": self.label, "lemma": self.root.lemma, **offsets}

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Triple:
    """One statement. A passive that names its agent is turned active."""

    subject: Span
    #: The verb, with its auxiliaries, negation, particle and preposition.
    predicate: Span
    object: Span | None
    negated: bool
    #: Whether the subject undergoes it, in a passive that names no agent.
    passive: bool
    #: What keeps it from being a plain statement, such as "may", "if", "few", "said" or "?".
    qualifier: Word | None

    @property
    def subject_type(self) -> str | None:
        """The label of the entity that heads the subject, after parsing with `entities=True`."""
        return _entity_label(self.subject)

    @property
    def object_type(self) -> str | None:
        return _entity_label(self.object)

    def to_dict(self) -> dict[str, Any]:
        """Plain values, named as the columns of `deprs triples` are."""
        parts = {"subject": self.subject, "predicate": self.predicate, "object": self.object}
        flags = {"negated": self.negated, "passive": self.passive}
        types = {"subject_type": self.subject_type, "object_type": self.object_type}
        return {**_columns(parts, flags, self.qualifier), **types}

    def __repr__(self) -> str:
        parts = [repr(part and part.text) for part in (self.subject, self.predicate, self.object)]
        parts += ["negated=True"] * self.negated + ["passive=True"] * self.passive
        return f"Triple({', '.join(parts + _qualified(self.qualifier))})"


@dataclass(frozen=True)
class Opinion:
    """A thing, and the adjective or the verb of liking that judges it."""

    aspect: Span
    opinion: Span
    negated: bool
    #: What keeps it from being a plain statement, such as "would" or "if".
    qualifier: Word | None

    def to_dict(self) -> dict[str, Any]:
        """Plain values, named as the columns of `deprs opinions` are."""
        parts: dict[str, Span | None] = {"aspect": self.aspect, "opinion": self.opinion}
        return _columns(parts, {"negated": self.negated}, self.qualifier)

    def __repr__(self) -> str:
        parts = [repr(self.aspect.text), repr(self.opinion.text), *["negated=True"] * self.negated]
        return f"Opinion({', '.join(parts + _qualified(self.qualifier))})"


def _entity_label(span: Span | None) -> str | None:
    return (span.root.ner or "").partition("-")[2] or None if span else None


def _qualified(qualifier: Word | None) -> list[str]:
    return [f"qualifier={qualifier.form!r}"] if qualifier else []


def _columns(parts: dict[str, Span | None], flags: dict[str, bool], qualifier: Word | None) -> dict[str, Any]:
    columns: dict[str, Any] = {name: span and span.text for name, span in parts.items()}
    columns |= {**flags, "qualifier": qualifier and (qualifier.lemma or qualifier.form).lower()}
    for name, span in parts.items():
        columns |= {f"{name}_start": span and span.start, f"{name}_end": span and span.end}
    return columns
