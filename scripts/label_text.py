"""Make silver data for the small English models: `large` labels raw text, and copies add other shapes.

python scripts/label_text.py TEXT_FOLDER work/silver --words 1000000

TEXT_FOLDER has `GENRE-SOURCE.txt.xz` files with a paragraph per line. Shards that exist are not made again,
so a run can be stopped.
"""

from __future__ import annotations

import argparse
import lzma
import random
from collections.abc import Iterable
from pathlib import Path

from english_shapes import in_other_shapes

import deprs
from deprs import Sentence
from deprs.training.copies import copies_of, without
from deprs.training.labelling import Label, labeller

#: A shard takes paragraphs until they have so many words, counted between spaces.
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
LONGEST = 50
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


def run_on(sentence: Sentence, chance: random.Random) -> Sentence | None:
    """Now and then a copy without the comma after a fronted phrase: "After lunch the board met"."""
    heads, root = sentence.heads.tolist(), sentence.root
    commas = [word for word, form in enumerate(sentence.forms) if form == "," and word + 1 not in heads]
    if not (root and commas and commas[0] < root.id and sentence.upos[0] in ("ADP", "SCONJ", "ADV")):
        return None
    return without(sentence, lambda word: word == commas[0]) if chance.random() < 0.3 else None


def make_shard(label: Label, texts: Iterable[str], seed: int, *, plain: bool) -> list[Sentence]:
    chance, helper = random.Random(seed), deprs.load("fast")
    sentences = [own for document in helper.pipe(texts, language="en") for own in document if is_prose(own)]
    places: list[str] = []
    labelled = label(
        [Sentence(own.forms if plain else with_prefix(own, places, chance)) for own in sentences]
    )
    if plain:
        return labelled
    copies = [copy for sentence in labelled for copy in copies_of(sentence, "en", chance)]
    copies += [copy for sentence in labelled if (copy := run_on(sentence, chance))]
    # Other shapes need lemmas, which tagging adds to the tags that are there.
    shapes = in_other_shapes(helper.tag([own for own in labelled[::2] if own[0].ner], language="en"), chance)
    return [*labelled, *copies, *shapes]


def label_text(label: Label, text: Path, output: Path, words: int, *, kept_out: bool = False) -> None:
    shards: list[list[str]] = [[]]
    done = 0
    for paragraph in paragraphs(text, kept_out=kept_out):
        if done >= words:
            break
        if done >= len(shards) * SHARD_WORDS:
            shards.append([])
        shards[-1].append(paragraph)
        done += paragraph.count(" ") + 1
    output.mkdir(parents=True, exist_ok=True)
    for shard, texts in enumerate(shards):
        if not (file := output / f"{shard:04}.conllu").exists():
            deprs.write(make_shard(label, texts, shard, plain=kept_out), file)
            print(file, flush=True)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    arguments.add_argument("text", type=Path)
    arguments.add_argument("output", type=Path)
    arguments.add_argument("--words", type=int, required=True, help="how many to label, without the copies")
    arguments.add_argument("--kept-out", action="store_true", help="label the kept-out genre, as it is")
    arguments.add_argument("--teacher", default="large")
    arguments.add_argument("--threads", type=int, default=1)
    given = arguments.parse_args()
    label = labeller(deprs.load(given.teacher, threads=given.threads), "en", pytorch=False)
    label_text(label, given.text, given.output, given.words, kept_out=given.kept_out)


if __name__ == "__main__":
    main()
