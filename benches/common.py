"""What the benchmarks share: their inputs, timed commands, the official scorer and the report."""

from __future__ import annotations

import argparse
import csv
import json
import os
import platform
import statistics
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import deprs

PROGRAMS = Path(sysconfig.get_path("scripts"))
#: `deprs` is timed on so many copies of a test file, start-up included.
COPIES = 40
Command = Sequence[str | Path | int | float]


def command_line(description: str | None) -> argparse.ArgumentParser:
    """Arguments that start with the work folder, which is made if it is missing."""

    def folder(name: str) -> Path:
        Path(name).mkdir(parents=True, exist_ok=True)
        return Path(name)

    arguments = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawTextHelpFormatter
    )
    arguments.add_argument("work", type=folder, help="a folder for models and large files")
    return arguments


def model_path(work: Path, treebank: Path, arch: str) -> Path:
    return work / f"{treebank.resolve().name}.{arch}.deprs"


def split(treebank: Path, name: str) -> Path:
    """The `train`, `dev` or `test` file in a Universal Dependencies folder."""
    return next(treebank.glob(f"*-ud-{name}.conllu"), treebank / f"{name}.conllu")


def count_words(path: Path) -> int:
    return sum(map(len, deprs.read(path)))


def write_blanked(gold: Path, target: Path, copies: int = 1) -> Path:
    """`gold` with LEMMA through DEPS blanked, and without empty nodes."""
    lines = []
    for line in gold.read_text("utf-8").split("\n"):
        cells = line.split("\t")
        if line.startswith("#") or len(cells) != 10:
            lines.append(line)
        elif "." not in cells[0]:
            # Japanese-GSD spells out this default, which the validator refuses.
            misc = "|".join(item for item in cells[9].split("|") if item != "SpaceAfter=Yes")
            lines.append("\t".join([*cells[:2], *"_" * 7, misc or "_"]))
    target.write_text("\n".join(lines) * copies, "utf-8")
    return target


def paragraphs(gold: Path) -> list[str]:
    """The `# text` lines joined by spaces, with a new paragraph at each `newdoc` and `newpar`."""
    found: list[list[str]] = []
    for sentence in deprs.read(gold):
        if not found or any(comment.startswith(("# newdoc", "# newpar")) for comment in sentence.comments):
            found.append([])
        found[-1].append(sentence.text)
    # Scripts without spaces have none between sentences either.
    is_spaced = sum(" " in text for texts in found for text in texts) > sum(map(len, found)) / 2
    return [(" " if is_spaced else "").join(texts) for texts in found]


def write_text(gold: Path, target: Path, copies: int = 1) -> Path:
    target.write_text("".join(f"{text}\n\n" for text in paragraphs(gold)) * copies, "utf-8")
    return target


def write_tables(texts: Sequence[str], folder: Path, endings: Iterable[str]) -> None:
    """A table of `id` and `text`, as `in.jsonl`, `in.parquet` and so on."""
    import openpyxl  # type: ignore[import-untyped]
    import pyarrow as pa
    import pyarrow.parquet as pq

    rows = [("id", "text"), *enumerate(texts)]
    records = [{"id": id, "text": text} for id, text in enumerate(texts)]
    for ending in endings:
        path = folder / f"in.{ending}"
        if ending == "parquet":
            pq.write_table(pa.Table.from_pylist(records), path)
        elif ending == "xlsx":
            sheet = (workbook := openpyxl.Workbook()).active
            for row in rows:
                sheet.append(row)
            # A paragraph that starts with = is no formula.
            for cell in sheet["B"]:
                cell.data_type = "s"
            workbook.save(path)
        elif ending in ("csv", "tsv"):
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file, delimiter="," if ending == "csv" else "\t").writerows(rows)
        else:
            lines = [json.dumps(record, ensure_ascii=False) for record in records]
            path.write_text("\n".join(lines) + "\n" if ending == "jsonl" else f"[{','.join(lines)}]", "utf-8")


@dataclass(frozen=True)
class Cost:
    """Of one process, from its start to its exit."""

    seconds: float
    peak_megabytes: float


def run(command: Command, environment: Mapping[str, str] | None = None) -> Cost:
    """Run a command that must succeed. Its memory is measured from a small process in between, since
    on Linux a child starts with its parent's peak."""
    meter = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    seconds, peak = output_of([sys.executable, "-c", meter, *command], environment).split()
    return Cost(float(seconds), int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6)


def run_deprs(*arguments: str | Path | int | float, kernel: str | None = None) -> Cost:
    return run([PROGRAMS / "deprs", *arguments], {"DEPRS_KERNEL": kernel} if kernel else None)


def output_of(command: Command, environment: Mapping[str, str] | None = None) -> str:
    words = list(map(str, command))
    done = subprocess.run(words, env={**os.environ, **(environment or {})}, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{' '.join(words)} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def official_scores(gold: Path, system: Path) -> dict[str, float]:
    """F1 by `udeval`, which is GPL and so runs as a program of its own."""
    rows = (line.split("|") for line in output_of([PROGRAMS / "udeval", "-v", gold, system]).splitlines()[2:])
    return {cells[0].strip(): float(cells[3]) for cells in rows}


def parse_and_score(
    gold: Path,
    work: Path,
    *options: str | Path,
    kernel: str | None = None,
    from_text: bool = False,
    tagger: Path | None = None,
) -> dict[str, float]:
    """Parse `gold` without its answers, or its text. The output must pass the official validator."""
    source = write_text(gold, work / "blank.txt") if from_text else write_blanked(gold, work / "blank.conllu")
    if tagger:
        run_deprs("tag", source, "-o", source, "-m", tagger)
    parsed = work / "scored.conllu"
    run_deprs("parse", source, "-o", parsed, *options, kernel=kernel)
    validate(parsed)
    return official_scores(gold, parsed)


def validate(parsed: Path) -> None:
    output_of([PROGRAMS / "udvalidate", "--lang", "ud", "--level", "2", parsed])


def time_peer(name: str, model: str | Path, source: Path, target: Path) -> float:
    """The seconds that spaCy or UDPipe takes on one thread, without loading its model."""
    return float(
        output_of([sys.executable, Path(__file__).with_name("peers.py"), name, model, source, target])
    )


def ratios(values: Sequence[float], bases: Sequence[float]) -> list[float]:
    """Round by round."""
    return [value / base for value, base in zip(values, bases, strict=True)]


def spread(values: Sequence[float], digits: int = 0) -> str:
    """The median, and the range."""
    median, low, high = (
        f"{value:,.{digits}f}" for value in (statistics.median(values), min(values), max(values))
    )
    return f"{median} ({low} to {high})"


def print_machine() -> None:
    cpu = Path("/proc/cpuinfo")
    names = (
        [line for line in cpu.read_text().splitlines() if line.startswith("model name")]
        if cpu.exists()
        else []
    )
    name = names[0].partition(": ")[2] if names else platform.processor()
    print(f"{name}, {os.cpu_count()} CPUs, kernel {deprs.kernels()[-1]}, {time.strftime('%Y-%m-%d')}\n")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, for the docs."""
    for row in chain([header, ["---"] * len(header)], rows):
        print(
            "| " + " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row) + " |"
        )
    print(flush=True)
