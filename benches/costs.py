"""Measure start-up, latency, memory, the serial part of a run, and an endless sentence.

python benches/costs.py work/ UD_English-EWT

1-order-phrase is measured too if training.py has left it in the work folder.
"""

from __future__ import annotations

import statistics
import timeit
from itertools import cycle, islice
from pathlib import Path

from common import (
    COPIES,
    command_line,
    model_path,
    print_machine,
    print_table,
    run_deprs,
    split,
    spread,
    write_blanked,
)

import deprs

SENTENCE = (
    "The yearly survey of old buildings in the town found that many roofs were badly damaged by the storm ."
)


def write_commented(source: Path, target: Path) -> Path:
    """The same bytes with every line a comment. They are read, cut and written, but give the threads
    next to no work, so their time is an upper bound of a run's serial part."""
    with source.open("rb") as lines, target.open("wb") as output:
        output.writelines(line if line == b"\n" else b"#" + line[1:] for line in lines)
    return target


def measure(gold: Path, work: Path, model: Path | None) -> dict[str, str]:
    output = work / "parsed.conllu"

    def parse(source: Path, threads: int = 1) -> tuple[float, float]:
        cost = run_deprs(
            "parse", source, "-o", output, "--threads", threads, *(["-m", str(model)] if model else [])
        )
        return cost.seconds, cost.peak_megabytes

    deprs.write([deprs.Sentence(SENTENCE.split())], work / "one.conllu")
    start = statistics.median(parse(work / "one.conllu")[0] for _ in range(9))
    parser, tokens = deprs.load(model), [SENTENCE.split()]
    latency = statistics.median(timeit.repeat(lambda: parser.parse(tokens), number=1, repeat=2000))

    words = cycle(form for sentence in deprs.read(gold) for form in sentence.forms if form.isalpha())
    deprs.write([deprs.Sentence(islice(words, 100_000))], work / "endless.conllu")
    endless = parse(work / "endless.conllu")

    _, large_peak = parse(write_blanked(gold, work / "copies.conllu", 10 * COPIES), 2)
    _, small_peak = parse(write_blanked(gold, work / "copies.conllu", COPIES), 2)
    commented = write_commented(output, work / "comments.conllu")
    serial = []
    # Start-up varies by a good part of the serial time, so the three runs take turns.
    for _ in range(11):
        output.unlink()
        least, whole, idle = (
            parse(source)[0] for source in (work / "one.conllu", work / "copies.conllu", commented)
        )
        serial.append(100 * (idle - least) / (whole - least))
    return {
        "One sentence, start to exit": f"{start:.2f} s",
        f"One sentence of {len(tokens[0])} words from Python": f"{1000 * latency:.2f} ms",
        f"Peak memory on two threads, {COPIES} copies": f"{small_peak:.0f} MB",
        f"Peak memory on two threads, {10 * COPIES} copies": f"{large_peak:.0f} MB",
        "Serial part after start-up, at most (%)": spread(serial, 1),
        "One sentence of 100,000 words": f"{endless[0]:.1f} s, {endless[1]:.0f} MB",
    }


def main() -> None:
    arguments = command_line(__doc__)
    arguments.add_argument("treebank", type=Path, help="the folder of UD English-EWT")
    given = arguments.parse_args()

    gold = split(given.treebank, "test")
    columns = {"bundled": measure(gold, given.work, None)}
    if (model := model_path(given.work, given.treebank, "1-order-phrase")).exists():
        columns["1-order-phrase"] = measure(gold, given.work, model)
    print_machine()
    print_table(
        ["", *columns],
        ([name, *(column[name] for column in columns.values())] for name in columns["bundled"]),
    )


if __name__ == "__main__":
    main()
