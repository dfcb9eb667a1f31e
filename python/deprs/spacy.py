"""The spaCy component, `nlp.add_pipe("deprs")`. Needs the `spacy` extra.

It annotates spaCy's own tokens in place, so the text and what earlier components set stay as they are.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from .errors import extra
from .files import PathLike
from .noun_phrases import noun_phrases
from .parser import Parser, load
from .sentence import Sentence

with extra("spacy"):
    from spacy.language import Language
    from spacy.parts_of_speech import IDS as POS_IDS
    from spacy.tokens import Doc, Span
    from spacy.util import minibatch

__all__ = ["Component", "make_component", "noun_chunks"]

_MODEL_FILE = "model.deprs"
_ATTRIBUTES = ["HEAD", "DEP", "POS", "TAG", "MORPH", "LEMMA"]
_ASSIGNS = ["head", "dep", "pos", "tag", "morph", "lemma", "is_sent_start"]


@dataclass
class _Stretch:
    """The tokens of one sentence, white space apart."""

    #: Their indices in the Doc.
    tokens: list[int]
    #: None until it is parsed.
    sentence: Sentence | None


class Component:
    """Sets tags, morphology, lemmas, heads, labels and sentences."""

    def __init__(self, name: str, model: str | None, threads: int) -> None:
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
        # Parsing the text finds the sentences. The few in which spaCy's tokens differ are parsed again.
        texts = [doc.text for doc in docs]
        unsplit = [
            None if doc.has_annotation("SENT_START", require_complete=True) else text
            for doc, text in zip(docs, texts, strict=True)
        ]
        parses = self.parser.parse_text(unsplit)
        stretches = [_stretches(doc, parse.sentences) for doc, parse in zip(docs, parses, strict=True)]
        open_stretches = [
            (doc, stretch)
            for doc, own in zip(docs, stretches, strict=True)
            for stretch in own
            if not stretch.sentence
        ]
        forms = [[" ".join(doc[i].text.split()) for i in stretch.tokens] for doc, stretch in open_stretches]
        for (_, stretch), sentence in zip(open_stretches, self.parser.parse(forms), strict=True):
            stretch.sentence = sentence
        for doc, own in zip(docs, stretches, strict=True):
            _fill(doc, own)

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
    return Component(name, model, threads)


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
        for phrase in noun_phrases(heads, [token.dep_ for token in words], [token.pos_ for token in words]):
            start, end = words[phrase.first - 1].i, words[phrase.last - 1].i + 1
            if span.start <= start and end <= span.end:
                yield start, end, label


def _stretches(doc: Doc, sentences: list[Sentence]) -> list[_Stretch]:
    """Cut `doc` where `sentences` start, except where an earlier component has said otherwise."""
    by_start = {sentence.offsets[0][0]: sentence for sentence in sentences if sentence.offsets}
    table = doc.to_array(["IDX", "LENGTH", "IS_SPACE", "SENT_START"]).view(np.int64).tolist()
    tokens: list[int] = []
    offsets: list[tuple[int, int]] = []
    cuts, is_due = [], True
    # In SENT_START, 1 is a start, -1 none and 0 open.
    for index, (start, length, is_space, given) in enumerate(table):
        is_due = is_due or given == 1
        if is_space:
            continue
        if is_due or (given == 0 and start in by_start):
            cuts.append(len(tokens))
            is_due = False
        tokens.append(index)
        offsets.append((start, start + length))
    stretches = []
    for first, end in pairwise([*cuts, len(tokens)]):
        sentence = by_start.get(offsets[first][0])
        agrees = sentence is not None and sentence.offsets == offsets[first:end]
        stretches.append(_Stretch(tokens[first:end], sentence if agrees else None))
    return stretches


def _fill(doc: Doc, stretches: list[_Stretch]) -> None:
    doc.noun_chunks_iterator = noun_chunks
    if not len(doc):
        return
    add, add_features = doc.vocab.strings.add, doc.vocab.morphology.add
    # A row of _ATTRIBUTES per token. A head is relative, and a negative one wraps around.
    rows: list[Any] = [None] * len(doc)
    for stretch in stretches:
        tokens, words = stretch.tokens, stretch.sentence
        assert words is not None
        columns = (
            tokens,
            words.heads.tolist(),
            words.deprels,
            words.upos,
            words.xpos,
            words.feats,
            words.lemmas,
        )
        for index, head, deprel, upos, xpos, feats, lemma in zip(*columns, strict=True):
            rows[index] = (
                (tokens[head - 1] - index) % 2**64 if head else 0,
                add(deprel or "dep") if head else add("ROOT"),
                POS_IDS.get(upos, 0),
                add(xpos or ""),
                add_features(feats or "_"),
                add(lemma or ""),
            )
    word_indices = [index for stretch in stretches for index in stretch.tokens]
    if len(word_indices) < len(doc):
        _fill_white_space(doc, word_indices, rows)
    doc.from_array(_ATTRIBUTES, np.array(rows, np.uint64))


def _fill_white_space(doc: Doc, word_indices: list[int], rows: list[Any]) -> None:
    """As in spaCy's models, white space hangs on the word before it, or at a sentence's start on the next."""
    add, no_features = doc.vocab.strings.add, doc.vocab.morphology.add("_")
    for index in [index for index, row in enumerate(rows) if row is None]:
        after = bisect_right(word_indices, index)
        if not word_indices:
            head = 0
        elif after == 0 or (doc[index].is_sent_start and after < len(word_indices)):
            head = word_indices[after]
        else:
            head = word_indices[after - 1]
        label = add("ROOT" if head == index else "dep")
        rows[index] = (
            (head - index) % 2**64,
            label,
            POS_IDS["SPACE"],
            add("_SP"),
            no_features,
            doc[index].orth,
        )
