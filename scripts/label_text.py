"""Make silver data for the bundled models: choose sentences of raw text, and let `large` label them.

python scripts/label_text.py TEXT_FOLDER work/silver --words 11000000

TEXT_FOLDER has `GENRE-SOURCE.txt.xz` files with a paragraph per line. The output is two files per shard, and
those that exist are not made again, so a run can be stopped, and several can share the work by --turn.
"""

from __future__ import annotations

import argparse
import lzma
import random
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from english_shapes import in_other_shapes

import deprs
from deprs import Sentence
from deprs.training.copies import reshaped, without

SHARD_WORDS = 50_000
#: Never labelled for training, so that it can show how a model does on a genre that it has not seen.
KEPT_OUT = "legal-"
#: How much likelier a paragraph is to be drawn, by the start of its file's name: the text has little
#: news, fiction and informal writing for what users bring.
WEIGHTS = {
    "web-": 1.3,
    "fiction-": 1.5,
    "news-congress": 0.7,
    "news-": 3.0,
    "web-masc": 4.0,
    "speech-masc": 2.0,
}
#: A label teaches most where the student is unsure: it expects this share of wrong heads, or more.
UNSURE = 0.045
#: The share of the other sentences that is kept all the same.
SURE_SHARE = 0.2
LONGEST = 50
#: Each shard draws on its own so many paragraphs.
PARAGRAPHS_PER_SHARD = 2700
DATELINE_SHARE, LIST_ITEM_SHARE = 0.008, 0.012
AGENCIES = ("AP", "Reuters", "AFP", "UPI", "CNN", "Xinhua")
MONTHS = ("Jan.", "Feb.", "March", "April", "May", "June", "July", "Aug.", "Sept.", "Oct.", "Nov.", "Dec.")


def paragraphs(folder: Path, *, kept_out: bool) -> list[str]:
    """In a random order, in which those with more weight tend to come first."""
    chance, keyed = random.Random(0), []
    for file in sorted(folder.glob("*.txt.xz")):
        if file.name.startswith(KEPT_OUT) == kept_out:
            starts = [start for start in WEIGHTS if file.name.startswith(start)]
            weight = WEIGHTS[max(starts, key=len)] if starts else 1.0
            with lzma.open(file, "rt", encoding="utf-8") as lines:
                keyed += [(chance.expovariate(weight), line.strip()) for line in lines if line.strip()]
    return [paragraph for _, paragraph in sorted(keyed)]


def is_prose(sentence: Sentence) -> bool:
    return len(sentence) <= LONGEST and sum(form[0].isalpha() for form in sentence.forms) >= 0.6 * len(
        sentence
    )


def with_prefix(sentence: Sentence, places: list[str], chance: random.Random) -> list[str]:
    """Its forms, now and then behind a dateline or a list's marker. `places` gathers names for datelines."""
    pairs = zip(sentence.forms, sentence.forms[1:], sentence.upos[1:], sentence.deprels[1:], strict=False)
    places += [
        name for before, name, upos, deprel in pairs if (before, upos, deprel) == ("in", "PROPN", "obl")
    ]
    draw, prefix = chance.random(), []
    if draw < DATELINE_SHARE and places and len(sentence) > 10:
        date = chance.choice([[], [], [",", chance.choice(MONTHS), str(chance.randint(1, 28))]])
        agency = chance.choice([[], ["(", chance.choice(AGENCIES), ")"]])
        prefix = [chance.choice(places).upper(), *date, *agency, chance.choice(["-", "--", "—", "–"])]
    elif draw > 1 - LIST_ITEM_SHARE:
        number, letter = str(chance.randint(1, 12)), chance.choice("abcde")
        prefix = chance.choice([["-"], ["*"], ["•"], [number, "."], [number, ")"], ["(", letter, ")"]])
    return prefix + sentence.forms


def is_wanted(sentence: Sentence) -> bool:
    """Whether it has names, or is a question or an order. The text has few of those, and users bring many."""
    is_order = any("Mood=Imp" in (feats or "") for feats in sentence.feats[:2])
    return is_order or sentence.forms[-1] == "?" or sentence.upos.count("PROPN") > 1


def chosen(
    student: deprs.Parser, texts: list[str], chance: random.Random, *, all_prose: bool
) -> Iterator[Sentence]:
    for document in student.pipe(texts, confidence=True, language="en"):
        for sentence in filter(is_prose, document.sentences):
            assert sentence.head_probs is not None
            is_unsure = 1 - sentence.head_probs.mean() >= UNSURE
            if all_prose or is_unsure or is_wanted(sentence) or chance.random() < SURE_SHARE:
                yield sentence


def run_on(sentence: Sentence, chance: random.Random) -> Sentence | None:
    """Now and then a copy without the comma after a fronted phrase: "After lunch the board met"."""
    heads, root = sentence.heads.tolist(), sentence.root
    commas = [word for word, form in enumerate(sentence.forms) if form == "," and word + 1 not in heads]
    if not (root and commas and commas[0] < root.id and sentence.upos[0] in ("ADP", "SCONJ", "ADV")):
        return None
    return without(sentence, lambda word: word == commas[0]) if chance.random() < 0.3 else None


def make_shard(
    student: deprs.Parser, teacher: deprs.Parser, texts: list[str], seed: int, *, plain: bool
) -> list[Sentence]:
    chance, tokens, words = random.Random(seed), [], 0
    places: list[str] = []
    for sentence in chosen(student, texts, chance, all_prose=plain):
        tokens.append(sentence.forms if plain else with_prefix(sentence, places, chance))
        words += len(tokens[-1])
        if words >= SHARD_WORDS:
            break
    labelled = teacher.parse(tokens, language="en", entities=bool(teacher.entity_labels))
    copies = [] if plain else [copy for sentence in labelled if (copy := reshaped(sentence, "en", chance))]
    copies += [] if plain else [copy for sentence in labelled if (copy := run_on(sentence, chance))]
    return labelled + copies


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("text", type=Path)
    arguments.add_argument("output", type=Path)
    arguments.add_argument("--words", type=int, required=True, help="how many to label, without the copies")
    arguments.add_argument("--kept-out", action="store_true", help="label the kept-out genre, as it is")
    arguments.add_argument("--student", default="default", help="segments the text, and picks sentences")
    arguments.add_argument("--teacher", default="large")
    arguments.add_argument("--threads", type=int, default=1)
    arguments.add_argument(
        "--turn", type=int, nargs=2, default=(0, 1), metavar=("I", "N"), help="every Nth shard"
    )
    given = arguments.parse_args()

    student, teacher = (deprs.load(model, threads=given.threads) for model in (given.student, given.teacher))
    texts = paragraphs(given.text, kept_out=given.kept_out)
    given.output.mkdir(parents=True, exist_ok=True)
    for shard in count(*given.turn):
        own = texts[shard * PARAGRAPHS_PER_SHARD :][:PARAGRAPHS_PER_SHARD]
        if shard * SHARD_WORDS >= given.words or not own:
            break
        file = given.output / f"{shard:04}.conllu"
        if not file.exists():
            deprs.write(make_shard(student, teacher, own, shard, plain=given.kept_out), file)
            print(file, flush=True)
        if not (given.kept_out or (shapes := file.with_stem(f"{file.stem}-shapes")).exists()):
            deprs.write(in_other_shapes(deprs.read(file), random.Random(shard)), shapes)


if __name__ == "__main__":
    main()
