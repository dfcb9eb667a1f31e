"""Sentences, and views of their words."""

from __future__ import annotations

import re
import warnings
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import isnan, nan
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeVar, overload

from . import _core
from .errors import ArgumentError, DataWarning
from .noun_phrases import dependents_of, phrase_extents

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Cell = TypeVar("Cell")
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
        phrases = phrase_extents(self.heads.tolist(), self.deprels, self.upos)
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
        """Who did what, in the order of the predicates. The rules are for English."""
        found, warning = _core.triples(self._pack())
        if warning:
            warnings.warn(warning, DataWarning, stacklevel=2)
        return [
            Triple(
                subject=self._span(*triple["subject"]),
                predicate=self._span(*triple["predicate"]),
                object=self._span(*triple["object"]) if triple["object"] else None,
                negated=triple["negated"],
                passive=triple["passive"],
                qualifier=Word(self, triple["qualifier"]) if triple["qualifier"] else None,
            )
            for triple in found
        ]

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


@dataclass(frozen=True, eq=False)
class Word:
    """A view of one word of a sentence. `id` counts from 1; a pattern's anchor has 0, and no values."""

    sentence: Sentence
    id: int

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Word) and self.sentence is other.sentence and self.id == other.id

    def __hash__(self) -> int:
        return hash((id(self.sentence), self.id))

    def __repr__(self) -> str:
        return f"Word({self.id}, {self.form!r})"

    def _cell(self, column: Sequence[Cell]) -> Cell | None:
        return column[self.id - 1] if self.id else None

    @property
    def form(self) -> str:
        return self.sentence.forms[self.id - 1] if self.id else "__0__"

    @property
    def lemma(self) -> str | None:
        return self._cell(self.sentence.lemmas)

    @property
    def upos(self) -> str | None:
        return self._cell(self.sentence.upos)

    @property
    def xpos(self) -> str | None:
        return self._cell(self.sentence.xpos)

    @property
    def feats(self) -> str | None:
        return self._cell(self.sentence.feats)

    @property
    def features(self) -> dict[str, str]:
        """`feats` as a mapping, such as {"Number": "Sing"}."""
        pairs = (pair.partition("=") for pair in (self.feats or "").split("|"))
        return {name: value for name, _, value in pairs if name not in ("", "_")}

    @property
    def head(self) -> int | None:
        """The parent's id; 0 for the root."""
        head = int(self.sentence.heads[self.id - 1]) if self.id else -1
        return None if head < 0 else head

    @property
    def deprel(self) -> str | None:
        return self._cell(self.sentence.deprels)

    @property
    def deps(self) -> str | None:
        """The enhanced edges as DEPS has them, such as "2:nsubj|4:nsubj:xsubj"."""
        self.sentence._drop_stale()
        return self._cell(self.sentence.deps)

    @property
    def misc(self) -> str | None:
        self.sentence._drop_stale()
        return self._cell(self.sentence.misc)

    @property
    def ner(self) -> str | None:
        """The IOB2 tag of its named entity, such as "B-PER" or "O", after parsing with `entities=True`."""
        entries = (self._cell(self.sentence.misc) or "").split("|")
        return next((entry[4:] for entry in entries if entry.startswith("NER=")), None)

    @property
    def head_prob(self) -> float | None:
        self.sentence._drop_stale()
        probabilities = self.sentence.head_probs
        probability = nan if probabilities is None or not self.id else float(probabilities[self.id - 1])
        return None if isnan(probability) else probability

    @property
    def start(self) -> int | None:
        return self.sentence.offsets[self.id - 1][0] if self.sentence.offsets and self.id else None

    @property
    def end(self) -> int | None:
        return self.sentence.offsets[self.id - 1][1] if self.sentence.offsets and self.id else None

    @property
    def parent(self) -> Word | None:
        return self.sentence[self.head - 1] if self.head else None

    @property
    def children(self) -> list[Word]:
        return self._words((self.sentence.heads == self.id).nonzero()[0] + 1)

    @property
    def ancestors(self) -> list[Word]:
        """The parent, its parent, and so on up to the root."""
        path = {self: None}
        word = self.parent
        while word is not None and word not in path:
            path[word] = None
            word = word.parent
        return list(path)[1:]

    @property
    def conjuncts(self) -> list[Word]:
        """The other words of its coordination, in sentence order."""

        def is_conjunct(word: Word) -> bool:
            return (word.deprel or "").partition(":")[0] == "conj"

        first = next((word for word in [self, *self.ancestors] if not is_conjunct(word)), self)
        found, pending = {first.id}, [first]
        while pending:
            new = [word for word in pending.pop().children if is_conjunct(word) and word.id not in found]
            found.update(word.id for word in new)
            pending += new
        return self._words(sorted(found - {self.id}))

    @property
    def subtree(self) -> list[Word]:
        """The word and all below it, in sentence order."""
        dependents = self.sentence.dependents()
        found, pending = {self.id}, [self.id]
        while pending:
            new = set(dependents[pending.pop()]) - found
            found |= new
            pending += new
        return self._words(sorted(found))

    def set_head(self, head: Word | int, deprel: str | None = None) -> None:
        """Attach the word to `head`, a Word or an id, and give it `deprel`. The sentence stays a tree.

        With 0 the word becomes the root, and the old root its dependent, labelled `dep`. The old head's
        probability is dropped, and DEPS, if it was filled, is derived again.
        """
        sentence = self.sentence
        if isinstance(head, Word) and head.sentence is not sentence:
            raise ArgumentError(f"{head} is a word of another sentence")
        id = head.id if isinstance(head, Word) else head
        if not (isinstance(id, Integral) and 0 <= id <= len(sentence) and self.id):
            raise ArgumentError(f"a head is a Word or an id from 0 to {len(sentence)}, not {head!r}")
        parent = Word(sentence, id)
        if self == parent or self in parent.ancestors:
            raise ArgumentError(
                f"attaching {self} to {parent} would make a cycle; attach {parent} elsewhere first"
            )
        if id == 0:
            for root in parent.children:
                if root != self:
                    deprel = deprel or root.deprel
                    sentence.heads[root.id - 1], sentence.deprels[root.id - 1] = self.id, "dep"
        sentence.heads[self.id - 1] = id
        sentence.deprels[self.id - 1] = deprel or self.deprel
        sentence._drop_stale()
        if any(sentence.deps):
            sentence.enhance()

    def _words(self, ids: Iterable[int]) -> list[Word]:
        return [Word(self.sentence, int(id)) for id in ids]


