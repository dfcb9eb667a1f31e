"""Train each language's segmenter and lemmatiser, into work/packs/CODE.pack.

    python scripts/train_packs.py TREEBANKS TEXT LEXICONS work/ [CODE...]

TREEBANKS is as for train_multilingual.py. TEXT holds a folder of raw text for each language that has some,
and English's files. make_lexicons.py and wordnet_lexicon.py write LEXICONS.
"""

from __future__ import annotations

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from corpora import language_of, treebanks_in

from deprs.targets import write_whole
from deprs.training.corpora import Corpus, Reading, read_treebanks, without_xpos
from deprs.training.text_stages import TextSources, learn_text_stages
from deprs.treebank import gather

#: What marks the seam of a compound in a treebank's lemmas.
SEAMS = {"nl": "_", "fi": "#"}
#: The languages whose lexicons know better than their treebanks, and the parts of speech that they know.
VETTED = ("de", "es", "fr", "it", "nl", "pt", "ru")
CLASSES = {"NOUN": "N", "VERB": "V", "ADJ": "ADJ"}


def plain_lemma(code: str, form: str, lemma: str | None, upos: str | None) -> str | None:
    """A lemma as a dictionary spells it: "bedrijfsleven", where the treebank has "bedrijf_leven"."""
    if code == "th":
        # Thai does not inflect, and its treebank has no lemmas.
        return form
    if code == "no" and lemma == f"${form}":
        # Its treebank puts this sign before the lemma of a punctuation mark.
        return form
    if not (lemma and code in SEAMS and SEAMS[code] in lemma.strip(SEAMS[code]) and SEAMS[code] not in form):
        return lemma
    *firsts, last = lemma.split(SEAMS[code])
    if upos == "VERB" and code == "nl":
        # A particle that stands apart is a word of its own.
        return "".join(part for part in firsts if part.lower() in form.lower()) + last
    # The form has the letters that link the parts.
    start = form.lower().rfind(last[:3].lower(), len(firsts[0]) - 1)
    if start < 0:
        return "".join([*firsts, last])
    return lemma[0] + form[1:start] + last


class Lexicon:
    """It vets the lemmas of treebanks, many of which a program made: Spanish-GSD has "bue" for "bueno"."""

    def __init__(self, path: Path) -> None:
        self._lemmas: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._words: set[str] = set()
        for line in path.read_text("utf-8").splitlines():
            lemma, form, features = line.split("\t")[:3]
            self._lemmas[form.lower(), features.partition(";")[0]].append(lemma)
            self._words |= {lemma.lower(), form.lower()}

    def vetted(self, form: str, lemma: str | None, upos: str | None) -> str | None:
        """The treebank's lemma if it may be right, or else the lexicon's only one, or else none."""
        if not lemma or upos not in CLASSES or form.lower() not in self._words:
            return lemma
        listed = self._lemmas.get((form.lower(), CLASSES[upos]), [])
        # The lemma of a noun or an adjective is a matter of convention, but that of a verb is not.
        is_possible = not (upos == "VERB" and listed) and lemma.lower() in self._words
        if is_possible or lemma.lower() in map(str.lower, listed):
            return lemma
        return listed[0] if len(listed) == 1 else None


def corpora_of(code: str, treebanks: Path, lexicon: Lexicon | None) -> list[Corpus]:
    folders = [folder for folder in treebanks_in(treebanks) if language_of(folder) == code]
    corpora = read_treebanks(folders, None, Reading(None, "utf-8", code, []))

    def with_plain_lemmas(corpus: Corpus) -> Corpus:
        sentences = list(corpus.sentences)
        for sentence in sentences:
            for word, (form, upos) in enumerate(zip(sentence.forms, sentence.upos, strict=True)):
                lemma = plain_lemma(code, form, sentence.lemmas[word], upos)
                sentence.lemmas[word] = lexicon.vetted(form, lemma, upos) if lexicon else lemma
        return replace(corpus, sentences=gather(sentences))

    # The network gives no XPOS.
    return list(map(with_plain_lemmas, without_xpos(corpora)))


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("treebanks", "text", "lexicons", "work"):
        arguments.add_argument(name, type=Path)
    arguments.add_argument("codes", nargs="*")
    given = arguments.parse_args()

    packs = given.work / "packs"
    packs.mkdir(exist_ok=True)
    for code in given.codes or sorted({language_of(folder) for folder in treebanks_in(given.treebanks)}):
        text = sorted((given.text if code == "en" else given.text / code).glob("*.txt*"))
        lexicon = given.lexicons / f"{code}.tsv"
        sources = TextSources(list(text), lexicon if lexicon.exists() else None, "utf-8")
        corpora = corpora_of(code, given.treebanks, Lexicon(lexicon) if code in VETTED else None)
        for _, stages in learn_text_stages(corpora, sources, None, seed=0):
            write_whole(packs / f"{code}.pack", stages.to_bytes())
        print(code, (packs / f"{code}.pack").stat().st_size, flush=True)


if __name__ == "__main__":
    main()
