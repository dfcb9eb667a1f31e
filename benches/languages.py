"""Score the models of all languages and their entities, and time the small ones.

    python benches/languages.py work/ TREEBANKS ENTITIES TEXT [--only small] [--only multilingual] ...

TREEBANKS and ENTITIES hold a folder for each corpus, named as in Universal Dependencies (de_gsd). TEXT is
the raw text of train_models.py. With --record, scores and speeds are written where `deprs info` finds them.
"""

from __future__ import annotations

import json
import lzma
import random
import statistics
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from common import (
    COPIES,
    command_line,
    official_scores,
    paragraphs,
    print_machine,
    print_table,
    ratios,
    run_deprs,
    spread,
    time_peer,
    write_blanked,
    write_text,
)

import deprs
from deprs import registry
from deprs.training.labelling import paragraphs_of

NINE = ["de_gsd", "es_gsd", "fr_gsd", "pt_bosque", "it_markit", "nl_alpino", "ru_gsd", "zh_gsdsimp", "ja_gsd"]
EIGHTEEN = ["ar_pud", "cs_cac", "da_ddt", "el_gud", "fa_perdt", "fi_tdt", "he_iahltwiki", "hi_pud", "id_gsd"]
EIGHTEEN += [
    "ko_kaist",
    "no_bokmaal",
    "pl_pud",
    "ro_rrt",
    "sv_talbanken",
    "th_tud",
    "tr_boun",
    "uk_parlamint",
]
EIGHTEEN += ["vi_vtb"]
TEN, MAIN = ["en_ewt", *NINE], ["en_ewt", *NINE, *EIGHTEEN]
#: Where another language has several treebanks, this one leads.
OTHER_LEADS = ["is_modern"]
WITH_ENTITIES = ["en_ewt", "de_germeval", "pt_bosque", "ru_factrueval", "zh_gsdsimp", "ja_gsd"]
#: So many words of running text are timed. None is repeated, since caches would flatter copies.
TIMED_WORDS = 150_000


def code_of(corpus: str) -> str:
    return corpus.partition("_")[0]


@dataclass
class Bench:
    work: Path
    treebanks: Path
    entities: Path
    text: Path
    split: str
    rounds: int
    spacy: str
    records: bool

    def record(self, model: str, treebank: str, **figures: object) -> None:
        """Keep figures under the checksum of the model, so that those of another are never shown."""
        entries = registry.entries()
        if self.records and model != registry.MULTILINGUAL:
            own = entries[registry.small_model(code_of(treebank), model)].checksum
            current = {entry.checksum for entry in entries.values()}
            found = {key: value for key, value in registry.measured().items() if key in current}
            found[own] = found.get(own, {}) | figures
            registry.MEASURED.write_text(json.dumps(found, indent=1) + "\n")

    def record_speed(self, model: str, treebank: str, speeds: Iterable[float]) -> None:
        self.record(model, treebank, words_per_second=int(round(statistics.median(speeds), -3)))

    def running_text(self, code: str) -> tuple[Path, Path]:
        """A language's text as tokens, and as it is."""
        files = sorted((self.text if code == "en" else self.text / code).glob("*.txt.xz"))
        documents, words, lines = deprs.load("fast").pipe(paragraphs_of(files, "utf-8"), language=code), 0, []
        for document in documents:
            lines.append(document.text or "")
            if (words := words + sum(map(len, document))) >= TIMED_WORDS:
                break
        (raw := self.work / f"{code}.txt").write_text("\n\n".join(lines), "utf-8")
        deprs.parse_files(deprs.load("fast", language=code), raw, parsed := self.work / "parsed.conllu")
        return write_blanked(parsed, self.work / f"{code}.conllu"), raw

    def gold(self, treebank: str) -> Path:
        """The split as a plain file, which the official scorer needs."""
        file = next((self.treebanks / treebank).glob(f"*-{self.split}.conllu*"))
        if file.suffix != ".xz":
            return file
        (plain := self.work / file.stem).write_bytes(lzma.decompress(file.read_bytes()))
        return plain

    def scores(self, model: str, treebank: str, *, from_text: bool = False) -> dict[str, float]:
        gold, parsed = self.gold(treebank), self.work / "parsed.conllu"
        source = (
            write_text(gold, self.work / "in.txt")
            if from_text
            else write_blanked(gold, self.work / "in.conllu")
        )
        deprs.parse_files(deprs.load(model, language=code_of(treebank), threads=2), source, parsed)
        return official_scores(gold, parsed)

    def entity_f1(self, model: str, corpus: str) -> float:
        """Exact spans of PER, ORG and LOC, with the tokens given."""

        def spans(sentences: list[deprs.Sentence]) -> set[tuple[int, int, int, str | None]]:
            found = ((place, span) for place, sentence in enumerate(sentences) for span in sentence.entities)
            known = ((place, span) for place, span in found if span.label in ("PER", "ORG", "LOC"))
            return {(place, span.words[0].id, len(span.words), span.label) for place, span in known}

        gold = list(deprs.read(next((self.entities / corpus).glob(f"*-{self.split}.iob2*"))))
        parser = deprs.load(model, language=code_of(corpus), threads=2)
        wanted, found = spans(gold), spans(parser.tag([sentence.forms for sentence in gold], entities=True))
        return 200 * len(wanted & found) / (len(wanted) + len(found))

    def speed(self, source: Path, model: str, language: str | None = None, entities: bool = False) -> float:
        """Words a second on one thread, from a file to a file, without loading the model."""
        parser = deprs.load(model, language=language)
        target = self.work / ("timed.jsonl" if source.suffix == ".jsonl" else "timed.conllu")
        start = time.perf_counter()
        words = deprs.parse_files(parser, source, target, entities=entities).words
        return words / (time.perf_counter() - start)