@dataclass(frozen=True)
class Span:
    """Words around `root`, in the order of reading. `start` and `end` are offsets, where the words have any.

    A predicate may have gaps, as "picked up" has in "picked it up"; its offsets cover them.
    """

    words: tuple[Word, ...]
    root: Word
    #: A named entity's kind, such as "PER".
    label: str | None = None

    @property
    def start(self) -> int | None:
        return min(self.words, key=lambda word: word.id).start

    @property
    def end(self) -> int | None:
        return max(self.words, key=lambda word: word.id).end

    @property
    def text(self) -> str:
        """The forms, with one space wherever the text had white space or other words."""
        joined = self.root.sentence._joined_by_tokens()
        pieces = [self.words[0].form]
        for before, word in pairwise(self.words):
            touches = word.id == before.id + 1 and (
                "SpaceAfter=No" in (before.misc or "")
                or before.id in joined
                or (word.start is not None and word.start == before.end)
            )
            pieces += ["" if touches else " ", word.form]
        return "".join(pieces)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Triple:
    """One statement. A passive that names its agent is turned active."""

    subject: Span
    #: The verb, with its particle or preposition.
    predicate: Span
    object: Span | None
    negated: bool
    #: Whether the subject undergoes it, in a passive that names no agent.
    passive: bool
    #: What keeps it from being a plain statement, such as "may", "if", "wants", "said" or "?".
    qualifier: Word | None

    def __repr__(self) -> str:
        parts = [repr(part and part.text) for part in (self.subject, self.predicate, self.object)]
        parts += ["negated=True"] * self.negated + ["passive=True"] * self.passive
        if self.qualifier:
            parts.append(f"qualifier={self.qualifier.form!r}")
        return f"Triple({', '.join(parts)})"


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

    def __iter__(self) -> Iterator[Sentence]:
        return iter(self.sentences)

    def _repr_html_(self) -> str:
        return "".join(sentence._repr_html_() for sentence in self.sentences)
