"""The parser."""

from __future__ import annotations

import copy
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload

from . import _core
from .document import Document, Sentence
from .engine import Tuning
from .errors import ArgumentError, InputError
from .files import PathLike, path_of
from .keywords import TextKeywords, TokenKeywords
from .loaded_model import LoadedModel
from .options import Options, Route, language_codes
from .reports import Observer

if TYPE_CHECKING:
    from typing_extensions import Unpack


Context = TypeVar("Context")
Tokens = Sentence | Sequence[str] | None
Tags = Iterable[Sequence[str | None] | None] | None


def load(
    model: PathLike | None = None,
    *,
    language: str | Iterable[str] | None = None,
    threads: int = 1,
    kernel: str | None = None,
    int8: bool = True,
    base: PathLike | None = None,
) -> Parser:
    """Load a model: `default`, `fast`, `large`, `multilingual`, a file, or `hf://OWNER/REPO/FILE`.

    By default each text goes to the model of its own language. `language` names that of all texts, as
    "de" does, or some to choose from, as "de,fr" does. `threads` caps the threads of each call, the
    caller's included. `kernel` names an instruction set from `deprs.kernels()`; the default is
    `$DEPRS_KERNEL`, or else the fastest. `int8=False` runs a model's layers in floating point, which is
    slower. `base` is a folder with the pretrained weights of `large` or `multilingual`; the default is
    `$DEPRS_BASE`, or else the Hugging Face hub.
    """
    if not isinstance(kernel, str | None):
        raise ArgumentError(f"kernel is one of {', '.join(_core.kernels())}, not {kernel!r}")
    tuning = Tuning(kernel, bool(int8), None if base is None else os.path.abspath(path_of(base)))  # noqa: PTH100
    return Parser._load(model, tuning, threads, () if language is None else language_codes(language))


class Parser(LoadedModel):
    """A loaded model. It is safe to share between threads, to fork and to pickle.

    Every call takes `language`, `entities`, `enhanced`, `confidence`, `exact`, `names`, `labels` and
    `on_error`. Those that read raw text also take `markup`, `newline` and `abbreviations`. All are
    as on the command line.
    """

    def __call__(self, text: str, **options: Unpack[TextKeywords]) -> Document:
        """Parse one text, with the options of `parse_text`."""
        if not isinstance(text, str):
            raise ArgumentError(f"expected one text, found {type(text).__name__}; for many, use parse_text")
        return self.parse_text([text], **options)[0]

    def parse(
        self,
        sentences: Iterable[Tokens],
        *,
        upos: Tags = None,
        xpos: Tags = None,
        **options: Unpack[TokenKeywords],
    ) -> list[Sentence]:
        """Parse token lists or Sentences, giving one new Sentence for each; an empty one for None.

        Heads and labels are always replaced, and other columns filled where they are missing; with
        `retag=True` all are predicted afresh. `upos` and `xpos` give a list of tags per sentence. With
        `on_error="skip"`, a bad sentence gives an empty one with an `error`.
        """
        chosen = Options.of(Route.TOKENS, options)
        given = [sentences] if isinstance(sentences, str) else list(_items(sentences, "token lists"))
        inputs = [_tokens(sentence) for sentence in given]
        for column, tags in (("upos", upos), ("xpos", xpos)):
            if tags is not None:
                tags = list(_items(tags, "tag lists"))
                if len(tags) != len(given) or any(isinstance(row, str) for row in tags):
                    raise ArgumentError("upos and xpos take one list of tags for each sentence")
                inputs = [_tagged(own, column, row) for own, row in zip(inputs, tags, strict=True)]
        observer = Observer()
        job = self._engine.document_job(replace(chosen, parse=replace(chosen.parse, reparse=True)))
        parsed, stats = job.parse_sentences(inputs, observer)
        _raise_first([sentence.error for sentence in parsed], "sentence", chosen)
        observer.warn_of_unparsed(stats["unparsed"])
        return parsed

    def tag(self, sentences: Iterable[Tokens], **options: Unpack[TokenKeywords]) -> list[Sentence]:
        """As `parse`, but heads and labels stay as they are."""
        options["tags_only"] = True
        return self.parse(sentences, **options)

    def parse_text(self, texts: Iterable[str | None], **options: Unpack[TextKeywords]) -> list[Document]:
        """Split each text into sentences and words, and parse them.

        None and NaN give an empty Document, and so does a text in a language that no model covers.
        """
        chosen = Options.of(Route.TEXTS, options)
        return _documents(
            self._engine.document_job(chosen), list(_items(texts, "texts")), chosen, Observer(), 0
        )

    @overload
    def pipe(
        self,
        texts: Iterable[str | None],
        *,
        as_tuples: Literal[False] = False,
        batch_size: int | None = None,
        **options: Unpack[TextKeywords],
    ) -> Iterator[Document]: ...
    @overload
    def pipe(
        self,
        texts: Iterable[tuple[str | None, Context]],
        *,
        as_tuples: Literal[True],
        batch_size: int | None = None,
        **options: Unpack[TextKeywords],
    ) -> Iterator[tuple[Document, Context]]: ...
    def pipe(
        self,
        texts: Iterable[Any],
        *,
        as_tuples: bool = False,
        batch_size: int | None = None,
        **options: Unpack[TextKeywords],
    ) -> Iterator[Any]:
        """As `parse_text`, but lazily, holding at most `batch_size` texts (256 per thread) at a time.

        With `as_tuples`, (text, anything) pairs go in and (Document, that same thing) pairs come out.
        """
        if batch_size is not None and not (isinstance(batch_size, int) and batch_size >= 1):
            raise ArgumentError("batch_size must be at least 1")
        chosen, items = Options.of(Route.TEXTS, options), _items(texts, "texts")
        job, observer = self._engine.document_job(chosen), Observer()
        pairs = map(_pair, items) if as_tuples else ((text, None) for text in items)

        def results() -> Iterator[Any]:
            done = 0
            while batch := _take(pairs, batch_size or 256 * self.threads, self.threads << 18):
                documents = _documents(job, [text for text, _ in batch], chosen, observer, done)
                yield from (
                    zip(documents, (context for _, context in batch), strict=True) if as_tuples else documents
                )
                done += len(batch)

        return results()

    def parse_arrow(self, column: Any, **options: Unpack[TextKeywords]) -> Any:
        """Parse an Arrow column of texts or token lists into a `ChunkedArray` with a list of words per row.

        The type is `deprs.tables.words_type()`. Null gives null, and so does a language that no model
        covers. With `on_error="skip"` the result is a Table of `words` and `error`, where a bad row has
        null and its cause.
        """
        from .tables import parse_column

        return parse_column(self, column, Options.of(Route.TEXTS, options))


