"""The speed of each small model against an earlier release's, on one thread, in about two minutes.

python benches/gain.py work/ UD_English-EWT earlier/ --english en/*.txt.xz --german de/*.txt.xz

`earlier/` is a virtual environment with that release. Give it the same packages as this one, since they
change how long Python takes to start. The texts have a paragraph on each line. About a million words are
taken from each language's files in equal shares, so that no cache gains from a text that repeats.
"""

from __future__ import annotations

import lzma
from pathlib import Path

from common import (
    COPIES,
    command_line,
    print_machine,
    print_table,
    ratios,
    run_deprs,
    split,
    spread,
    write_blanked,
)
from release import Bench

CHARACTERS = 5_500_000


def write_sample(files: list[Path], target: Path) -> Path:
    with target.open("w", encoding="utf-8") as sample:
        for file in files:
            with (lzma.open if file.suffix == ".xz" else open)(file, "rt", encoding="utf-8") as text:
                lines = text.readlines(CHARACTERS // len(files))
            sample.writelines(f"{line.strip()}\n\n" for line in lines if line.strip())
    return target


def main() -> None:
    arguments = command_line(__doc__)
    arguments.add_argument("treebank", type=Path, help="the folder of UD English-EWT")
    arguments.add_argument("earlier", type=Path)
    arguments.add_argument("--english", type=Path, nargs="+", required=True)
    arguments.add_argument("--german", type=Path, nargs="+", required=True)
    arguments.add_argument("--rounds", type=int, default=5)
    given = arguments.parse_args()
    work, gold = given.work, split(given.treebank, "test")

    english, german = (
        write_sample(given.english, work / "en.txt"),
        write_sample(given.german, work / "de.txt"),
    )
    run_deprs("parse", english, "-m", "fast", "-o", work / "en.conllu")
    tokens = write_blanked(work / "en.conllu", work / "en.conllu")
    copies = write_blanked(gold, work / "copies.conllu", COPIES)
    cases = [
        ("fast", f"{COPIES} copies of a treebank", copies, None),
        ("fast", "Tokens", tokens, None),
        ("fast", "Raw English", english, None),
        ("default", "Raw German", german, None),
        ("default", "Tokens", tokens, None),
        ("fast", "Tokens, with the kernel avx2", tokens, "avx2"),
    ]
    rows = []
    for model, name, source, kernel in cases:
        bench = Bench(work, gold, given.earlier, given.rounds, kernel)
        turns = [bench.both(source, "conllu", "-m", model) for _ in range(given.rounds)]
        old, new = ([cost.seconds for cost in costs] for costs in zip(*turns, strict=True))
        rows.append([model, name, spread(old, 2), spread(new, 2), spread(ratios(old, new), 2)])
    print_machine()
    print_table(["Model", "Input", "Seconds then", "Now", "Times the earlier release"], rows)


if __name__ == "__main__":
    main()
