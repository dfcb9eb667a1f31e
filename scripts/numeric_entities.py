"""Label dates, money, percentages and OntoNotes' other types in sentences of each language.

A model that has learned those types in English finds too few of them elsewhere. So it labels with a
handicap on `O`, and the month, currency and number names of Unicode's CLDR, by way of Babel, overrule it.
"""

from __future__ import annotations

import lzma
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from babel import Locale
from ontonotes_entities import NAMES

import deprs
from deprs import _core

CURRENCIES = (
    "USD EUR GBP JPY CNY RUB INR KRW TRY PLN CZK SEK DKK NOK RON UAH ILS IDR VND THB BRL CHF FRF DEM ITL"
)
LONGEST = 36
UNSPACED = ("ja", "th", "zh")
_TOKEN = re.compile(r"""\d(?:[\d.,:]*\d)?\w*|[^\s\d.,;:!?%()"«»„“”$€£]+|\S""")
OUTSIDE_HANDICAP = 1.3


def _stems(names: list[str]) -> str:
    """A pattern for the words of `names` with any ending."""
    words = {word for name in names for word in re.findall(r"[^\s\d{}.,()'%¤-]+", name.lower())}
    patterns = (
        re.escape(word[:-1]) + r"\S{0,4}"
        if len(word) > 4
        else re.escape(word) + r"\S{0,2}" * (len(word) == 4)
        for word in sorted(words)
    )
    return f"(?:{'|'.join(patterns) or '%'})"


def patterns(code: str) -> dict[str, str]:
    """For each label, a pattern over words in lower case that each end in a space."""
    locale = Locale.parse("nb" if code == "no" else code)
    data = locale._data
    magnitudes = [
        own.pattern for forms in locale.compact_decimal_formats["long"].values() for own in forms.values()
    ]
    names = [
        name for own in CURRENCIES.split() for name in data["currency_names_plural"].get(own, {}).values()
    ]
    # Of a currency's name, the unit is the word that most other currencies have too.
    shared = Counter(
        word
        for own in data["currency_names_plural"].values()
        for name in own.values()
        for word in name.split()
    )
    units = [max(name.split(), key=shared.__getitem__) for name in names]
    spelled = data["unit_patterns"]["concentr-percent"]["long"].values()
    percent = "|".join(
        " ".join(_stems([word]) for word in name.replace("{0}", "").split()) for name in spelled
    )
    months = _stems([name for use in locale.months.values() for name in use["wide"].values()])
    number = rf"\d[\d.,]*{_stems(magnitudes)}? (?:\d\d\d )*(?:{_stems(magnitudes)} )*"
    link = r"(?:de |d' |di )?"
    found = {
        "MONEY": rf"{number}{link}(?:{_stems(units)}|[$€£¥元円]) |(?:us|r)?[$€£¥] {number}",
        "PERCENT": rf"{number}(?:{percent}) |{number}[%％٪] |[\d.,]+[%％٪]\S{{0,3}} |% {number}",
        "DATE": rf"(?:\d\d?[.º]? (?:\. )?{link}{months} (?:{link}\d{{4}} )?|{months} {link}\d{{4}} )",
    }
    if code in ("zh", "ja", "ko"):
        found["DATE"] = r"(?:\d+ ?[年月日년월일]\S{0,2} )+"
    return found


def by_rule(forms: list[str], rules: dict[str, str]) -> Iterator[tuple[range, str]]:
    text = "".join(form.lower().replace(" ", "_") + " " for form in forms)
    for label, pattern in rules.items():
        for found in re.finditer(rf"(?<!\S)(?:{pattern})", text):
            yield range(text.count(" ", 0, found.start()), text.count(" ", 0, found.end())), label


def tags_of(sentence: deprs.Sentence, rules: dict[str, str]) -> list[str]:
    """People, organisations and places are left to the corpora that people labelled."""
    spans = [(range(own.words[0].id - 1, own.words[-1].id), own.label or "") for own in sentence.entities]
    for words, label in by_rule(sentence.forms, rules):
        overlapping = [span for span in spans if set(span[0]) & set(words)]
        if all(other not in NAMES for _, other in overlapping):
            joined = [words, *(span for span, other in overlapping if other == label)]
            spans = [span for span in spans if span not in overlapping]
            spans.append((range(min(own.start for own in joined), max(own.stop for own in joined)), label))
    tags = ["O"] * len(sentence)
    for words, label in (span for span in spans if span[1] not in NAMES):
        tags[words.start : words.stop] = [f"B-{label}", *[f"I-{label}"] * (len(words) - 1)]
    return tags


def candidates(code: str, treebanks: list[Path], text: Path) -> list[list[str]]:
    """Sentences with a digit, as tokens: of the raw text if it has spaces, or else of the treebanks."""
    if code in UNSPACED:
        files = (file for folder in treebanks for file in folder.glob("*-train.conllu*"))
        found = [sentence.forms for file in files for sentence in deprs.read(file)]
    else:
        lines = "\n".join(
            lzma.decompress(file.read_bytes()).decode() for file in sorted(text.glob("*.txt.xz"))
        )
        sentences = re.split(r"\n|(?<=[^\W\d]{4}[.!?।]) ", lines)
        found = [_TOKEN.findall(sentence) for sentence in sentences if re.search(r"\d", sentence)]
    found = [forms for forms in found if 5 < len(forms) <= LONGEST]
    return random.Random(0).sample(found, len(found))


def label(
    teacher: deprs.Parser, treebanks: dict[str, list[Path]], text: Path, work: Path, per_label: int
) -> list[Path]:
    """Write a folder of entities for each language of `treebanks`, and return those folders.

    So many sentences are taken for each of the three labels that rules give.
    """
    folders = {code: work / f"{code}_numeric" for code in treebanks}
    if all(folder.exists() for folder in folders.values()):
        return list(folders.values())
    eager = _core.Model(teacher._model.to_bytes())
    for code in treebanks:
        eager.set_entity_thresholds(code, OUTSIDE_HANDICAP, 0.5)
    parser = deprs.Parser._of(eager, teacher._tuning, teacher.threads)
    for code, own in treebanks.items():
        everything = candidates(code, own, text / code)
        chosen, rules = {}, patterns(code)
        for name, pattern in rules.items():
            matching = (forms for forms in everything if any(by_rule(forms, {name: pattern})))
            chosen.update({tuple(forms): forms for _, forms in zip(range(per_label), matching, strict=False)})
        sentences = parser.parse(chosen.values(), language=code, entities=True)
        rows = (zip(sentence.forms, tags_of(sentence, rules), strict=True) for sentence in sentences)
        blocks = ("".join(f"{form}\t{tag}\n" for form, tag in row) for row in rows)
        folders[code].mkdir(parents=True, exist_ok=True)
        (folders[code] / f"{code}_numeric-train.iob2").write_text("\n".join(blocks), "utf-8")
    return list(folders.values())