def print_accuracy(bench: Bench, model: str, treebanks: list[str]) -> None:
    rows = []
    for treebank in treebanks:
        given, raw = bench.scores(model, treebank), bench.scores(model, treebank, from_text=True)
        rows.append([*(given[name] for name in ("UPOS", "Lemmas", "LAS")), raw["Words"], raw["LAS"]])
        if treebank in MAIN:
            bench.record(model, treebank, test_set=treebank, raw_LAS=raw["LAS"])
    named = [[treebank, *row] for treebank, row in zip(treebanks, rows, strict=True)]
    means = ["Mean", *map(statistics.fmean, zip(*rows, strict=True))]
    print_table([f"`{model}`", "UPOS", "Lemmas", "LAS", "Raw text: Words", "LAS"], [*named, means])


def small(bench: Bench) -> None:
    for treebanks in (NINE, EIGHTEEN, ["zh_gsd"], ["it_parlamint"]):
        print_accuracy(bench, "default", treebanks)
    print_table(
        ["Entities", "F1"], ([corpus, bench.entity_f1("default", corpus)] for corpus in WITH_ENTITIES)
    )


def english(bench: Bench) -> None:
    for model in registry.ENGLISH_MODELS:
        given, raw = bench.scores(model, "en_ewt"), bench.scores(model, "en_ewt", from_text=True)
        row = [
            *(given[name] for name in ("UPOS", "UFeats", "Lemmas", "UAS", "LAS")),
            raw["Words"],
            raw["Sentences"],
            raw["LAS"],
        ]
        header = [
            "Model",
            "UPOS",
            "UFeats",
            "Lemmas",
            "UAS",
            "LAS",
            "Raw text: Words",
            "Sentences",
            "LAS",
            "Entities",
        ]
        bench.record(model, "en_ewt", test_set="en_ewt", raw_LAS=raw["LAS"])
        print_table(header, [[model, *row, bench.entity_f1(model, "en_ewt")]])


def multilingual(bench: Bench) -> None:
    print_accuracy(bench, "multilingual", NINE)
    print_table(
        ["Entities", "F1"], ([corpus, bench.entity_f1("multilingual", corpus)] for corpus in WITH_ENTITIES)
    )


def others(bench: Bench) -> None:
    """`multilingual` on English, and on the languages beyond the nine."""
    names = [*EIGHTEEN, *OTHER_LEADS, *sorted(folder.name for folder in bench.treebanks.glob("*_*"))]
    codes = sorted(set(registry.multilingual_languages()) - set(map(code_of, TEN)))
    leads = [next(name for name in names if code_of(name) == code) for code in codes]
    scores = {name: bench.scores("multilingual", name)["LAS"] for name in ["en_ewt", "zh_gsd", *leads]}
    mean = statistics.fmean(scores[name] for name in leads)
    print_table(["Treebank", "LAS"], [*scores.items(), ("Mean without English and Chinese", mean)])


