"""Copies of labelled sentences in the shapes that edited text lacks and users bring.

They are headlines, capitals, and writing without capitals, punctuation or accents.
Each keeps the original's labels.
"""

from __future__ import annotations

import random
import unicodedata
from collections.abc import Callable, Iterator, Mapping

from ..document import Sentence

_LONGEST_HEADLINE = 16
_FINAL_STOPS = (".", "?", "。", "।", "؟")
_NAMES = ("-PER", "-ORG", "-LOC")
#: What English title case leaves in small letters.
_MINOR = {"ADP", "DET", "CCONJ", "PART"}
#: Without the keys for them, German writes its umlauts out, and Russian drops the dots of one letter.
_PLAIN_LETTERS: dict[str, Mapping[int, str | int | None]] = {
    "de": str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue", "ß": "ss"}),
    "ru": str.maketrans("ёЁ", "еЕ"),
}


def copies_of(sentence: Sentence, language: str, chance: random.Random) -> Iterator[Sentence]:
    """Now and then a copy in another shape, and more often one in which the names lack their usual case."""
    for copy in _any_copy(sentence, language, chance.random()), _recased(sentence, chance.random()):
        if copy and copy.forms != sentence.forms:
            yield copy


def _recased(sentence: Sentence, draw: float) -> Sentence | None:
    if draw > 0.26:
        return None
    names = [word.id - 1 for word in sentence if (word.ner or "").endswith(_NAMES)]
    if not names:
        return None
    if draw > 0.12:
        return _respelled(sentence, str.lower)
    if draw > 0.06:
        return _respelled(sentence, str.upper)
    # Forms and contracts have names in capitals, or only the surname.
    copy = without(sentence, lambda _: False)
    for word in names if draw > 0.02 else [word for word in names if word + 1 not in names]:
        copy.forms[word] = copy.forms[word].upper()
    return copy


def _any_copy(sentence: Sentence, language: str, draw: float) -> Sentence | None:
    def is_punctuation(word: int) -> bool:
        return sentence.upos[word] == "PUNCT"

    if len(sentence) <= _LONGEST_HEADLINE and sentence.forms[-1] in _FINAL_STOPS and draw < 0.16:
        return _headline(sentence, terse=draw < 0.08, title_case=language == "en")
    if draw > 0.97:
        return _respelled(without(sentence, is_punctuation), str.lower)
    if draw > 0.94:
        return _respelled(sentence, str.lower)
    if draw > 0.925:
        return without(sentence, is_punctuation)
    if draw > 0.918:
        return _respelled(sentence, str.upper)
    return _respelled(sentence, lambda form: _unaccented(form, language)) if draw > 0.87 else None


def _unaccented(form: str, language: str) -> str:
    if language in _PLAIN_LETTERS:
        return form.translate(_PLAIN_LETTERS[language])
    # In other scripts, a combining mark is a vowel or a part of its letter.
    bases = (unicodedata.normalize("NFD", letter)[0] for letter in form)
    return "".join(base if base.isascii() else letter for base, letter in zip(bases, form, strict=True))


def _headline(sentence: Sentence, *, terse: bool, title_case: bool) -> Sentence:
    """Without the final stop and, if `terse`, without articles."""

    def is_dropped(word: int) -> bool:
        is_article = sentence.deprels[word] == "det" and "PronType=Art" in (sentence.feats[word] or "")
        return (terse and is_article) or (word == len(sentence) - 1 and sentence.forms[word] != "?")

    copy = without(sentence, is_dropped)
    for word, form in enumerate(copy.forms):
        is_major = copy.upos[word] not in _MINOR or (len(form) > 3 and form.isalpha())
        if word == 0 or (title_case and is_major):
            copy.forms[word] = form[0].upper() + form[1:]
    return copy


def _respelled(sentence: Sentence, spell: Callable[[str], str]) -> Sentence:
    copy = without(sentence, lambda _: False)
    # Python leaves the dot of a Turkish İ behind, as a mark of its own.
    copy.forms = [spell(form).replace("i\u0307", "i") for form in copy.forms]
    return copy


def without(sentence: Sentence, is_dropped: Callable[[int], bool]) -> Sentence:
    """A copy without those of the words that are leaves of the tree and start no entity."""
    heads, tags = sentence.heads.tolist(), [word.ner for word in sentence]
    kept = [
        word
        for word, head in enumerate(heads)
        if head == 0 or word + 1 in heads or (tags[word] or "").startswith("B") or not is_dropped(word)
    ]
    places = {0: 0, **{word + 1: place for place, word in enumerate(kept, 1)}}
    return Sentence(
        [sentence.forms[word] for word in kept],
        upos=[sentence.upos[word] for word in kept],
        xpos=[sentence.xpos[word] for word in kept],
        feats=[sentence.feats[word] for word in kept],
        heads=[places[heads[word]] for word in kept],
        deprels=[sentence.deprels[word] for word in kept],
        misc=[f"NER={tags[word]}" if tags[word] else None for word in kept],
    )
