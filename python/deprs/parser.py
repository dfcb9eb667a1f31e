"""The parser."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload

from . import _core
from .errors import ArgumentError, InputError
from .files import PathLike
from .jobs.feed import Stream, parse_in_memory
from .loaded_model import LoadedModel
from .options import Abbreviations, Call, Markup, Newline
from .options import OnError as OnError
from .sentence import Document, Sentence

if TYPE_CHECKING:
    import pyarrow as pa

Context = TypeVar("Context")
Tokens = Sentence | Sequence[str] | None
Tags = Iterable[Sequence[str | None] | None] | None
#: Texts go to the core so many at a time, or fewer if they are long.
_BLOCK_TEXTS, _BLOCK_CHARACTERS = 4096, 1 << 20


def load(
    model: PathLike | None = None,
    *,
    threads: int = 1,
    kernel: str | None = None,
    int8: bool = True,
    base: PathLike | None = None,
) -> Parser:
    """Load a model: a file, a bundled one (`default`, `fast` or `large`), or `hf://OWNER/REPO/FILE`.

    `threads` caps the threads of each call, the caller's included. `kernel` names an instruction set
    from `deprs.kernels()`; the default is `$DEPRS_KERNEL`, or else the fastest. `int8=False` runs a
    model's layers in floating point, which is slower. `base` is a folder with the pretrained weights of
    `large`; the default is `$DEPRS_BASE`, or else the Hugging Face hub.
    """
    return Parser._load(model, threads=threads, kernel=kernel, int8=int8, base=base)


class Parser(LoadedModel):
    """A loaded model. It is safe to share between threads, to fork and to pickle."""

    def __call__(self, text: str, **options: Any) -> Document:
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
        retag: bool = False,
        exact: bool = False,
        confidence: bool = False,
        enhanced: bool = False,
        on_error: OnError = "fail",
    ) -> list[Sentence]:
        """Parse token lists or Sentences, giving one new Sentence for each; an empty one for None.

        Heads and labels are always replaced, and other columns filled where they are missing.
        `upos` and `xpos` give a list of tags per sentence. `retag` predicts every column afresh,
        `exact` turns pruning off, `confidence` adds `head_probs`, and `enhanced` fills `deps`.
        With `on_error="skip"`, a bad sentence gives an empty one with an `error`.
        """
        call = Call.of(
            self.threads,
            on_error=on_error,
            retag=retag,
            exact=exact,
            confidence=confidence,
            enhanced=enhanced,
        )
        return self._annotate(sentences, upos, xpos, call)

    def tag(
        self, sentences: Iterable[Tokens], *, retag: bool = False, on_error: OnError = "fail"
    ) -> list[Sentence]:
        """As `parse`, but heads and labels stay as they are."""
        call = Call.of(self.threads, on_error=on_error, retag=retag, tags_only=True)
        return self._annotate(sentences, None, None, call)

    def _annotate(self, sentences: Iterable[Tokens], upos: Tags, xpos: Tags, call: Call) -> list[Sentence]:
        given = [sentences] if isinstance(sentences, str) else list(sentences)
        packed = [_pack(sentence) for sentence in given]
        for column, tags in ((2, upos), (3, xpos)):
            if tags is not None:
                tags = list(tags)
                if len(tags) != len(given) or any(isinstance(row, str) for row in tags):
                    raise ArgumentError("upos and xpos take one list of tags for each sentence")
                for (columns, *_), row in zip(packed, tags, strict=True):
                    columns[column] = columns[column] if row is None else list(row)
        parsed, faults, counts = self._engine.parse_sentences(packed, call)
        _raise_first(faults, "sentence", call)
        for job_counts in counts:
            call.count(job_counts)
        unpacked = map(Sentence._unpack, parsed)
        results = [Sentence([]) if fault else next(unpacked) for fault in faults]
        for result, source, fault in zip(results, given, faults, strict=True):
            result.error = fault
            if isinstance(source, Sentence) and not fault:
                result.offsets = source.offsets
        return results

    def parse_text(
        self,
        texts: Iterable[str | None],
        *,
        exact: bool = False,
        confidence: bool = False,
        enhanced: bool = False,
        markup: Markup = None,
        newline: Newline = "space",
        abbreviations: Abbreviations = None,
        on_error: OnError = "fail",
    ) -> list[Document]:
        """Split each text into sentences and words, and parse them. None gives an empty Document.

        `markup` strips HTML or Markdown, and offsets still point into the text as given. With
        `newline="sentence"` each line break ends a sentence. `abbreviations` is a list of words, or a
        file of them, whose full stop ends none.
        """
        call = Call.of(
            self.threads,
            on_error=on_error,
            exact=exact,
            confidence=confidence,
            enhanced=enhanced,
            markup=markup,
            newline=newline,
            abbreviations=abbreviations,
        )
        return self._documents(list(_texts(texts)), call)

    def _documents(self, texts: list[Any], call: Call, first: int = 0) -> list[Document]:
        documents: list[Document] = []

        def take(piece: _core.Piece, before: int) -> None:
            given = texts[before : before + piece.rows]
            faults = [
                None if isinstance(t, str | None) else f"expected a str, found {type(t).__name__}"
                for t in given
            ]
            for fault in piece.faults:
                faults[fault["row"]] = fault["cause"]
            _raise_first(faults, "text", call, first + before)
            for text, sentences, cause in zip(given, piece.take_sentences(), faults, strict=True):
                documents.append(Document(text, [Sentence._unpack(fields) for fields in sentences], cause))

        parse_in_memory(Stream(self._engine, call, "sentences"), _encoded(texts), take)
        return documents

    @overload
    def pipe(
        self,
        texts: Iterable[str | None],
        *,
        as_tuples: Literal[False] = False,
        batch_size: int | None = None,
        exact: bool = False,
        confidence: bool = False,
        enhanced: bool = False,
        markup: Markup = None,
        newline: Newline = "space",
        abbreviations: Abbreviations = None,
        on_error: OnError = "fail",
    ) -> Iterator[Document]: ...
    @overload
    def pipe(
        self,
        texts: Iterable[tuple[str | None, Context]],
        *,
        as_tuples: Literal[True],
        batch_size: int | None = None,
        exact: bool = False,
        confidence: bool = False,
        enhanced: bool = False,
        markup: Markup = None,
        newline: Newline = "space",
        abbreviations: Abbreviations = None,
        on_error: OnError = "fail",
    ) -> Iterator[tuple[Document, Context]]: ...
    def pipe(
        self,
        texts: Iterable[Any],
        *,
        as_tuples: bool = False,
        batch_size: int | None = None,
        exact: bool = False,
        confidence: bool = False,
        enhanced: bool = False,
        markup: Markup = None,
        newline: Newline = "space",
        abbreviations: Abbreviations = None,
        on_error: OnError = "fail",
    ) -> Iterator[Any]:
        """As `parse_text`, but lazily, holding at most `batch_size` texts (256 per thread) at a time.

        With `as_tuples`, (text, anything) pairs go in and (Document, that same thing) pairs come out.
        """
        if batch_size is not None and batch_size < 1:
            raise ArgumentError("batch_size must be at least 1")
        call = Call.of(
            self.threads,
            on_error=on_error,
            exact=exact,
            confidence=confidence,
            enhanced=enhanced,
            markup=markup,
            newline=newline,
            abbreviations=abbreviations,
        )
        pairs = iter(texts) if as_tuples else ((text, None) for text in _texts(texts))

        def results() -> Iterator[Any]:
            done = 0
            while batch := _take(pairs, batch_size or 256 * call.threads, call.threads << 18):
                documents = self._documents([text for text, _ in batch], call, done)
                yield from (
                    zip(documents, (context for _, context in batch), strict=True) if as_tuples else documents
                )
                done += len(batch)

        return results()

    def parse_arrow(
        self,
        column: Any,
        *,
        exact: bool = False,
        confidence: bool = False,
        enhanced: bool = False,
        markup: Markup = None,
        newline: Newline = "space",
        abbreviations: Abbreviations = None,
        on_error: OnError = "fail",
    ) -> pa.ChunkedArray:
        """Parse an Arrow column of texts or token lists into a list of word structs per row.

        The type is `deprs.tables.words_type()`. Null gives null, and empty gives empty. With
        `on_error="skip"` the result is a Table of `words` and `error`, where a bad row has null and
        its cause.
        """
        from .tables.assemble import parse_column

        call = Call.of(
            self.threads,
            on_error=on_error,
            exact=exact,
            confidence=confidence,
            enhanced=enhanced,
            markup=markup,
            newline=newline,
            abbreviations=abbreviations,
        )
        result = parse_column(self, column, call)
        return result if call.skip_errors else result["words"]


def _pack(sentence: Tokens) -> tuple[Any, ...]:
    if isinstance(sentence, Sentence):
        return sentence._pack()
    if isinstance(sentence, str | bytes) or not (sentence is None or isinstance(sentence, Iterable)):
        raise ArgumentError(
            f"parse takes a list of token lists, such as [['She', 'left']], "
            f"not of {type(sentence).__name__}; for raw text use parse_text"
        )
    return [[] if sentence is None else list(sentence), *[None] * 8], [], False


def _texts(texts: Iterable[Any]) -> Iterable[Any]:
    if isinstance(texts, str | bytes):
        raise ArgumentError("expected a list of texts; put a single text in a list")
    return texts


def _encoded(texts: list[Any]) -> Iterator[list[bytes]]:
    """Surrogates are let through, so that the core refuses their text alone."""
    pairs = ((text, None) for text in texts)
    while block := _take(pairs, _BLOCK_TEXTS, _BLOCK_CHARACTERS):
        yield [text.encode("utf-8", "surrogatepass") if isinstance(text, str) else b"" for text, _ in block]


def _take(pairs: Iterator[tuple[Any, Any]], most: int, most_characters: int) -> list[tuple[Any, Any]]:
    batch = []
    for text, context in islice(pairs, most):
        batch.append((text, context))
        most_characters -= len(text) if isinstance(text, str) else 0
        if most_characters <= 0:
            break
    return batch


def _raise_first(faults: list[str | None], noun: str, call: Call, first: int = 0) -> None:
    for index, fault in enumerate(faults, first):
        if fault and not call.skip_errors:
            raise InputError(f"the {noun} at index {index}: {fault}")


def _restore(*state: Any) -> Parser:
    """What the pickles of release 0.1 call."""
    return Parser._unpickle(*state)
