"""Writes lexicons for `deprs train --lexicon`, as `CODE.tsv` in UniMorph's columns.

    pip install spacy-lookups-data pymorphy3
    python scripts/make_lexicons.py text/ lexicons/

Italian is from Morph-it! and Russian from OpenCorpora, both under CC BY-SA. The other tables of those
packages state no licence, so German, Dutch and Spanish get only the irregular verbs that are listed
beside this script. Forms that the language's text lacks are left out, which keeps the models small.
"""

from __future__ import annotations

import gzip
import json
import lzma
import re
import sys
from collections.abc import Callable, Iterator
from importlib.resources import files
from pathlib import Path

Entry = tuple[str, str, str]
_SPANISH_ENDINGS = """o a as an amos e es en emos é ás á án í ía ías íamos ían iste imos ieron eron
ió ó iendo endo iera ieran iese era eran os"""
_RUSSIAN_CLASSES = {"NOUN": "N", "ADJF": "ADJ", "ADJS": "ADJ"}
_RUSSIAN_VERBS = ("VERB", "INFN", "PRTF", "PRTS", "GRND")


def listed_verbs(language: str) -> Iterator[list[str]]:
    text = (Path(__file__).parent / "irregular_verbs" / f"{language}.txt").read_text("utf-8")
    lines = (line for line in text.splitlines() if not line.startswith("#"))
    return (verb.split() for line in lines for verb in line.split(";"))


def german(_: set[str]) -> Iterator[Entry]:
    for infinitive, present, past, participle in listed_verbs("de"):
        plural = past + ("n" if past.endswith("e") else "en")
        subjunctive = re.sub(
            "[aou](?!u)", lambda vowel: "äöü"["aou".index(vowel[0])], past.rstrip("e"), count=1
        )
        for form in (present, past, f"{past}st", plural, f"{subjunctive}e", f"{subjunctive}en", participle):
            # Before 1996 "muss" was spelled "muß".
            for spelling in (form, re.sub("ss(?=t|$)", "ß", form)):
                yield infinitive, spelling, "V"


def dutch(_: set[str]) -> Iterator[Entry]:
    return ((infinitive, form, "V") for infinitive, *forms in listed_verbs("nl") for form in forms)


def spanish(_: set[str]) -> Iterator[Entry]:
    for infinitive, *stems in listed_verbs("es"):
        yield from ((infinitive, stem + ending, "V") for stem in stems for ending in _SPANISH_ENDINGS.split())


def italian(_: set[str]) -> Iterator[Entry]:
    for table, features in (("noun", "N"), ("verb", "V"), ("adj", "ADJ")):
        packed = files("spacy_lookups_data") / "data" / f"it_lemma_lookup_{table}.json.gz"
        yield from (
            (lemma, form, features)
            for form, lemma in json.loads(gzip.decompress(packed.read_bytes())).items()
        )


def russian(words: set[str]) -> Iterator[Entry]:
    from pymorphy3 import MorphAnalyzer

    analyzer = MorphAnalyzer()
    for word in filter(analyzer.word_is_known, words):
        for reading in analyzer.parse(word):
            features = "V" if reading.tag.POS in _RUSSIAN_VERBS else _RUSSIAN_CLASSES.get(reading.tag.POS)
            if features and not {"Name", "Surn", "Patr", "Geox", "Abbr"} & reading.tag.grammemes:
                # The treebanks write no dots on "е" in a lemma.
                yield reading.normal_form.replace("ё", "е"), word, features


SOURCES: dict[str, Callable[[set[str]], Iterator[Entry]]] = {
    "de": german,
    "es": spanish,
    "it": italian,
    "nl": dutch,
    "ru": russian,
}


def main(text: Path, output: Path) -> None:
    output.mkdir(parents=True, exist_ok=True)
    for language, entries_of in SOURCES.items():
        words: set[str] = set()
        for file in (text / language).glob("*.txt.xz"):
            words.update(re.findall(r"\w+", lzma.decompress(file.read_bytes()).decode().lower()))
        entries = sorted({entry for entry in entries_of(words) if entry[1] in words})
        (output / f"{language}.tsv").write_text("".join("\t".join(e) + "\n" for e in entries), "utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