def _documents(
    job: _core.Job, texts: list[Any], options: Options, observer: Observer, first: int
) -> list[Document]:
    texts = [None if _is_null(text) else text for text in texts]
    rows, stats = job.parse_texts(texts, observer)
    documents = []
    for text, (sentences, language, is_guess, fault) in zip(texts, rows, strict=True):
        if not isinstance(text, str | None):
            fault = f"expected a str, found {type(text).__name__}"
        documents.append(
            Document(
                text,
                sentences,
                fault,
                None if language == "und" and sentences else language,
                is_guess,
            )
        )
    _raise_first([document.error for document in documents], "text", options, first)
    observer.warn_of_unparsed(stats["unparsed"])
    return documents


def _is_null(value: object) -> bool:
    """pandas has NaN, or its own NA, for a missing text."""
    return not isinstance(value, str) and (
        value is None or (str(value) in ("nan", "<NA>") and not isinstance(value, bytes))
    )


def _items(given: Any, noun: str) -> Iterator[Any]:
    """The items of a list or column. Iterating over a table or a dict would give its column names."""
    kind = type(given).__name__
    if isinstance(given, str | bytes):
        raise ArgumentError(f"expected a list of {noun}; put a single one in a list")
    is_table = any(hasattr(type(given), name) for name in ("columns", "column_names"))
    if isinstance(given, Mapping) or is_table:
        raise ArgumentError(
            f"expected a list or column of {noun}, found a whole {kind}; pick its column, or use "
            "deprs.tables.parse_table"
        )
    if not isinstance(given, Iterable):
        raise ArgumentError(f"expected a list of {noun}, found {kind}")
    # The items of an Arrow column are scalars of its own.
    return iter(given.to_pylist() if hasattr(given, "to_pylist") else given)


def _pair(item: Any) -> tuple[Any, Any]:
    if not isinstance(item, tuple | list) or len(item) != 2:
        raise ArgumentError(
            f"with as_tuples, each item is a pair of a text and anything, not {repr(item)[:60]}"
        )
    return item[0], item[1]


def _tagged(
    tokens: Sentence | list[str], column: str, tags: Iterable[str | None] | None
) -> Sentence | list[str]:
    if tags is None:
        return tokens
    sentence = copy.copy(tokens) if isinstance(tokens, Sentence) else Sentence(tokens)
    setattr(sentence, column, list(_items(tags, "tags")))
    return sentence


def _tokens(sentence: Tokens) -> Sentence | list[str]:
    if isinstance(sentence, Sentence):
        return sentence
    if isinstance(sentence, str | bytes | Mapping | Document) or not (
        isinstance(sentence, Iterable) or _is_null(sentence)
    ):
        raise ArgumentError(
            f"parse takes a list of token lists, such as [['She', 'left']], "
            f"not of {type(sentence).__name__}; for raw text use parse_text"
        )
    return list(sentence) if isinstance(sentence, Iterable) else []


def _take(pairs: Iterator[tuple[Any, Any]], most: int, most_characters: int) -> list[tuple[Any, Any]]:
    batch = []
    for text, context in islice(pairs, most):
        batch.append((text, context))
        most_characters -= len(text) if isinstance(text, str) else 0
        if most_characters <= 0:
            break
    return batch


def _raise_first(faults: list[str | None], noun: str, options: Options, first: int = 0) -> None:
    for index, fault in enumerate(faults, first):
        if fault and options.read.on_error == "fail":
            raise InputError(f"the {noun} at index {index}: {fault}")
