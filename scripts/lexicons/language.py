"""What a source of lemmas knows of a language: its text, and its commonest words."""

from __future__ import annotations

import lzma
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

_IRREGULAR_VERBS = Path(__file__).parent / "irregular_verbs"


class Entry(NamedTuple):
    """A line of a lexicon, in UniMorph's columns."""

    lemma: str
    form: str
    features: str


@dataclass(frozen=True)
class Language:
    code: str
    #: It holds the language's text as `*.txt.xz`.
    folder: Path
    #: So many of the commonest forms are kept, beside those of the text. That keeps the models small.
    forms: int

    @cached_property
    def text(self) -> str:
        files = sorted(self.folder.glob("*.txt.xz"))
        return "\n".join(lzma.decompress(file.read_bytes()).decode() for file in files)

    @cached_property
    def frequencies(self) -> dict[str, float]:
        """wordfreq's words, commonest first. Its subtitles have the first and second persons."""
        from wordfreq import get_frequency_dict

        known = get_frequency_dict("nb" if self.code == "no" else self.code)
        return {word: share for word, share in known.items() if word.isalpha()}

    def frequency(self, word: str) -> float:
        return self.frequencies.get(word.casefold(), 0.0)

    @cached_property
    def words(self) -> set[str]:
        """The forms to keep, in lower case."""
        in_text = set(re.findall(r"[^\W\d_]+", self.text.lower()))
        return {word for word in in_text if self.frequency(word)} | set(list(self.frequencies)[: self.forms])

    def has(self, form: str) -> bool:
        """Whether the form is to be kept. wordfreq writes "ss" for "ß", and Russians mostly "е" for "ё"."""
        return form in self.words or form.casefold().replace("ё", "е") in self.words

    def irregular_verbs(self) -> Iterator[list[str]]:
        """Each verb of the language's list: its infinitive, and then what the list's first line says."""
        text = (_IRREGULAR_VERBS / f"{self.code}.txt").read_text("utf-8")
        lines = (line for line in text.splitlines() if not line.startswith("#"))
        return (verb.split() for line in lines for verb in line.split(";"))
