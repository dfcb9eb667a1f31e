"""Measure how the stream scales, what it holds in memory, and whether it survives being killed.

python benches/jobs.py work/ UD_English-EWT
python benches/jobs.py work/ UD_English-EWT --only memory --only kills

By default `simulated` and `scoring` run. The first builds and runs threads.rs, which describes its method.
`interfaces.py` times the formats on real cores.
"""

from __future__ import annotations

import random
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from timeit import repeat, timeit
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from common import (
    COPIES,
    PROGRAMS,
    command_line,
    count_words,
    output_of,
    paragraphs,
    print_machine,
    print_table,
    run,
    run_deprs,
    split,
    spread,
    write_blanked,
    write_tables,
    write_text,
)

import deprs

#: Each input's ending, and that of its output.
ROUTES = [
    ("conllu", "conllu"),
    ("txt", "conllu"),
    ("jsonl", "jsonl"),
    ("csv", "jsonl"),
    ("parquet", "parquet"),
    ("jsonl", "parquet"),
    ("parquet", "jsonl"),
]
#: Streams a JSONL file through `pipe`, and keeps so many words of the first document.
PIPE = """
import json, sys, deprs
documents = deprs.load(sys.argv[1]).pipe(json.loads(line)["text"] for line in open(sys.argv[2], "rb"))
kept = next(documents).words[: int(sys.argv[3])]
for _ in documents:
    pass
"""


def write_each_format(gold: Path, work: Path, copies: int = 1) -> None:
    """The same text as `in.conllu`, `in.txt`, `in.jsonl`, `in.csv` and `in.parquet`."""
    write_blanked(gold, work / "in.conllu", copies)
    write_text(gold, work / "in.txt", copies)
    write_tables(paragraphs(gold) * copies, work, ["jsonl", "csv", "parquet"])


@dataclass
class Bench:
    gold: Path
    work: Path
    model: str
    rounds: int
    seconds: float
    articles: int

    def write_inputs(self, copies: int) -> None:
        write_each_format(self.gold, self.work, copies)

    def write_inputs_lasting(self, seconds: float) -> None:
        """Inputs that take one thread about so long. A first run warms up imports and the model."""
        self.write_inputs(1)
        parse = partial(
            deprs.parse_files, deprs.load(self.model), self.work / "in.conllu", self.work / "out.conllu"
        )
        self.write_inputs(max(round(seconds / min(repeat(parse, number=1, repeat=2))), 1))


def simulated(bench: Bench) -> None:
    bench.write_inputs_lasting(bench.seconds / 2)
    routes = [f"{bench.work.resolve()}/in.{source}:{target}" for source, target in ROUTES]
    # A bundled model lacks its segmenter, which a saved one has.
    deprs.load(bench.model).save(model := bench.work.resolve() / "model.deprs")
    command = ["cargo", "bench", "--quiet", "--bench", "threads", "--", model, bench.rounds, *routes]
    print(output_of(list(map(str, command))))


def views(bench: Bench) -> None:
    """`triples` and `find` on text and on stored words, beside `parse`. All are from Parquet to Parquet."""
    bench.write_inputs_lasting(bench.seconds)
    parser, work = deprs.load(bench.model), bench.work
    text, stored, out = work / "in.parquet", work / "stored.parquet", work / "out.parquet"
    request = "pattern { V -[obj]-> O }"
    deprs.parse_files(parser, text, stored, entities=True)
    runs: dict[str, Callable[[], object]] = {
        "parse": lambda: deprs.parse_files(parser, text, out),
        "triples": lambda: deprs.triples_in_files(text, out, parser=parser),
        "stored triples": lambda: deprs.triples_in_files(stored, out, parser=parser, column="words"),
        "find": lambda: deprs.find_in_files(request, text, out, parser=parser),
        "stored find": lambda: deprs.find_in_files(request, stored, out, parser=parser, column="words"),
    }
    rounds = [{name: timeit(call, number=1) for name, call in runs.items()} for _ in range(bench.rounds)]
    pairs = [("triples", "parse"), ("stored triples", "triples"), ("stored find", "find")]
    print_table(
        ["Run", "Speed"],
        ([f"{a}, times {b}", spread([seconds[b] / seconds[a] for seconds in rounds], 2)] for a, b in pairs),
    )


