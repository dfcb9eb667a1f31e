"""Marks the verb forms onto which Spanish and Italian write pronouns, and drops the forms that have some."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator

from .language import Entry, Language

#: Only so many of the commonest verbs are marked, which keeps the models small.
_VERBS = 3500
#: So many keep even their rare forms.
_WHOLE_VERBS = 500
_PRONOUNS = {
    "es": "(me|te|se|nos|os)?(l[aoe]s?)|me|te|se|nos|os",
    "it": "(me|te|se|ce|ve|glie)(l[oaie]|ne)|mi|ti|si|ci|vi|gli|l[oaie]|ne",
}
#: The orders that no rule gives.
_IRREGULAR = {
    "es": {"di": "decir", "haz": "hacer", "pon": "poner", "sal": "salir", "ten": "tener", "ven": "venir"}
    | {"ve": "ir", "da": "dar", "de": "dar", "den": "dar", "ir": "ir"},
    "it": {"di": "dire", "da": "dare", "fa": "fare", "sta": "stare", "va": "andare"},
}


def _without_stress(word: str) -> str:
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", word).replace("\u0301", ""))


def _role(code: str, verb: str, form: str) -> str | None:
    """UniMorph's feature for a form that takes pronouns."""
    if form == (verb if code == "es" else re.sub("r?re$", "r", verb)):
        return "NFIN"
    if form.endswith("ndo"):
        return "V.CVB"
    # An order has the present's stem, where other tenses add a syllable.
    ending = re.search("([ae]n?|[ae]mos)$" if code == "es" else "([ai]|[aei]te|iamo)$", form)
    stem = re.sub("[aeií]re?$", "", verb)
    if not ending:
        return None
    added = form[len(stem) : ending.start()] if form.startswith(stem) else ""
    is_other_tense = re.search("[rbvíá]|s[ets]", added) and added != "isc"
    return None if is_other_tense or len(form[: ending.start()]) > len(stem) + 3 else "IMP"


def with_hosts(language: Language, entries: Iterable[Entry]) -> Iterator[Entry]:
    code, entries = language.code, set(entries)
    entries |= {Entry(verb, form, "V") for form, verb in _IRREGULAR[code].items()}
    verbs = {entry.lemma for entry in entries if entry.features == "V"}
    entries |= {Entry(verb, verb, "V") for verb in verbs}
    if code == "it":
        entries |= {Entry(verb, re.sub("r?re$", "r", verb), "V") for verb in verbs}

    hosts: dict[str, set[str]] = defaultdict(set)
    for verb, form, features in entries:
        if features == "V" and (_role(code, verb, form) or _IRREGULAR[code].get(form) == verb):
            hosts[form].add(verb)

    def carriers(form: str) -> set[str]:
        """The verbs of which `form` may be a form with pronouns. But "durante" is not "duran" and "te"."""
        starts = (form[:cut] for cut in range(2, len(form)) if re.fullmatch(_PRONOUNS[code], form[cut:]))
        spelled = (
            own for own in starts if code == "it" or re.search("[áéíóú]|r$", own) or own in _IRREGULAR[code]
        )
        return {verb for start in spelled for verb in hosts.get(_without_stress(start), ())}

    ranked = sorted(sorted(verbs), key=lambda verb: -language.frequency(verb))
    marked, whole = set(ranked[:_VERBS]), set(ranked[:_WHOLE_VERBS])
    inflecting = {entry.lemma for entry in entries if entry.lemma != entry.form and entry.features != "V"}
    for lemma, form, features in entries:
        # The Spanish dictionary lists some forms with pronouns as words of their own.
        is_noun = features != "V" and (code == "it" or lemma in inflecting)
        is_carried = any(
            language.frequency(verb) >= language.frequency(lemma) or features != "V"
            for verb in carriers(form)
        )
        is_participle = code == "it" and re.search("[aiu]t[aeio]$", form)
        if is_carried and not (is_noun or is_participle):
            continue
        if features == "V" and lemma in marked and lemma in hosts.get(form, ()):
            yield Entry(lemma, form, f"V;{_role(code, lemma, form) or 'IMP'}")
        elif form in language.words or lemma in whole or (is_carried and lemma in marked):
            yield Entry(lemma, form, features)
