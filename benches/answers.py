"""Measure enhanced dependencies, `deprs find`, `deprs triples` and the spaCy component.

python benches/answers.py work/ UD_English-EWT [--spacy MODEL] [--only accuracy|speed|answers]

Speeds are on one thread, by CPU time. Commands are timed whole, with their start-up; spaCy's side
is timed without its start-up and without reading or writing files.
"""

from __future__ import annotations

import os
import resource
import time
from argparse import Namespace
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from common import (
    COPIES,
    PROGRAMS,
    Command,
    command_line,
    count_words,
    official_scores,
    output_of,
    paragraphs,
    print_machine,
    print_table,
    split,
    spread,
    write_blanked,
)

import deprs

WARM_UP_TEXTS = 16
REQUEST = "pattern { V [upos=VERB]; V -[nsubj]-> S; V -[obj]-> O }"
SPACY_PATTERN = [
    {"RIGHT_ID": "V", "RIGHT_ATTRS": {"POS": "VERB"}},
    {"LEFT_ID": "V", "REL_OP": ">", "RIGHT_ID": "S", "RIGHT_ATTRS": {"DEP": "nsubj"}},
    {"LEFT_ID": "V", "REL_OP": ">", "RIGHT_ID": "O", "RIGHT_ATTRS": {"DEP": "obj"}},
]


def command_seconds(arguments: Command) -> float:
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    output_of([PROGRAMS / "deprs", *arguments, "--threads", 1])
    return used() - before


def report_accuracy(gold: Path, work: Path, model: str) -> None:
    """Each output must pass the official validator."""
    trees = list(deprs.read(gold))
    for sentence in trees:
        sentence.deps = [None] * len(sentence)
    deprs.write(trees, work / "trees.conllu")
    commands: dict[str, Command] = {
        "gold": ["enhance", work / "trees.conllu"],
        model: ["parse", "--enhanced", "-m", model, write_blanked(gold, work / "blank.conllu")],
    }
    output, rows = work / "enhanced.conllu", []
    for name, arguments in commands.items():
        output_of([PROGRAMS / "deprs", *arguments, "-o", output])
        output_of([PROGRAMS / "udvalidate", "--lang", "ud", "--level", "2", output])
        scores = official_scores(gold, output)
        rows.append([name, scores["LAS"], scores["ELAS"], scores["LAS"] - scores["ELAS"], "passes"])
    print_table(["Trees", "LAS", "ELAS", "Difference", "Validator, level 2"], rows)


def report_commands(gold: Path, work: Path, options: Namespace) -> None:
    source, parsed = write_blanked(gold, work / "blank.conllu", options.copies), work / "parsed.conllu"
    found = work / "found.jsonl"
    commands: dict[str, Command] = {
        "parse": ["parse", "-m", options.model, source, "-o", parsed],
        "parse --enhanced": ["parse", "-m", options.model, "--enhanced", source, "-o", work / "both.conllu"],
        "enhance": ["enhance", parsed, "-o", work / "enhanced.conllu"],
        "find, three nodes": ["find", REQUEST, parsed, "-o", found],
        "triples": ["triples", parsed, "-o", work / "triples.jsonl"],
    }
    words = count_words(gold) * options.copies
    speeds: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(options.rounds):
        for name, arguments in commands.items():
            speeds[name].append(words / command_seconds(arguments))
    print_speeds(speeds)
    if options.spacy:
        sentences = islice(deprs.read(parsed), sum(1 for _ in deprs.read(gold)))
        matcher, matches = matcher_speeds(sentences, options.rounds)
        if matches * options.copies != len(found.read_bytes().splitlines()):
            raise SystemExit("DependencyMatcher and find disagree on the number of matches")
        print_speeds({"spaCy's DependencyMatcher": matcher, "find, three nodes": speeds["find, three nodes"]})