def scoring(bench: Bench) -> None:
    """Both commands as typed, so parsing has all cores."""
    copies = -(-1_000_000 // count_words(bench.gold))
    gold, parsed = bench.work / "gold.conllu", bench.work / "out.conllu"
    gold.write_bytes(bench.gold.read_bytes() * copies)
    blank = write_blanked(bench.gold, bench.work / "in.conllu", copies)
    parse = run_deprs("parse", blank, "-o", parsed, "-m", bench.model)
    score = run_deprs("eval", gold, parsed, "--by", "deprel")
    row = [
        f"{copies * count_words(bench.gold):,}",
        parse.seconds,
        score.seconds,
        f"{score.peak_megabytes:.0f}",
    ]
    print_table(["Words", "parse, s", "eval, s", "eval, peak MB"], [row])


def memory(bench: Bench) -> None:
    prose, rng, work = "\n\n".join(paragraphs(bench.gold)), random.Random(0), bench.work
    articles = [f"Article {number}. {prose[:100_000]}" for number in range(bench.articles)]
    pq.write_table(pa.table({"text": articles}), work / "articles.parquet")
    cells = pa.table({"text": ["She left."] * 1500, "cell": [rng.randbytes(1 << 20) for _ in range(1500)]})
    # pyarrow ends a page only between batches, and a page must be read whole.
    pq.write_table(cells, work / "cells.parquet", write_batch_size=1)
    # The file stores the large cell once, so nothing warns the reader of it.
    repeats = pa.table({"text": ["She left."] * 1000, "cell": ["a"] * 341 + ["b" * (1 << 20)] * 659})
    pq.write_table(repeats, work / "repeats.parquet")
    bench.write_inputs(60)
    cases: dict[str, list[Any]] = {
        f"--explode on {len(articles):,} articles of 100 KB": [
            "articles.parquet",
            "out.parquet",
            "--explode",
        ],
        "1,500 cells of 1 MB in a carried column": ["cells.parquet", "out.parquet"],
        "One cell of 1 MB, repeated after small ones": ["repeats.parquet", "out.parquet"],
        "16 threads on JSONL": ["in.jsonl", "out.jsonl", "--threads", 16],
    }
    rows = []
    for name, (source, target, *options) in cases.items():
        cost = run_deprs("parse", work / source, "-o", work / target, "-m", bench.model, *options)
        rows.append([name, f"{cost.peak_megabytes:.0f}"])
    print_table(["Run", "Peak MB"], rows)


def write_ever_new(gold: Path, target: Path, copies: int) -> None:
    """Copies of the text in which every long word has a random ending."""
    rng = random.Random(0)

    def ending(_: object) -> str:
        return "".join(rng.choices("aeioubdgklmnprst", k=6))

    texts = [re.sub(r"(?<=[a-z]{7})\b", ending, text) for text in paragraphs(gold) * copies]
    pq.write_table(pa.table({"text": texts}), target)


def flatness(bench: Bench) -> None:
    """Each route's peak memory on an input of about a million words, and on one of ten times that size.

    The Parquet file has ever new words, which would fill any table that grows.
    """
    peaks: dict[str, list[str]] = {}
    for copies in (COPIES, 10 * COPIES):
        bench.write_inputs(copies)
        write_ever_new(bench.gold, bench.work / "in.parquet", copies)
        for source, target in (("conllu", "conllu"), ("jsonl", "jsonl"), ("parquet", "parquet")):
            files = bench.work / f"in.{source}", "-o", bench.work / f"out.{target}"
            cost = run_deprs("parse", *files, "-m", bench.model)
            peaks.setdefault(f"{source} to {target}", []).append(f"{cost.peak_megabytes:.0f}")
        for route, keeps in (("`pipe`", "0"), ("`pipe`, keeping one word", "1")):
            cost = run([sys.executable, "-c", PIPE, bench.model, bench.work / "in.jsonl", keeps])
            peaks.setdefault(route, []).append(f"{cost.peak_megabytes:.0f}")
    print_table(["Route", "Peak MB", "At ten times the size"], ([name, *row] for name, row in peaks.items()))


def parts_in(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def kill_while_writing(command: list[Any], folder: Path, rng: random.Random) -> bool:
    """The wait starts when the job opens its first part, so that no kill is spent on start-up."""
    left_over = set(folder.glob(".*.tmp"))
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as job:
        while job.poll() is None and set(folder.glob(".*.tmp")) <= left_over:
            time.sleep(0.01)
        time.sleep(rng.uniform(0, 0.4))
        job.kill()
        return job.wait() < 0


def kills(bench: Bench) -> None:
    bench.write_inputs_lasting(8)
    rng, rows = random.Random(0), []
    whole, killed = bench.work / "whole", bench.work / "killed"
    for source, target in (("txt", "conllu"), ("parquet", "parquet")):
        for folder in (whole, killed):
            shutil.rmtree(folder, ignore_errors=True)
        arguments: list[Any] = ["parse", bench.work / f"in.{source}", "-m", bench.model, "--to", target]
        arguments += ["--threads", "2", "--part-words", "500", "--resume", "-o"]
        run_deprs(*arguments, whole)
        count = sum(
            kill_while_writing([PROGRAMS / "deprs", *arguments, killed], killed, rng) for _ in range(10)
        )
        done = len(list(killed.glob(f"*.{target}")))
        run_deprs(*arguments, killed)
        if parts_in(whole) != parts_in(killed):
            raise SystemExit(f"{source} to {target}: the resumed job differs from the unbroken one")
        rows.append([f"{source} to {target}", count, done, len(parts_in(whole))])
    print_table(["Route", "Kills", "Parts done by then", "Parts with the bytes of an unbroken job"], rows)


def main() -> None:
    parts = {part.__name__: part for part in (simulated, views, scoring, memory, flatness, kills)}
    arguments = command_line(__doc__)
    arguments.add_argument("treebank", type=Path, help="the folder of UD English-EWT")
    arguments.add_argument("--only", choices=list(parts), action="append")
    arguments.add_argument("--model", default="default")
    arguments.add_argument("--rounds", type=int, default=2, help="of `simulated` and `views`")
    arguments.add_argument("--seconds", type=float, default=3, help="of each run on one thread")
    arguments.add_argument("--articles", type=int, default=1000, help="for `memory`")
    given = arguments.parse_args()

    print_machine()
    gold = split(given.treebank, "test")
    bench = Bench(gold, given.work, given.model, given.rounds, given.seconds, given.articles)
    for name in given.only or ("simulated", "scoring"):
        parts[name](bench)


if __name__ == "__main__":
    main()
