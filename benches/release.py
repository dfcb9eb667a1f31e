"""Compare this release with an earlier one: speed, start-up, memory, and what each writes with one model.

python benches/release.py work/ UD_English-EWT earlier/

`earlier/` is a virtual environment with that release and its `arrow` and `large` extras.
"""

from __future__ import annotations

import json
import statistics
from dataclasses import dataclass
from pathlib import Path

import pyarrow.parquet as pq
from common import (
    COPIES,
    PROGRAMS,
    Cost,
    command_line,
    output_of,
    paragraphs,
    print_machine,
    print_table,
    run,
    split,
    spread,
    write_blanked,
    write_text,
)
from jobs import write_each_format


@dataclass
class Bench:
    work: Path
    gold: Path
    earlier: Path
    rounds: int
    kernel: str | None

    def both(self, source: Path, ending: str, *options: str | Path) -> list[Cost]:
        """Parse with the earlier release and then with this one, to `0.ENDING` and `1.ENDING`."""
        environment = {"DEPRS_KERNEL": self.kernel} if self.kernel else None
        arguments = ["parse", source, "--threads", "1", *options, "-o"]
        return [
            run([folder / "deprs", *arguments, self.work / f"{place}.{ending}"], environment)
            for place, folder in enumerate([self.earlier / "bin", PROGRAMS])
        ]


def speed(bench: Bench) -> None:
    """Each model against the earlier one of its name, as whole processes that take turns."""

    def gain(source: Path, model: str) -> str:
        turns = (bench.both(source, "conllu", "-m", model) for _ in range(bench.rounds))
        return spread([old.seconds / new.seconds for old, new in turns], 2)

    tokens = write_blanked(bench.gold, bench.work / "in.conllu", COPIES)
    text = write_text(bench.gold, bench.work / "in.txt", COPIES)
    rows = [[model, gain(tokens, model), gain(text, model)] for model in ("fast", "default")]
    print_table(["Model", "Times the earlier release", "From raw text"], rows)


def large(bench: Bench) -> None:
    (start := bench.work / "in.txt").write_text("\n\n".join(paragraphs(bench.gold)[:150]), "utf-8")
    # The first turn fills the caches of the merged weights.
    _, *turns = (bench.both(start, "conllu", "-m", "large") for _ in range(1 + bench.rounds))
    print(
        f"large: {spread([old.seconds / new.seconds for old, new in turns], 2)} times the earlier release\n"
    )


def start(bench: Bench) -> None:
    (source := bench.work / "one.txt").write_text("She saw it.", "utf-8")
    turns = [bench.both(source, "conllu") for _ in range(4 * bench.rounds)]
    rows = (
        [
            name,
            spread([cost.seconds for cost in costs], 3),
            statistics.median(c.peak_megabytes for c in costs),
        ]
        for name, costs in zip(("Earlier", "This"), zip(*turns, strict=True), strict=True)
    )
    print_table(["Release", "Seconds for one sentence", "Peak MB"], rows)


def python(bench: Bench) -> None:
    text = write_text(bench.gold, bench.work / "in.txt", COPIES // 4)
    script = Path(__file__).with_name("documents.py")
    turns = [
        [
            json.loads(output_of([folder / "python", script, text]))
            for folder in (bench.earlier / "bin", PROGRAMS)
        ]
        for _ in range(bench.rounds)
    ]
    rows = ([task, spread([old[task] / new[task] for old, new in turns], 2)] for task in turns[0][0])
    print_table(["With `fast`", "Times the earlier release"], rows)


def outputs(bench: Bench) -> None:
    """Both parse with the earlier release's model, so only the program differs."""
    work = bench.work
    model = work / "earlier.deprs"
    output_of(
        [bench.earlier / "bin" / "python", "-c", "import deprs, sys; deprs.load().save(sys.argv[1])", model]
    )
    write_each_format(bench.gold, work)

    def rows_of(path: Path) -> list[object]:
        if path.suffix == ".parquet":
            return list(pq.read_table(path).to_pylist())
        return list(path.read_text("utf-8").split("\n\n" if path.suffix == ".conllu" else "\n"))

    found = []
    routes = {"conllu": "conllu", "txt": "conllu", "jsonl": "jsonl", "csv": "jsonl", "parquet": "parquet"}
    for source, ending in routes.items():
        bench.both(work / f"in.{source}", ending, "-m", model)
        old, new = (rows_of(work / f"{place}.{ending}") for place in range(2))
        found.append([f"{source} to {ending}", len(old), len(new), sum(row not in new for row in old)])
    print_table(["Route", "Rows or sentences then", "Now", "Of the earlier ones, changed"], found)


def main() -> None:
    parts = {part.__name__: part for part in (speed, large, start, python, outputs)}
    arguments = command_line(__doc__)
    arguments.add_argument("treebank", type=Path, help="the folder of UD English-EWT")
    arguments.add_argument("earlier", type=Path)
    arguments.add_argument("--only", choices=list(parts), action="append")
    arguments.add_argument("--rounds", type=int, default=5)
    arguments.add_argument("--kernel", help="such as avx2, to see a CPU without VNNI")
    given = arguments.parse_args()

    print_machine()
    bench = Bench(given.work, split(given.treebank, "test"), given.earlier, given.rounds, given.kernel)
    for name in given.only or parts:
        parts[name](bench)


if __name__ == "__main__":
    main()
