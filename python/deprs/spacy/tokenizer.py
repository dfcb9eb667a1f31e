"""Tokens for the languages that spaCy cannot cut, and a faster form of its English rules."""

# Annotations here are not postponed: spaCy before 3.8.12 cannot check a factory's if they are strings.

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import DummyTokenizer, registry
from spacy.vocab import Vocab

from .. import _core
from .analysis import Analyser
from .shared import Source, shared_analyser

NAME = "deprs.Tokenizer.v1"
#: spaCy remembers how it cut only the first 10,000 strings that it meets. This many take about 15 MB.
_CACHE_SIZE = 200_000


class Tokenizer(DummyTokenizer):  # type: ignore[misc]
    """Cuts text with a model's segmenter. A contraction is one token, and `doc.text` is the text."""

    def __init__(self, vocab: Vocab, source: Source) -> None:
        self.vocab, self._source = vocab, source

    def __reduce__(self) -> tuple[type["Tokenizer"], tuple[Vocab, Source]]:
        return Tokenizer, (self.vocab, self._source)

    @cached_property
    def _analyser(self) -> Analyser:
        return shared_analyser(self._source)

    def __call__(self, text: str) -> Doc:
        words: list[str] = []
        spaces: list[bool] = []
        done = 0
        for start, end in [*_core.token_offsets(self._analyser.job, text), (len(text), len(text))]:
            # As in spaCy, one space belongs to the token before it, and all else between tokens is a token.
            if words and text.startswith(" ", done, start):
                spaces[-1], done = True, done + 1
            for word in filter(None, (text[done:start], text[start:end])):
                words.append(word)
                spaces.append(False)
            done = end
        return Doc(self.vocab, words, spaces)

    def pipe(self, texts: Iterable[str], **_: object) -> Iterator[Doc]:
        return map(self, texts)


@registry.tokenizers(NAME)  # type: ignore[untyped-decorator]
def make_tokenizer(language: str, model: str) -> Callable[[Language], Tokenizer]:
    return lambda nlp: Tokenizer(nlp.vocab, Source(language, model))


def speed_up_english(nlp: Language) -> None:
    """Let spaCy's English patterns give up at once where none of their many choices can match.

    The tokens stay the same, and the tokenizer stays spaCy's own, so a script can still change its rules.
    """
    tokenizer = nlp.tokenizer
    guards = {
        # Only a currency or a unit begins with a letter: as a prefix in "US$5", or as a suffix after a digit.
        "prefix_search": r"^(?![a-z0-9]|[A-Z][a-z])",
        "suffix_search": "(?:(?![A-Za-z0-9])|(?<=[0-9])(?![0-9]))",
        "infix_finditer": "(?![A-Za-z0-9])",
        "url_match": r"(?=[^.]*\.)",
    }
    # Each change of a pattern would make spaCy read all its special cases again.
    rules, tokenizer.rules = tokenizer.rules, {}
    for name, guard in guards.items():
        method = getattr(tokenizer, name)
        guarded = re.compile(f"{guard}(?:{method.__self__.pattern.removeprefix('(?u)')})")
        setattr(tokenizer, name, getattr(guarded, method.__name__))
    tokenizer.rules, tokenizer.max_cache_size = rules, _CACHE_SIZE
