"""The spaCy component, `nlp.add_pipe("deprs")`. Needs the `spacy` extra.

It annotates spaCy's own tokens in place, so the text and what earlier components set stay as they are.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from . import _core
from .errors import extra
from .files import PathLike
from .noun_phrases import phrase_extents
from .parser import Parser, load

with extra("spacy"):
    from spacy.language import Language
    from spacy.parts_of_speech import IDS as POS_IDS
    from spacy.tokens import Doc, Span
    from spacy.util import minibatch
    from spacy.vocab import Vocab

__all__ = ["Component", "make_component", "noun_chunks"]

_MODEL_FILE = "model.deprs"
_GIVEN = ["IDX", "LENGTH", "IS_SPACE", "SENT_START"]
_SET = ["HEAD", "DEP", "POS", "TAG", "MORPH", "LEMMA"]
_ASSIGNS = ["head", "dep", "pos", "tag", "morph", "lemma", "is_sent_start"]


class Component:
    """Sets tags, morphology, lemmas, heads, labels and sentences."""

    def __init__(self, vocab: Vocab, name: str, model: str | None, threads: int) -> None:
        self.vocab = vocab
        self.name = name
        self.model = model
        self.threads = threads

    @cached_property
    def parser(self) -> Parser:
        """Loaded on first use: a saved pipeline holds its model, but may name a file that is gone."""
        return load(self.model, threads=self.threads)

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc])
        return doc

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            self._annotate(batch)
            yield from batch

    def _annotate(self, docs: list[Doc]) -> None:
        tables = [doc.to_array(_GIVEN).view(np.int64).reshape(-1, len(_GIVEN)) for doc in docs]
        texts = [doc.text for doc in docs]
        cells, strings = _core.annotate_docs(self.parser._engine, texts, tables, self.parser.threads)
        rows = cells.view(np.uint64).reshape(-1, len(_SET))
        # The core numbers each column's strings, so that each is looked up once in a batch.
        for column, (key_of, values) in enumerate(zip(self._key_makers(), strings, strict=True), 1):
            rows[:, column] = np.array(list(map(key_of, values)), np.uint64)[rows[:, column]]
        for doc, end in zip(docs, accumulate(map(len, docs)), strict=True):
            doc.noun_chunks_iterator = noun_chunks
            if len(doc):
                doc.from_array(_SET, rows[end - len(doc) : end])

    def _key_makers(self) -> list[Callable[[str], int]]:
        """For each of `_SET` but the head, what turns a string into spaCy's number for it."""
        add = self.vocab.strings.add
        return [
            add,
            lambda upos: POS_IDS.get(upos, 0),
            add,
            lambda feats: self.vocab.morphology.add(feats or "_"),
            add,
        ]

    def to_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        self.parser.save(Path(path, _MODEL_FILE))

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> Component:
        self.parser = load(Path(path, _MODEL_FILE), threads=self.threads)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        with TemporaryDirectory() as folder:
            self.to_disk(folder)
            return Path(folder, _MODEL_FILE).read_bytes()

    def from_bytes(self, model: bytes, *, exclude: Iterable[str] = ()) -> Component:
        self.parser = Parser(model, threads=self.threads)
        return self


@Language.factory(  # type: ignore[untyped-decorator]
    "deprs",
    default_config={"model": None, "threads": 1},
    assigns=[*(f"token.{name}" for name in _ASSIGNS), "doc.sents"],
)
def make_component(nlp: Language, name: str, model: str | None, threads: int) -> Component:
    """`model` and `threads` are those of `deprs.load`."""
    # Docs take this from the vocabulary, also those that come back from other processes.
    nlp.vocab.get_noun_chunks = noun_chunks
    return Component(nlp.vocab, name, model, threads)


def noun_chunks(tokens: Doc | Span) -> Iterator[tuple[int, int, int]]:
    """The start, end and label of each of `Sentence.noun_phrases`. spaCy's own rules expect other labels."""
    doc = tokens.doc
    if len(doc) and not doc.has_annotation("DEP"):
        raise ValueError("noun_chunks needs a parse: run the deprs component on this Doc")
    label = doc.vocab.strings.add("NP")
    span = tokens[:]
    for sentence in span.sents if len(span) else ():
        words = [token for token in sentence if not token.is_space]
        ids = {token.i: id for id, token in enumerate(words, 1)}
        heads = [0 if token.head.i == token.i else ids.get(token.head.i, 0) for token in words]
        for phrase in phrase_extents(heads, [token.dep_ for token in words], [token.pos_ for token in words]):
            start, end = words[phrase.first - 1].i, words[phrase.last - 1].i + 1
            if span.start <= start and end <= span.end:
                yield start, end, label
