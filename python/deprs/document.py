"""The parse of one text. Its sentences, words and answers are views of the core's batch."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

from ._core import Opinion, Sentence, Span, Triple, Word

__all__ = ["Document", "Opinion", "Sentence", "Span", "Triple", "Word"]


@dataclass
class Document:
    """The sentences of one text. With `on_error="skip"`, `error` says why there are none."""

    text: str | None
    sentences: list[Sentence]
    error: str | None = None
    #: The code of its language. A text in one that no model covers has no sentences.
    language: str | None = None
    #: Whether the text told nothing of its language, as "4711" does, and so only has the usual one.
    language_is_guess: bool = False

    @property
    def words(self) -> list[Word]:
        return list(chain.from_iterable(self.sentences))

    @property
    def noun_phrases(self) -> list[Span]:
        return [phrase for sentence in self.sentences for phrase in sentence.noun_phrases]

    @property
    def entities(self) -> list[Span]:
        return [entity for sentence in self.sentences for entity in sentence.entities]

    @property
    def triples(self) -> list[Triple]:
        return [triple for sentence in self.sentences for triple in sentence.triples]

    @property
    def opinions(self) -> list[Opinion]:
        return [opinion for sentence in self.sentences for opinion in sentence.opinions]

    def to_dict(self) -> dict[str, Any]:
        """Its text, language, error and sentences, as plain values that `json.dumps` takes."""
        sentences = [sentence.to_dict() for sentence in self.sentences]
        return {"text": self.text, "language": self.language, "error": self.error, "sentences": sentences}

    def __iter__(self) -> Iterator[Sentence]:
        return iter(self.sentences)

    def _repr_html_(self) -> str:
        return "".join(sentence._repr_html_() for sentence in self.sentences)
