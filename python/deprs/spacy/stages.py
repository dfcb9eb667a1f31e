"""Components under the names that spaCy's pipelines use, so that `disable=` and `before=` work.

One network gives all columns. The first stage that sees a Doc runs it, and each stage writes its own columns.
"""

# Annotations here are not postponed: spaCy before 3.8.12 cannot check a factory's if they are strings.

from collections.abc import Callable, Iterable, Iterator
from weakref import WeakKeyDictionary

from spacy.attrs import LENGTH
from spacy.language import Language
from spacy.pipeline import AttributeRuler
from spacy.tokens import Doc
from spacy.util import minibatch

from ..errors import ArgumentError
from .analysis import GIVEN, Analyser, Analysis
from .chunks import noun_chunks
from .shared import Source, shared_analyser

#: What each stage writes. `tok2vec` is only there for the scripts that name it.
_WRITERS: dict[str, Callable[[Analysis, Doc], None] | None] = {
    "tok2vec": None,
    "tagger": Analysis.set_tags,
    "parser": Analysis.set_tree,
    "senter": Analysis.set_sentences,
    "lemmatizer": Analysis.set_lemmas,
    "ner": Analysis.set_entities,
}
_VOCABULARIES = {"tagger": "xpos", "parser": "deprel", "ner": "entities"}
#: What an earlier stage has found in a Doc, and with which model.
_analyses: WeakKeyDictionary[Doc, tuple[Analyser, Analysis]] = WeakKeyDictionary()


class Stage:
    """One of `tok2vec`, `tagger`, `parser`, `senter`, `lemmatizer` and `ner`."""

    def __init__(self, name: str, stage: str, source: Source) -> None:
        if stage not in _WRITERS:
            raise ArgumentError(f"stage is one of {', '.join(_WRITERS)}, not {stage!r}")
        self.name, self._stage, self._source = name, stage, source
        self.analyser = shared_analyser(source)

    def __reduce__(self) -> tuple[type["Stage"], tuple[str, str, Source]]:
        return Stage, (self.name, self._stage, self._source)

    @property
    def labels(self) -> tuple[str, ...]:
        if self._stage not in _VOCABULARIES:
            return ()
        renamed = self.analyser.renamed if self._stage == "ner" else {"root": "ROOT"}
        labels = self.analyser.labels(_VOCABULARIES[self._stage])
        return tuple(sorted(renamed.get(label, label) for label in labels))

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc])
        return doc

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            self._annotate(batch)
            yield from batch

    def _annotate(self, docs: list[Doc]) -> None:
        if (write := _WRITERS[self._stage]) is None:
            return
        fresh = [doc for doc in docs if not self._has_analysis(doc)]
        for doc, analysis in zip(fresh, self.analyser(fresh), strict=True):
            _analyses[doc] = self.analyser, analysis
        # No stage comes after `ner`, so the analysis need not live as long as its Doc.
        take = _analyses.pop if self._stage == "ner" else _analyses.get
        for doc in docs:
            if known := take(doc, None):
                write(known[1], doc)

    def _has_analysis(self, doc: Doc) -> bool:
        """A component in between may have merged tokens, or set the sentences that the parser must keep."""
        analyser, analysis = _analyses.get(doc, (None, None))
        if analysis is None or analyser is not self.analyser:
            return False
        if self._stage in ("parser", "senter"):
            return bool(doc.to_array(GIVEN).tobytes() == analysis.given.tobytes())
        return bool(doc.to_array([LENGTH]).tobytes() == analysis.given[:, GIVEN.index(LENGTH)].tobytes())


@Language.factory(  # type: ignore[untyped-decorator]
    "deprs_stage", default_config={"threads": 1, "names": None, "labels": None}
)
def make_stage(
    nlp: Language,
    name: str,
    stage: str,
    language: str,
    model: str,
    threads: int,
    names: str | None,
    labels: str | None,
) -> Stage:
    made = Stage(name, stage, Source(language, model, threads, names, labels))
    if stage == "parser" and not made.analyser.has_spacy_labels:
        nlp.vocab.get_noun_chunks = noun_chunks
    return made


class _Ruler(AttributeRuler):  # type: ignore[misc]
    """spaCy's, for a script's own patterns. It has none at first, and then neither warns nor takes time."""

    def __call__(self, doc: Doc) -> Doc:
        return super().__call__(doc) if self.attrs else doc


@Language.factory("deprs_attribute_ruler")  # type: ignore[untyped-decorator]
def make_ruler(nlp: Language, name: str) -> AttributeRuler:
    return _Ruler(nlp.vocab, name)
