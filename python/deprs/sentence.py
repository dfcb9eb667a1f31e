"""Sentences and documents."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import nan
from typing import TYPE_CHECKING, Any, Literal, overload

from . import _core
from .errors import ArgumentError
from .noun_phrases import dependents_of, phrase_extents
from .span import Opinion, Span, Triple
from .word import Word

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Cells = list[str | None]
_COLUMNS = ("forms", "lemmas", "upos", "xpos", "feats", "heads", "deprels", "deps", "misc")
_RANGE = re.compile(r"(?P<first>\d+)-(?P<last>\d+)\t(?P<form>[^\t]*)")
_EMPTY_NODE = re.compile(r"\d+\.")


class Sentence:
    """One sentence, as a list per CoNLL-U column. A missing value is None, a missing head -1.

    `heads` is a NumPy int32 array, 1-based, with 0 for the root. Indexing gives `Word`s, from 0.
    """

    __slots__ = (
        *_COLUMNS,
        "extra_lines",
        "offsets",
        "head_probs",
        "error",
        "language",
        "_document_language",
        "_noted_heads",
        "_noted_deps",
    )

    forms: list[str]
    lemmas: Cells
    upos: Cells
    xpos: Cells
    feats: Cells
    heads: NDArray[np.int32]
    deprels: Cells
    deps: Cells
    misc: Cells
    #: Comments, range lines and empty nodes, each with the number of words before it.
    extra_lines: list[tuple[int, str]]
    #: Each word's (start, end) in the text that was parsed, in code points.
    offsets: list[tuple[int, int]] | None
    #: Each head's probability, after parsing with `confidence=True`.
    head_probs: NDArray[np.float32] | None
    #: Why the sentence is empty, after parsing with `on_error="skip"`.
    error: str | None
    #: Its language's code, after parsing or from a `# lang` comment.
    language: str | None
    #: The language of its document in a treebank, which it is taken to be in if it is too short to tell.
    _document_language: str | None
    #: The heads that DEPS and the probabilities go with, and DEPS as it was then, if it was filled.
    _noted_heads: bytes
    _noted_deps: Cells | None

    def __init__(
        self,
        forms: Iterable[str],
        *,
        lemmas: Iterable[str | None] | None = None,
        upos: Iterable[str | None] | None = None,
        xpos: Iterable[str | None] | None = None,
        feats: Iterable[str | None] | None = None,
        heads: Iterable[int | None] | None = None,
        deprels: Iterable[str | None] | None = None,
        deps: Iterable[str | None] | None = None,
        misc: Iterable[str | None] | None = None,
        comments: Iterable[str] = (),
    ) -> None:
        import numpy as np

        if isinstance(forms, str):
            raise ArgumentError("a Sentence takes a list of tokens, not a str")
        self.forms = list(forms)
        for name, cells in zip(
            _COLUMNS[1:], (lemmas, upos, xpos, feats, heads, deprels, deps, misc), strict=True
        ):
            column: list[Any] = [None] * len(self.forms) if cells is None else list(cells)
            if len(column) != len(self.forms):
                raise ArgumentError(f"{len(column)} {name} were given for {len(self.forms)} forms")
            setattr(self, name, column)
        self.heads = np.array([-1 if head is None else head for head in self.heads], dtype=np.int32)
        self.extra_lines = [(0, comment) for comment in comments]
        self.offsets = self.head_probs = self.error = self.language = self._document_language = None
        self._note_heads()

    @classmethod
    def _unpack(cls, fields: dict[str, Any]) -> Sentence:
        self = cls.__new__(cls)
        for name, value in fields.items():
            setattr(self, name, value)
        self.error = None
        self._note_heads()
        return self

    def _pack(self) -> tuple[Any, ...]:
        self._drop_stale()
        columns = [list(getattr(self, name)) for name in _COLUMNS]
        return columns, self.extra_lines, self.offsets is not None, (self.language, self._document_language)

    def _note_heads(self) -> None:
        self._noted_heads = self._head_bytes()
        self._noted_deps = list(self.deps) if any(self.deps) else None

    def _head_bytes(self) -> bytes:
        if getattr(self.heads, "dtype", None) == "int32":
            return self.heads.tobytes()
        return array("i", [-1 if head is None else head for head in self.heads]).tobytes()

    def _drop_stale(self) -> None:
        """`heads` can be assigned to, so whatever reads DEPS or a probability first looks for changes."""
        now = self._head_bytes()
        noted = self._noted_heads
        if now == noted:
            return
        for index, (head, old) in enumerate(zip(array("i", now), array("i", noted), strict=False)):
            if head != old:
                entries = (self.misc[index] or "").split("|")
                self.misc[index] = "|".join(e for e in entries if not e.startswith("HeadProb=")) or None
                if self.head_probs is not None:
                    self.head_probs[index] = nan
        # DEPS that the user has edited too is theirs.
        is_stale = self.deps == self._noted_deps
        self._note_heads()
        if is_stale:
            self.enhance()

    def enhance(self) -> None:
        """Fill `deps` from the basic tree, in place of any earlier graph and its empty nodes."""
        self.deps = _core.enhanced_deps(self._pack())
        self.extra_lines = [
            (before, line) for before, line in self.extra_lines if not _EMPTY_NODE.match(line)
        ]
        self._note_heads()

    def __len__(self) -> int:
        return len(self.forms)

    @overload
    def __getitem__(self, index: int) -> Word: ...
    @overload
    def __getitem__(self, index: slice) -> list[Word]: ...
    def __getitem__(self, index: int | slice) -> Word | list[Word]:
        ids = range(1, len(self) + 1)
        return [Word(self, id) for id in ids[index]] if isinstance(index, slice) else Word(self, ids[index])

    def __iter__(self) -> Iterator[Word]:
        return iter(self[:])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sentence):
            return NotImplemented
        return self._pack()[:3] == other._pack()[:3] and (self.offsets, self.error) == (
            other.offsets,
            other.error,
        )

    def __repr__(self) -> str:
        return f"Sentence({self.forms!r})"

    def _repr_html_(self) -> str:
        from .display import html_figure

        return html_figure(self)

    @property
    def comments(self) -> list[str]:
        return [line for _, line in self.extra_lines if line.startswith("#")]

    def comment(self, key: str) -> str | None:
        """The value of the comment `# key = value`."""
        pairs = (line[1:].partition("=") for line in self.comments)
        return next((value.strip() for name, _, value in pairs if name.strip() == key), None)

    @property
    def text(self) -> str:
        """The `# text` comment, or else the forms with spaces between."""
        return self.comment("text") or " ".join(self.forms)

    @property
    def multiword_tokens(self) -> list[tuple[int, int, str]]:
        """Each range line's first word, last word and form."""
        cells = (line.split("\t") for _, line in self.extra_lines if not line.startswith("#"))
        ranges = ((id.partition("-"), form) for id, form, *_ in cells if "-" in id)
        return [(int(first), int(last), form) for (first, _, last), form in ranges]

    @property
    def root(self) -> Word | None:
        """The first word whose head is 0."""
        return next((word for word in self if word.head == 0), None)

    def dependents(self) -> list[list[int]]:
        """For ROOT at 0 and each word by its id, the ids of its dependents."""
        return dependents_of(self.heads.tolist())

    @property
    def noun_phrases(self) -> list[Span]:
        """Base noun phrases: each nominal with the determiners, adjectives and compounds next to it."""
        phrases = phrase_extents(self.heads.tolist(), self.deprels, self.upos, self.forms)
        return [self._span(range(first, last + 1), root) for first, last, root in phrases]

    @property
    def entities(self) -> list[Span]:
        """The named entities, each with its `label`, after parsing with `entities=True`."""
        found: list[tuple[list[int], str]] = []
        for word in self:
            position, _, label = (word.ner or "").partition("-")
            if position == "I" and found and (found[-1][0][-1], found[-1][1]) == (word.id - 1, label):
                found[-1][0].append(word.id)
            elif label:
                found.append(([word.id], label))
        # The root is the first word whose head is outside.
        roots = (next((id for id in ids if self.heads[id - 1] not in ids), ids[0]) for ids, _ in found)
        return [self._span(ids, root, label) for (ids, label), root in zip(found, roots, strict=True)]

    @property
    def triples(self) -> list[Triple]:
        """Who did what, in the order of the predicates."""
        self._check_rules("triples")
        return [
            Triple(
                subject=self._phrase(*triple["subject"]),
                predicate=self._phrase(*triple["predicate"]),
                object=self._phrase(*triple["object"]) if triple["object"] else None,
                negated=triple["negated"],
                passive=triple["passive"],
                qualifier=Word(self, triple["qualifier"]) if triple["qualifier"] else None,
            )
            for triple in _core.triples(self._pack())
        ]

    @property
    def opinions(self) -> list[Opinion]:
        """Things, and the adjectives and verbs of liking that judge them."""
        self._check_rules("opinions")
        return [
            Opinion(
                aspect=self._phrase(*found["aspect"]),
                opinion=self._phrase(*found["opinion"]),
                negated=found["negated"],
                qualifier=Word(self, found["qualifier"]) if found["qualifier"] else None,
            )
            for found in _core.opinions(self._pack())
        ]

    def to_dict(self) -> dict[str, Any]:
        """Its text, language and words, as plain values that `json.dumps` takes."""
        return {"text": self.text, "language": self.language, "words": [word.to_dict() for word in self]}

    def _check_rules(self, kind: Literal["triples", "opinions"]) -> None:
        from .views import View

        View(kind).check_languages([self.language or "und"])

    def _phrase(self, ids: list[int], root: int | None, implied: tuple[str, str] | None) -> Span:
        """An unsaid word, given by its form and lemma, is the one word of a sentence of its own."""
        words = [Word(self, id) for id in ids]
        if implied:
            words += Sentence(implied[:1], lemmas=implied[1:])
        return Span(tuple(words), Word(self, root) if root else words[-1])

    def _span(self, ids: Iterable[int], root: int, label: str | None = None) -> Span:
        return Span(tuple(Word(self, id) for id in ids), Word(self, root), label)

    def _joined_by_tokens(self) -> set[int]:
        """The ids of the words that a range line joins to the next, as it does the "did" of "didn't"."""
        joined: set[int] = set()
        for _, line in self.extra_lines:
            if token := _RANGE.match(line):
                first, last = int(token["first"]), int(token["last"])
                if "".join(self.forms[first - 1 : last]) == token["form"]:
                    joined.update(range(first, last))
                if "SpaceAfter=No" in line.rpartition("\t")[2]:
                    joined.add(last)
        return joined


@dataclass
class Document:
    """The sentences of one text. With `on_error="skip"`, `error` says why there are none."""

    text: str | None
    sentences: list[Sentence]
    error: str | None = None
    #: The code of its language. A text in one that no model covers has no sentences.
    language: str | None = None

    @property
    def words(self) -> Sequence[Word]:
        return [word for sentence in self.sentences for word in sentence]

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
