"""A view of one word of a sentence."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import isnan, nan
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeVar

from .errors import ArgumentError

if TYPE_CHECKING:
    from .sentence import Sentence

Cell = TypeVar("Cell")
_FIELDS = (
    "id",
    "form",
    "lemma",
    "upos",
    "xpos",
    "feats",
    "head",
    "deprel",
    "deps",
    "misc",
    "ner",
    "start",
    "end",
)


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

    def to_dict(self) -> dict[str, Any]:
        """Its columns, entity tag and offsets, as plain values."""
        return {name: getattr(self, name) for name in _FIELDS}

    def _words(self, ids: Iterable[int]) -> list[Word]:
        return [Word(self.sentence, int(id)) for id in ids]
