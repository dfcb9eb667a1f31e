"""The component `nlp.add_pipe("deprs")`, which annotates a pipeline's tokens in place."""

# Annotations here are not postponed: spaCy before 3.8.12 cannot check a factory's if they are strings.

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from ..files import PathLike
from ..options import Options, Route
from ..parser import Parser, load
from ..reports import Observer
from .analysis import Analyser
from .chunks import SPACY_LABELS, UNPARSED, noun_chunks
from .shared import Source
from .tokenizer import Tokenizer

_MODEL_FILE = "model.deprs"
#: The key in `doc.user_data` of a Doc's language.
_LANGUAGE = "detected_language"
_ASSIGNS = ["head", "dep", "pos", "tag", "morph", "lemma", "is_sent_start"]


class Component:
    """Sets tags, morphology, lemmas, heads, labels and sentences, and named entities if asked."""

    def __init__(
        self, name: str, model: str | None, threads: int, options: Options, pipeline_language: str
    ) -> None:
        self.name = name
        self.model = model
        self.threads = threads
        self._options = options
        self._pipeline_language = pipeline_language
        self._latest: Analyser | None = None

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_latest": None}

    @cached_property
    def parser(self) -> Parser:
        """Loaded on first use: a saved pipeline holds its model, but may name a file that is gone."""
        return load(self.model, language=self._options.parse.language or None, threads=self.threads)

    def _analyser(self) -> Analyser:
        """It is kept, since making one with a long list of names takes longer than parsing a Doc."""
        if self._latest is None or self._latest.parser is not self.parser:
            self._latest = Analyser(self.parser, self._options, self._pipeline_language, {})
        return self._latest

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc], self._analyser(), Observer())
        return doc

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        analyser, observer = self._analyser(), Observer()
        for batch in minibatch(docs, batch_size):
            self._annotate(batch, analyser, observer)
            yield from batch

    def _annotate(self, docs: list[Doc], analyser: Analyser, observer: Observer) -> None:
        for doc, analysis in zip(docs, analyser(docs), strict=True):
            doc.noun_chunks_iterator, doc.user_data[_LANGUAGE] = noun_chunks, analysis.language
            if not analysis.is_parsed:
                _leave_unparsed(doc)
                observer.warn_of_unparsed([analysis.language])
                continue
            if analyser.has_spacy_labels:
                doc.user_data[SPACY_LABELS] = True
            analysis.set_tags(doc)
            analysis.set_lemmas(doc)
            analysis.set_tree(doc)
            if self._options.parse.entities:
                analysis.set_entities(doc)

    def to_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        self.parser.save(Path(path, _MODEL_FILE))

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> "Component":
        self.parser = load(Path(path, _MODEL_FILE), threads=self.threads)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        with TemporaryDirectory() as folder:
            self.to_disk(folder)
            return Path(folder, _MODEL_FILE).read_bytes()

    def from_bytes(self, model: bytes, *, exclude: Iterable[str] = ()) -> "Component":
        self.parser = Parser(model, threads=self.threads)
        return self


def _leave_unparsed(doc: Doc) -> None:
    """Make it one sentence without noun chunks, so that a loop over those goes on."""
    doc.user_data[UNPARSED] = True
    if not doc.has_annotation("SENT_START"):
        for token in doc[1:]:
            token.is_sent_start = False


@Language.factory(  # type: ignore[untyped-decorator]
    "deprs",
    default_config={
        "model": None,
        "threads": 1,
        "language": None,
        "entities": False,
        "exact": False,
        "names": None,
        "labels": None,
    },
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
    names: str | dict[str, str] | None,
    labels: str | list[str] | None,
) -> Component:
    """`model` and `threads` are those of `deprs.load`, and the others those of `Parser.parse`."""
    # Docs take this from the vocabulary, also those that come back from other processes.
    nlp.vocab.get_noun_chunks = noun_chunks
    if getattr(nlp.tokenizer, "segmenter", None) == "char":
        # spaCy cuts Chinese into characters unless it is told otherwise, and no model has learned those.
        nlp.tokenizer = Tokenizer(nlp.vocab, Source("zh", "default"))
    # Whoever gives names or labels wants the entities.
    keywords = {"language": language, "entities": bool(entities or names or labels), "exact": exact}
    options = Options.of(Route.TOKENS, keywords | {"names": names, "labels": labels})
    return Component(name, model, threads, options, nlp.lang or "")
