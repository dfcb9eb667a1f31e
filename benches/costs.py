"""Measure loading, start-up, latency, memory, and an endless sentence.

python benches/costs.py work/ UD_English-EWT --model default --model fast
"""

from __future__ import annotations

import statistics
import timeit
from itertools import cycle, islice
from pathlib import Path

from common import (
    COPIES,
    command_line,
    print_machine,
    print_table,
    run_deprs,
    split,
    write_blanked,
)

import deprs

SENTENCE = (
    "The yearly survey of old buildings in the town found that many roofs were badly damaged by the storm ."
)


def measure(gold: Path, work: Path, model: str) -> dict[str, str]:
    output = work / "parsed.conllu"

    def parse(source: Path, threads: int = 1) -> tuple[float, float]:
        cost = run_deprs("parse", source, "-o", output, "--threads", threads, "-m", model)
        return cost.seconds, cost.peak_megabytes

    deprs.write([deprs.Sentence(SENTENCE.split())], work / "one.conllu")
    start = statistics.median(parse(work / "one.conllu")[0] for _ in range(9))
    loading = statistics.median(timeit.repeat(lambda: deprs.load(model), number=1, repeat=9))
    parser, tokens = deprs.load(model), [SENTENCE.split()]
    latency = statistics.median(timeit.repeat(lambda: parser.parse(tokens), number=1, repeat=2000))

    words = cycle(form for sentence in deprs.read(gold) for form in sentence.forms if form.isalpha())
    deprs.write([deprs.Sentence(islice(words, 100_000))], work / "endless.conllu")
    endless = parse(work / "endless.conllu")

    _, large_peak = parse(write_blanked(gold, work / "copies.conllu", 10 * COPIES), 2)
    _, small_peak = parse(write_blanked(gold, work / "copies.conllu", COPIES), 2)
    _, single_peak = parse(work / "copies.conllu")
    return {
        "`deprs.load`": f"{loading:.3f} s",
        "One sentence, start to exit": f"{start:.2f} s",
        f"One sentence of {len(tokens[0])} words from Python": f"{1000 * latency:.2f} ms",
        f"Peak memory on one thread, {COPIES} copies": f"{single_peak:.0f} MB",
        f"Peak memory on two threads, {COPIES} copies": f"{small_peak:.0f} MB",
        f"Peak memory on two threads, {10 * COPIES} copies": f"{large_peak:.0f} MB",
        "One sentence of 100,000 words": f"{endless[0]:.1f} s, {endless[1]:.0f} MB",
    }


def main() -> None:
    arguments = command_line(__doc__)
    arguments.add_argument("treebank", type=Path, help="the folder of UD English-EWT")
    arguments.add_argument("--model", action="append", help="default: default and fast")
    given = arguments.parse_args()

    gold, models = split(given.treebank, "test"), given.model or ["default", "fast"]
    columns = {model: measure(gold, given.work, model) for model in models}
    print_machine()
    print_table(
        ["", *columns],
        ([name, *(column[name] for column in columns.values())] for name in columns[models[0]]),
    )


if __name__ == "__main__":
    main()
