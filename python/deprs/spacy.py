"""The spaCy component, `nlp.add_pipe("deprs")`. Needs the `spacy` extra.

It annotates spaCy's own tokens in place, so the text and what earlier components set stay as they are.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from . import _core
from .document import Sentence
from .errors import extra
from .files import PathLike
from .options import Options, Route
from .parser import Parser, load
from .reports import Observer

with extra("spacy"):
    from spacy.language import Language
    from spacy.parts_of_speech import IDS as POS_IDS
    from spacy.tokens import Doc, Span
    from spacy.util import minibatch
    from spacy.vocab import Vocab

__all__ = ["Component", "make_component", "noun_chunks"]

_MODEL_FILE = "model.deprs"
#: The key in `doc.user_data` of a Doc's language, and the one that is there if it was left unparsed.
_LANGUAGE, _UNPARSED = "detected_language", "deprs_unparsed"
#: What an earlier component may have set, which then stays.
_KEPT = ["POS", "TAG", "MORPH", "LEMMA"]
_GIVEN = ["IDX", "LENGTH", "IS_SPACE", "SENT_START"]
_SET = ["HEAD", "DEP", *_KEPT]
_ASSIGNS = ["head", "dep", "pos", "tag", "morph", "lemma", "is_sent_start"]


class Component:
    """Sets tags, morphology, lemmas, heads, labels and sentences, and named entities if asked."""

    def __init__(
        self, name: str, model: str | None, threads: int, options: Options, pipeline_language: str
    ) -> None:
        self.name = name
        self.model = model
        self.threads = threads
        self._options = replace(options, parse=replace(options.parse, reparse=True))
        self._pipeline_language = pipeline_language

    @cached_property
    def parser(self) -> Parser:
        """Loaded on first use: a saved pipeline holds its model, but may name a file that is gone."""
        return load(self.model, language=self._options.parse.language or None, threads=self.threads)

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc], Observer())
        return doc

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        observer = Observer()
        for batch in minibatch(docs, batch_size):
            # Each vocabulary has its own store of strings.
            for _, sharing in groupby(batch, lambda doc: id(doc.vocab)):
                self._annotate(list(sharing), observer)
            yield from batch

    def _annotate(self, docs: list[Doc], observer: Observer) -> None:
        tables = [doc.to_array(_GIVEN).view(np.int64).reshape(-1, len(_GIVEN)) for doc in docs]
        job, vocab = self.parser._engine.job(self._options), docs[0].vocab
        cells, strings, languages = _core.annotate_docs(
            job, [doc.text for doc in docs], tables, self._pipeline_language
        )
        rows = cells.view(np.uint64).reshape(-1, len(_SET) + 1)
        # The core numbers each column's strings, so that each is looked up once in a batch.
        for column, (key_of, values) in enumerate(zip(_key_makers(vocab), strings[:-1], strict=True), 1):
            rows[:, column] = np.array(list(map(key_of, values)), np.uint64)[rows[:, column]]
        for doc, end, (language, is_parsed) in zip(docs, accumulate(map(len, docs)), languages, strict=True):
            own = rows[end - len(doc) : end]
            doc.noun_chunks_iterator, doc.user_data[_LANGUAGE] = noun_chunks, language
            if not is_parsed:
                _leave_unparsed(doc)
                observer.warn_of_unparsed([language])
            elif len(doc):
                earlier = doc.to_array(_KEPT)
                doc.from_array(_SET, np.hstack([own[:, :2], np.where(earlier != 0, earlier, own[:, 2:-1])]))
                if self._options.parse.entities:
                    _add_entities(doc, [strings[-1][number] for number in own[:, -1].tolist()])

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


def _key_makers(vocab: Vocab) -> list[Callable[[str], int]]:
    """For each of `_SET` but the head, what turns a string into spaCy's number for it."""
    add = vocab.strings.add
    return [
        add,
        lambda upos: POS_IDS.get(upos, 0),
        add,
        lambda feats: vocab.morphology.add(feats or "_"),
        add,
    ]


def _leave_unparsed(doc: Doc) -> None:
    """Make it one sentence without noun chunks, so that a loop over those goes on."""
    doc.user_data[_UNPARSED] = True
    if not doc.has_annotation("SENT_START"):
        for token in doc[1:]:
            token.is_sent_start = False


def _add_entities(doc: Doc, tags: list[str]) -> None:
    """Add the entities in each token's IOB2 tag, but for those that touch an earlier component's."""
    found: list[list[Any]] = []
    is_open = False
    for index, tag in enumerate(tags):
        position, _, label = tag.partition("-")
        if position == "I" and is_open and found[-1][2] == label:
            found[-1][1] = index + 1
        elif label:
            found.append([index, index + 1, label])
        # White space has no tag, and may stand inside an entity.
        is_open = bool(label) or (is_open and not tag)
    spans = (Span(doc, start, end, label) for start, end, label in found)
    doc.set_ents([*doc.ents, *(span for span in spans if not any(token.ent_type for token in span))])


@Language.factory(  # type: ignore[untyped-decorator]
    "deprs",
    default_config={"model": None, "threads": 1, "language": None, "entities": False, "exact": False},
    assigns=[*(f"token.{name}" for name in _ASSIGNS), "doc.sents", "doc.ents"],
)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    threads: int,
    language: str | None,
    entities: bool,
    exact: bool,
) -> Component:
    """`model` and `threads` are those of `deprs.load`, and the others those of `Parser.parse`."""
    # Docs take this from the vocabulary, also those that come back from other processes.
    nlp.vocab.get_noun_chunks = noun_chunks
    options = Options.of(Route.TOKENS, {"language": language, "entities": entities, "exact": exact})
    return Component(name, model, threads, options, nlp.lang or "")


def noun_chunks(tokens: Doc | Span) -> Iterator[tuple[int, int, int]]:
    """The start, end and label of each of `Sentence.noun_phrases`. spaCy's own rules expect other labels."""
    doc = tokens.doc
    if _UNPARSED in doc.user_data:
        return
    if len(doc) and not doc.has_annotation("DEP"):
        raise ValueError("noun_chunks needs a parse: run the deprs component on this Doc")
    label = doc.vocab.strings.add("NP")
    span = tokens[:]
    for sentence in span.sents if len(span) else ():
        words = [token for token in sentence if not token.is_space]
        ids = {token.i: id for id, token in enumerate(words, 1)}
        heads = [0 if token.head.i == token.i else ids.get(token.head.i, 0) for token in words]
        deprels, upos = [token.dep_ for token in words], [token.pos_ for token in words]
        forms = [" ".join(token.text.split()) for token in words]
        for phrase in Sentence(forms, heads=heads, deprels=deprels, upos=upos).noun_phrases:
            start, end = words[phrase.words[0].id - 1].i, words[phrase.words[-1].id - 1].i + 1
            if span.start <= start and end <= span.end:
                yield start, end, label