def report_answers(gold: Path, work: Path, options: Namespace) -> None:
    """From raw text, what the rules add to a parse with entities."""
    source = work / "text.txt"
    source.write_text("\n\n".join(paragraphs(gold) * options.copies), "utf-8")
    shared: Command = [source, "-m", options.model, "--language", "en", "-o", work / "rows.jsonl"]
    commands = {"parse --entities": ["parse", "--entities"], "triples": ["triples"], "opinions": ["opinions"]}
    words = count_words(gold) * options.copies
    speeds: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(options.rounds):
        for name, arguments in commands.items():
            speeds[name].append(words / command_seconds([*arguments, *shared]))
    print_speeds(speeds)


def matcher_speeds(sentences: Iterable[deprs.Sentence], rounds: int) -> tuple[list[float], int]:
    """The words per second of spaCy's DependencyMatcher in each round, and its number of matches."""
    import spacy

    vocab = spacy.blank("en").vocab
    docs = [
        spacy.tokens.Doc(
            vocab,
            sentence.forms,
            pos=sentence.upos,
            heads=[(word.head or word.id) - 1 for word in sentence],
            deps=sentence.deprels,
        )
        for sentence in sentences
    ]
    matcher = spacy.matcher.DependencyMatcher(vocab)
    matcher.add("clause", [SPACY_PATTERN])
    matches, speeds = sum(len(matcher(doc)) for doc in docs), []
    for _ in range(rounds):
        start = time.process_time()
        for doc in docs:
            matcher(doc)
        speeds.append(sum(map(len, docs)) / (time.process_time() - start))
    return speeds, matches


def report_component(gold: Path, options: Namespace, seen: list[str]) -> None:
    """From texts to Docs, by pipelines whose tokenizers have read `seen`, but never the timed text.

    spaCy makes an entry for each new word, which in a young pipeline takes as long as our parse.
    """
    import spacy
    from thinc.api import NumpyOps, set_current_ops

    import deprs.spacy  # noqa: F401

    set_current_ops(NumpyOps(use_blis=False))
    texts, words = paragraphs(gold), count_words(gold)
    speeds: dict[str, list[float]] = {}
    for _ in range(options.rounds):
        own = spacy.blank("en")
        own.add_pipe("deprs", config={"model": options.model})
        pipelines = {"spaCy's tagger and parser": spacy.load(options.spacy), "the deprs component": own}
        for name, nlp in pipelines.items():
            list(nlp.pipe(seen[:WARM_UP_TEXTS]))
            for text in seen:
                nlp.make_doc(text)
            start = time.process_time()
            if not all(doc.has_annotation("DEP") for doc in nlp.pipe(texts, batch_size=64)):
                raise SystemExit(f"{name} left a text unparsed")
            speeds.setdefault(name, []).append(words / (time.process_time() - start))
    print(f"After tokenizing {sum(len(text.split()) for text in seen):,} words of other text:\n")
    print_speeds(speeds)


def print_speeds(speeds: dict[str, list[float]]) -> None:
    first, base = next(iter(speeds.items()))
    rows = [
        [name, spread(values), spread([own / other for own, other in zip(values, base, strict=True)], 2)]
        for name, values in speeds.items()
    ]
    print_table(["", "Words/s", f"Ratio to {first}"], rows)


def main() -> None:
    arguments = command_line(__doc__)
    arguments.add_argument("treebank", type=Path)
    arguments.add_argument("--spacy", metavar="MODEL", help="a spaCy pipeline trained on the treebank")
    arguments.add_argument("--model", default="default")
    arguments.add_argument("--split", choices=["dev", "test"], default="test")
    arguments.add_argument("--only", choices=["accuracy", "speed", "answers"])
    arguments.add_argument("--copies", type=int, default=COPIES, help="of the file, for the commands")
    arguments.add_argument("--rounds", type=int, default=1)
    options = arguments.parse_args()
    # spaCy at its best, as in peers.py. NumPy reads these when it is first imported.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    gold = split(options.treebank, options.split)
    print_machine()
    if options.only in (None, "accuracy"):
        report_accuracy(gold, options.work, options.model)
    if options.only != "accuracy":
        report_answers(gold, options.work, options)
    if options.only in (None, "speed"):
        report_commands(gold, options.work, options)
        if options.spacy:
            others = paragraphs(split(options.treebank, "train"))
            report_component(gold, options, others[:WARM_UP_TEXTS])
            report_component(gold, options, others)


if __name__ == "__main__":
    main()