def speed(bench: Bench) -> None:
    """Each language takes its turn right after English, against which it is measured."""
    english, rows = bench.running_text("en"), []
    for name in MAIN:
        code = code_of(name)
        cells: list[str] = []
        for own, base in zip(bench.running_text(code), english, strict=True):
            pairs = [
                (bench.speed(base, "fast", "en"), bench.speed(own, "fast", code)) for _ in range(bench.rounds)
            ]
            bases, speeds = zip(*pairs, strict=True)
            cells += [spread(speeds), spread(ratios(speeds, bases), 2)]
        bench.record_speed("fast", name, speeds)
        rows.append([name, *cells])
    print_table(["Treebank", "Words/s", "Times English `fast`", "From raw text", "Times English"], rows)


def headline(bench: Bench) -> None:
    """English from raw text, in five times the rounds, since these figures are quoted most."""
    _, text = bench.running_text("en")
    turns = [
        [bench.speed(text, model, "en") for model in ("fast", "default")] for _ in range(5 * bench.rounds)
    ]
    speeds = dict(zip(("fast", "default"), zip(*turns, strict=True), strict=True))
    for model, own in speeds.items():
        bench.record_speed(model, "en_ewt", own)
    print_table(["Model", "Words/s"], ([model, spread(own)] for model, own in speeds.items()))


def german(bench: Bench) -> None:
    """From raw text, with entities on both sides. Only `deprs` is timed with its start-up."""
    gold, work = bench.gold("de_gsd"), bench.work
    once, many = write_text(gold, work / "once.txt"), write_text(gold, work / "many.txt", COPIES)
    gains = []
    for _ in range(bench.rounds):
        ours = run_deprs("parse", many, "-o", work / "timed.conllu", "--entities", "--threads", 1).seconds
        gains.append(COPIES * time_peer("spacy-text", bench.spacy, once, work / "peer.tsv") / ours)
    print(f"German: {spread(gains, 1)} times spaCy\n")


def mixed(bench: Bench) -> None:
    """What it costs to identify languages, and to have them take turns."""

    def table(name: str, texts: list[str]) -> Path:
        (path := bench.work / name).write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
        return path

    texts = [sentence.text for name in MAIN for sentence in list(deprs.read(bench.gold(name))) * 2]
    ordered, shuffled = (
        table("sorted.jsonl", texts),
        table("mixed.jsonl", random.Random(0).sample(texts, len(texts))),
    )
    plain = table("english.jsonl", paragraphs(bench.gold("en_ewt")) * 20)
    found: dict[str, list[float]] = {
        "All 28 languages shuffled, times sorted": [],
        "English, times `--language en`": [],
        "English with `--entities`, times without": [],
    }
    bench.speed(ordered, "fast")
    for _ in range(bench.rounds):
        named = bench.speed(plain, "fast", language="en")
        measured = [
            bench.speed(shuffled, "fast") / bench.speed(ordered, "fast"),
            bench.speed(plain, "fast") / named,
            bench.speed(plain, "fast", language="en", entities=True) / named,
        ]
        for values, ratio in zip(found.values(), measured, strict=True):
            values.append(ratio)

    def peak(source: Path, *options: str) -> str:
        cost = run_deprs("parse", source, "-o", bench.work / "timed.jsonl", "--threads", 1, *options)
        return f"{cost.peak_megabytes:.0f}"

    print_table(
        ["With `fast`", "Result"],
        [
            *([name, spread(values, 2)] for name, values in found.items()),
            ["Peak MB with 28 languages and `default`", peak(shuffled)],
            ["Peak MB with English", peak(plain, "-m", "fast")],
            ["The same with `--language en`", peak(plain, "-m", "fast", "--language", "en")],
        ],
    )


def main() -> None:
    parts = {
        part.__name__: part for part in (english, small, multilingual, others, speed, headline, german, mixed)
    }
    arguments = command_line(__doc__)
    arguments.add_argument("treebanks", type=Path)
    arguments.add_argument("entities", type=Path)
    arguments.add_argument("text", type=Path)
    arguments.add_argument("--record", action="store_true")
    arguments.add_argument("--only", choices=list(parts), action="append")
    arguments.add_argument("--split", choices=["dev", "test"], default="test")
    arguments.add_argument("--rounds", type=int, default=3)
    arguments.add_argument("--spacy", default="de_core_news_sm", help="the German pipeline, for `german`")
    given = arguments.parse_args()

    print_machine()
    bench = Bench(
        given.work,
        given.treebanks,
        given.entities,
        given.text,
        given.split,
        given.rounds,
        given.spacy,
        given.record,
    )
    for name in given.only or parts:
        parts[name](bench)


if __name__ == "__main__":
    main()
