"""Lemmas from the stems of Hunspell's dictionaries."""

from __future__ import annotations

import os
import re
import subprocess
import unicodedata
from collections.abc import Iterable, Iterator

from .language import Entry, Language

_FRENCH_CLASSES = {"nom": "N", "adj": "ADJ", "adv": "ADV"}


def _run(dictionary: str, flag: str, words: Iterable[str]) -> list[list[str]]:
    command = ["hunspell", "-d", dictionary, "-i", "utf-8", flag]
    environment = {**os.environ, "LC_ALL": "C.UTF-8"}
    text = "\n".join(sorted(words))
    done = subprocess.run(command, input=text, env=environment, capture_output=True, text=True, check=True)
    return [line.split() for line in done.stdout.splitlines() if line]


def correct(dictionary: str, words: Iterable[str]) -> set[str]:
    """Those of `words` that the dictionary has."""
    return {line[0] for line in _run(dictionary, "-G", words)}


def stems(dictionary: str, words: Iterable[str], *, keeps_prefixes: bool = True) -> Iterator[Entry]:
    """A dictionary takes a prefix such as "re" for inflection too, where a lemma keeps it."""
    for form, *found in _run(dictionary, "-s", words):
        for stem in found:
            # The stem's vowel may have changed, as in "prefiro" from "ferir".
            starts = (form.find(stem[:letters]) for letters in ((3,) if form[0] == stem[0] else (3, 2, 1)))
            start = next((own for own in starts if own >= 0), 0) if keeps_prefixes else 0
            yield Entry(form[:start] + stem, form, "_")


def _is_inflection(lemma: str, form: str) -> bool:
    """Whether `form` is the plural or the feminine of a Spanish or Portuguese word, or that word."""
    lemma, form = (
        re.sub("[\u0300-\u0303]", "", unicodedata.normalize("NFD", word)) for word in (lemma, form)
    )
    shared = max(length for length in range(len(lemma) + 1) if form.startswith(lemma[:length]))
    return len(lemma) - shared <= 2 and bool(re.fullmatch("s?|[aco]?es|e?is|ns|(i|on)?as?", form[shared:]))


def with_verbs(entries: Iterable[Entry], gerunds: dict[str, str]) -> Iterator[Entry]:
    """Marks as a verb each lemma that has a form with the ending of a gerund or a participle."""
    entries = list(entries)
    verbs = {
        lemma
        for lemma, form, _ in entries
        if any(lemma.endswith(ending) and re.search(marks, form) for ending, marks in gerunds.items())
    }
    for lemma, form, _ in entries:
        if lemma in verbs:
            yield Entry(lemma, form, "V")
        if lemma in verbs and form not in (lemma, f"{lemma}es"):
            continue
        if _is_inflection(lemma, form):
            # A feminine noun is a word of its own: "bomba" is not a form of "bombo".
            is_feminine = re.search("as?$", form) and not re.search("[aá]s?$", lemma)
            yield Entry(form.removesuffix("s") if is_feminine else lemma, form, "N")
            if not (is_feminine and re.search("[aei]r$", lemma)):
                yield Entry(lemma, form, "ADJ")
        elif not form.endswith("s"):
            # The dictionary also derives "pianista" from "piano", and that is a word of its own.
            yield Entry(form, form, "N")


def french(language: Language) -> Iterator[Entry]:
    """This dictionary has parts of speech."""
    for form, *fields in _run("fr_FR", "-m", language.words):
        values = {name: [own[3:] for own in fields if own.startswith(name)] for name in ("st:", "po:")}
        for stem in values["st:"][:1]:
            classes = ("V" if re.match(r"v\d", tag) else _FRENCH_CLASSES.get(tag) for tag in values["po:"])
            if not any(field.startswith("dp:") for field in fields):
                yield from (Entry(stem, form, features) for features in classes if features)
