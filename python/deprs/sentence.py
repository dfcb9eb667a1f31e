"""Sentences, and views of their words."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, overload

from .errors import ArgumentError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Cells = list[str | None]
_COLUMNS = ("forms", "lemmas", "upos", "xpos", "feats", "heads", "deprels", "deps", "misc")


class Sentence:
    """One sentence, as a list per CoNLL-U column. A missing value is None, a missing head -1.

    `heads` is a NumPy int32 array, 1-based, with 0 for the root. Indexing gives `Word`s, from 0.
    """

    __slots__ = (*_COLUMNS, "extra_lines", "offsets", "head_probs", "error")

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
        self.offsets = self.head_probs = self.error = None

    @classmethod
    def _unpack(cls, fields: tuple[Any, ...]) -> Sentence:
        self = cls.__new__(cls)
        self.forms, self.lemmas, self.upos, self.xpos, self.feats, self.heads = fields[:6]
        self.deprels, self.deps, self.misc, self.extra_lines, self.offsets, self.head_probs = fields[6:]
        self.error = None
        return self

    def _pack(self) -> tuple[Any, ...]:
        columns = [list(getattr(self, name)) for name in _COLUMNS]
        return columns, self.extra_lines, self.offsets is not None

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
        return self._pack() == other._pack() and (self.offsets, self.error) == (other.offsets, other.error)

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
        table: list[list[int]] = [[] for _ in range(len(self) + 1)]
        for id, head in enumerate(self.heads.tolist(), 1):
            if 0 <= head <= len(self):
                table[head].append(id)
        return table

    @property
    def noun_phrases(self) -> list[Span]:
        """Base noun phrases: each nominal with the determiners and modifiers next to it."""
        from .noun_phrases import noun_phrases

        return noun_phrases(self)


@dataclass(frozen=True, eq=False)
class Word:
    """A view of one word of a sentence. `id` counts from 1."""

    sentence: Sentence
    id: int

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Word) and self.sentence is other.sentence and self.id == other.id

    def __hash__(self) -> int:
        return hash((id(self.sentence), self.id))

    def __repr__(self) -> str:
        return f"Word({self.id}, {self.form!r})"

    @property
    def form(self) -> str:
        return self.sentence.forms[self.id - 1]

    @property
    def lemma(self) -> str | None:
        return self.sentence.lemmas[self.id - 1]

    @property
    def upos(self) -> str | None:
        return self.sentence.upos[self.id - 1]

    @property
    def xpos(self) -> str | None:
        return self.sentence.xpos[self.id - 1]

    @property
    def feats(self) -> str | None:
        return self.sentence.feats[self.id - 1]

    @property
    def head(self) -> int | None:
        """The parent's id; 0 for the root."""
        head = int(self.sentence.heads[self.id - 1])
        return None if head < 0 else head

    @property
    def deprel(self) -> str | None:
        return self.sentence.deprels[self.id - 1]

    @property
    def misc(self) -> str | None:
        return self.sentence.misc[self.id - 1]

    @property
    def head_prob(self) -> float | None:
        probabilities = self.sentence.head_probs
        return None if probabilities is None else float(probabilities[self.id - 1])

    @property
    def start(self) -> int | None:
        return self.sentence.offsets[self.id - 1][0] if self.sentence.offsets else None

    @property
    def end(self) -> int | None:
        return self.sentence.offsets[self.id - 1][1] if self.sentence.offsets else None

    @property
    def parent(self) -> Word | None:
        return self.sentence[self.head - 1] if self.head else None

    @property
    def children(self) -> list[Word]:
        return self._words((self.sentence.heads == self.id).nonzero()[0] + 1)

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

    def _words(self, ids: Iterable[int]) -> list[Word]:
        return [Word(self.sentence, int(id)) for id in ids]


@dataclass(frozen=True)
class Span:
    """A run of words around `root`. `start` and `end` are its offsets, where the words have any."""

    words: tuple[Word, ...]
    root: Word

    @property
    def start(self) -> int | None:
        return self.words[0].start

    @property
    def end(self) -> int | None:
        return self.words[-1].end

    @property
    def text(self) -> str:
        """The forms, with one space wherever the text had white space."""
        pieces = [self.words[0].form]
        for before, word in zip(self.words, self.words[1:], strict=False):
            touches = "SpaceAfter=No" in (before.misc or "") or (
                word.start is not None and word.start == before.end
            )
            pieces += ["" if touches else " ", word.form]
        return "".join(pieces)

    def __str__(self) -> str:
        return self.text


@dataclass
class Document:
    """The sentences of one text. With `on_error="skip"`, `error` says why there are none."""

    text: str | None
    sentences: list[Sentence]
    error: str | None = None

    @property
    def words(self) -> Sequence[Word]:
        return [word for sentence in self.sentences for word in sentence]

    def __iter__(self) -> Iterator[Sentence]:
        return iter(self.sentences)

    def _repr_html_(self) -> str:
        return "".join(sentence._repr_html_() for sentence in self.sentences)
