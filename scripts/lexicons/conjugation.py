"""The forms of verbs and adjectives, by each language's rules and its list of irregular verbs.

The rules give more forms than exist. Only those that are words are kept.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from .language import Entry, Language

_GERMAN_PARTICLES = """
    ab an auf aus bei dar durch ein entgegen fest fort frei her heran heraus herein herum herunter hervor
    hin hinaus hinein hinzu hoch los mit nach nieder rein raus runter statt teil um unter vor voran
    voraus vorbei weg weiter wieder zu zurück zusammen über
""".split()
_GERMAN_PREFIXES = """
    be emp ent er ge hinter miss über um unter ver voll wider zer
""".split()
_GERMAN_ADJECTIVES_IN_E = """
    böse feige gerade leise lose müde öde präzise solide träge weise
""".split()
_DUTCH_PARTICLES = """
    aan achter af binnen bij door in mee na neer om op over samen terug toe uit vast voor weg
""".split()
_DUTCH_PREFIXES = ["be", "er", "ge", "her", "om", "onder", "ont", "over", "ver", "voor"]
_SPANISH_ENDINGS = """o a as an amos áis e es en emos éis é ás á án í ía ías íamos íais ían iste imos isteis
ieron eron ió ó iendo endo iera ieras iéramos ieran iese ieses iesen era eran os"""


def _is_likely(language: Language, infinitive: str, forms: list[str]) -> bool:
    """A word that is far rarer than its supposed forms is not their verb."""
    commonest = sorted(map(language.frequency, set(forms) - {infinitive}))[-2]
    return 0 < commonest < 25 * language.frequency(infinitive)


def _umlauted(stem: str) -> str:
    return re.sub("[aou](?!u)", lambda vowel: "äöü"["aou".index(vowel[0])], stem, count=1)


def _german_present(infinitive: str) -> tuple[str, list[str]]:
    """The stem with the "e" that its endings need, and the regular forms of the present."""
    stem = re.sub("e?n$", "", infinitive)
    linked = stem + "e" if re.search("[dt]$|[^aeiouäöülrmnh][mn]$|ch[mn]$", stem) else stem
    second = linked + ("t" if linked.endswith(tuple("sßxz")) else "st")
    return linked, [infinitive, stem, stem + "e", re.sub("el$", "le", stem), second, linked + "t"]


def _german_strong(infinitive: str, third: str, past: str) -> list[str]:
    stem = third if infinitive.endswith("ten") else third.removesuffix("t")
    subjunctive = _umlauted(past.removesuffix("e"))
    forms = [
        *_german_present(infinitive)[1],
        third,
        stem,
        stem + ("t" if stem.endswith(tuple("sß")) else "st"),
    ]
    forms += (past + ending for ending in ("", "st", "est", "t", "et", "n", "en"))
    forms += (subjunctive + ending for ending in ("e", "est", "et", "en"))
    return forms


def german_verbs(language: Language, known: Iterable[str]) -> Iterator[Entry]:
    """`known` are infinitives. More are found among the words, by their participles."""
    strong = {}
    for infinitive, third, past, participle in language.irregular_verbs():
        forms = _german_strong(infinitive, third, past)
        strong[infinitive] = [*forms, participle]
        for prefix in _GERMAN_PREFIXES:
            inseparable = [*forms, re.sub("^ge(?!ssen)", "", participle)]
            strong.setdefault(prefix + infinitive, [prefix + form for form in inseparable])
    # "gefallen" and "gehören" are verbs of their own, but "gelesen" is not.
    strong = {
        verb: forms for verb, forms in strong.items() if not verb.startswith("ge") or verb[2:] not in strong
    }
    strong["gefallen"] = ["ge" + form for form in _german_strong("fallen", "fällt", "fiel")]
    strong["gestehen"] = ["ge" + form for form in [*_german_strong("stehen", "steht", "stand"), "standen"]]
    strong["sein"] = "sein bin bist ist sind seid sei seien war warst waren wäre wärst wären gewesen".split()
    inflected = {form for verb, forms in strong.items() for form in forms if form != verb}
    inflected |= {particle + form for particle in _GERMAN_PARTICLES for form in inflected}

    def weak(infinitive: str) -> list[str]:
        linked, present = _german_present(infinitive)
        return [*present, *(linked + ending for ending in ("te", "test", "tet", "ten")), f"ge{linked}t"]

    def is_weak(word: str) -> bool:
        linked = _german_present(word)[0]
        has_forms = sum(bool(language.frequency(linked + ending)) for ending in ("t", "te", "ten", "st")) >= 3
        # "leisen" and "waren" seem to have a past, but their participles show that they are no verbs.
        takes_ge = not (word.startswith((*_GERMAN_PREFIXES, *_GERMAN_PARTICLES)) or word.endswith("ieren"))
        has_participle = not takes_ge or 3000 * language.frequency(f"ge{linked}t") > language.frequency(word)
        is_infinitive = word.endswith(("en", "ern", "eln")) and has_forms and has_participle
        return is_infinitive and _is_likely(language, word, weak(word))

    infinitives = {word for word in {*known, *language.words} if is_weak(word) and word not in inflected}
    # A past such as "machten" has no past of its own, as "warten" has.
    pasts = {f"{_german_present(verb)[0]}ten" for verb in infinitives}
    infinitives -= {past for past in pasts if not language.frequency(f"ge{past[:-1]}t")}
    simple = {**{verb: [own for own in weak(verb) if own not in inflected] for verb in infinitives}, **strong}
    paradigms = dict(simple)
    for particle in _GERMAN_PARTICLES:
        for verb, forms in simple.items():
            if language.frequency(particle + verb):
                separable = [particle + form for form in [*forms, f"zu{verb}"]]
                paradigms[particle + verb] = separable + (strong.get(particle + verb) or [])
    for verb, forms in paradigms.items():
        # Before 1996 "muss" was spelled "muß".
        spellings = {spelling for form in forms for spelling in (form, re.sub("ss(?=t|$)", "ß", form))}
        yield from (Entry(verb, form, "V") for form in spellings if language.frequency(verb))


def german_adjectives(language: Language) -> Iterator[Entry]:
    """An adjective is a word that has the endings which no noun or verb has all of."""
    endings = ("e", "en", "er", "es", "em")
    stems = {
        word: re.sub("(?<=[ae]u)er$", "r", re.sub("el$", "l", word)).removesuffix("e")
        for word in language.words
    }
    found = {
        word: stem
        for word, stem in stems.items()
        if len(word) > 2
        and all(language.frequency(stem + ending) for ending in ("e", "en", "er", "es"))
        and (language.frequency(stem + "em") or word.endswith(("ig", "lich", "isch", "bar", "los", "end")))
        and word.endswith("e") == (f"{stem}e" in _GERMAN_ADJECTIVES_IN_E)
    }
    found["hoch"] = found.pop("hoh", "hoh")
    degrees = {
        word: {own + degree for own in (stem, _umlauted(stem)) for degree in ("er", "st", "est")}
        for word, stem in found.items()
    }
    compared = set().union(*degrees.values())
    for word, stem in found.items():
        if word not in compared and stem not in compared and f"{word}e" not in _GERMAN_ADJECTIVES_IN_E:
            forms = {word} | {own + ending for own in (stem, *degrees[word]) for ending in endings}
            yield from (Entry(word, form, "ADJ") for form in forms | {f"{stem}er", f"{_umlauted(stem)}er"})


def _dutch_stems(infinitive: str) -> set[str]:
    """Spelling does not tell "tekenen" from "nemen", so a long vowel is tried both ways."""
    stem = re.sub(r"([^aeiou])\1$", r"\1", infinitive.removesuffix("en"))
    doubled = re.sub("(?<![aeiou])([aeou])([^aeiouwx])$", r"\1\1\2", stem)
    stems = {stem} if stem != infinitive.removesuffix("en") else {doubled}
    if re.search("[aeiou].*[^aeiou]e[lnrm]$", stem):
        stems.add(stem)
    return {re.sub("v$", "f", re.sub("z$", "s", own)) for own in stems}


def dutch_verbs(language: Language, known: Iterable[str]) -> Iterator[Entry]:
    def present(infinitive: str) -> list[str]:
        return [infinitive, *(stem + ending for stem in _dutch_stems(infinitive) for ending in ("", "t"))]

    def weak(infinitive: str) -> list[str]:
        mark = "t" if re.search("([tkfspx]|ch)en$", infinitive) else "d"
        pasts = [stem + mark for stem in _dutch_stems(infinitive)]
        participles = [re.sub(r"(.)\1$", r"\1", past) for past in pasts]
        forms = [past + ending for past in pasts for ending in ("e", "en")]
        return [*present(infinitive), *forms, *participles, *(f"ge{own}" for own in participles)]

    strong = {}
    for infinitive, *pasts, participle in language.irregular_verbs():
        forms = [*present(infinitive), *pasts]
        strong[infinitive] = [*forms, participle]
        for prefix in _DUTCH_PREFIXES:
            if prefix != "ge" and language.frequency(prefix + infinitive):
                strong.setdefault(
                    prefix + infinitive, [prefix + own for own in [*forms, participle.removeprefix("ge")]]
                )
    inflected = {form for verb, forms in strong.items() for form in forms if form != verb}

    def is_weak(word: str) -> bool:
        has_forms = sum(bool(language.frequency(form)) for form in set(weak(word))) >= 5
        return word.endswith("en") and has_forms and _is_likely(language, word, weak(word))

    infinitives = {word for word in language.words if is_weak(word)} | {
        own for own in known if own.endswith("en")
    }
    simple = {**{verb: weak(verb) for verb in infinitives - inflected}, **strong}
    for verb, forms in simple.items():
        for particle in ["", *_DUTCH_PARTICLES]:
            if language.frequency(particle + verb):
                yield from (Entry(particle + verb, particle + form, "V") for form in forms)


def listed_verbs(language: Language) -> Iterator[Entry]:
    """In the list, a word with a leading `=` is a whole form, and any other a stem for Spanish endings."""
    for infinitive, *stems in language.irregular_verbs():
        for stem in stems:
            forms = [stem[1:]] if stem.startswith("=") else [stem + own for own in _SPANISH_ENDINGS.split()]
            yield from (Entry(infinitive, form, "V") for form in forms)


def regular_plurals(language: Language) -> Iterator[Entry]:
    """A listed Spanish verb keeps its plain stem for "we" and "you": "podemos", though "puedo"."""
    for infinitive, *_ in language.irregular_verbs():
        yield from (Entry(infinitive, infinitive[:-1] + ending, "V") for ending in ("mos", "d"))
