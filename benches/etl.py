"""Compare the routes for tables with the command line on the same text, and watch memory over a long run.

python benches/etl.py work/ UD_English-EWT
python benches/etl.py work/ UD_English-EWT --only memory

Needs the spark, ray and test extras. The command line's own scaling is measured by `jobs.py`.
"""

from __future__ import annotations

import random
import re
import runpy
import shutil
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from common import (
    command_line,
    count_words,
    paragraphs,
    print_machine,
    print_table,
    run_deprs,
    split,
    spread,
    write_text,
)

import deprs

CORES = 2
#: Parses the table, and returns the number of words.
Job = Callable[[], int]
#: The tests' helpers, which hold Spark and Ray to loopback.
SUPPORT = runpy.run_path(str(Path(__file__).parent.parent / "tests" / "support.py"))


def speed_of(job: Job, words: int, rounds: int) -> list[float]:
    speeds = []
    for _ in range(rounds):
        start = time.perf_counter()
        if (found := job()) != words:
            raise SystemExit(f"a route found {found} words, and the command line {words}")
        speeds.append(words / (time.perf_counter() - start))
    return speeds


def words_in(column: pa.ChunkedArray) -> int:
    return int(pc.sum(pc.list_value_length(column)).as_py())


@contextmanager
def spark_job(folder: Path) -> Iterator[Job]:
    with pytest.MonkeyPatch.context() as patch:
        builder = SUPPORT["require_spark"](patch).sql.SparkSession.builder
        session = builder.master(f"local[{CORES}]").config("spark.ui.enabled", "false").getOrCreate()
    session.sparkContext.setLogLevel("ERROR")
    parsed = deprs.spark.parse(session.read.parquet(str(folder)))
    yield lambda: int(parsed.selectExpr("sum(size(words))").first()[0])
    session.stop()


@contextmanager
def ray_job(folder: Path) -> Iterator[Job]:
    with pytest.MonkeyPatch.context() as patch:
        ray = SUPPORT["require_ray"](patch, folder.parent)
        ray.init("local", num_cpus=CORES, include_dashboard=False, log_to_driver=False)
    ray.data.DataContext.get_current().enable_progress_bars = False

    def job() -> int:
        parsed = deprs.ray.parse(ray.data.read_parquet(str(folder)))
        return sum(
            words_in(batch["words"]) for batch in parsed.iter_batches(batch_size=None, batch_format="pyarrow")
        )

    yield job
    ray.shutdown()


def print_speeds(gold: Path, work: Path, rounds: int, copies: int) -> None:
    text, table = write_text(gold, work / "copies.txt", copies), pa.table({"text": paragraphs(gold) * copies})
    shutil.rmtree(work / "parts", ignore_errors=True)
    (work / "parts").mkdir()
    step = len(table) // 4
    for start in range(0, len(table), step):
        pq.write_table(table.slice(start, step), work / "parts" / f"{start:09}.parquet")

    run_deprs("parse", text, "-o", work / "parsed.conllu")
    words, parser = count_words(work / "parsed.conllu"), deprs.load()
    speeds: dict[str, list[float]] = {
        "command line, text to CoNLL-U": [],
        "parse_arrow": [],
        "command line, Parquet to Parquet": [],
    }
    command, arrow, parquet = speeds.values()
    for _ in range(rounds):
        command.append(words / run_deprs("parse", text, "-o", work / "parsed.conllu", "--threads", 1).seconds)
        arrow += speed_of(lambda: words_in(parser.parse_arrow(table["text"])), words, 1)
        parquet.append(
            words / run_deprs("parse", work / "parts", "-o", work / "parsed.parquet", "--threads", 1).seconds
        )
    for name, engine in (("Spark", spark_job), ("Ray", ray_job)):
        with engine(work.resolve() / "parts") as job:
            # The first round starts the workers.
            speeds[name] = [speed / CORES for speed in speed_of(job, words, rounds + 1)[1:]]
    base = statistics.median(arrow)
    print_table(
        ["Route", "Words/s per core", "Times parse_arrow"],
        ([name, spread(values), statistics.median(values) / base] for name, values in speeds.items()),
    )


def write_ever_new(gold: Path, target: Path, copies: int) -> None:
    """Copies of the text in which every long word has a random ending."""
    rng, texts = random.Random(0), paragraphs(gold)
    with pq.ParquetWriter(target, pa.schema({"text": pa.string()})) as writer:
        for _ in range(0, copies, 20):
            ending = lambda _: "".join(rng.choices("aeioubdgklmnprst", k=6))  # noqa: E731
            writer.write_table(
                pa.table({"text": [re.sub(r"(?<=[a-z]{7})\b", ending, text) for text in texts * 20]})
            )


def print_memory(gold: Path, work: Path) -> None:
    rows = []
    for copies in (200, 2000):
        write_ever_new(gold, work / "new.parquet", copies)
        cost = run_deprs("parse", work / "new.parquet", "-o", work / "parsed.parquet", "--threads", CORES)
        rows.append([f"{copies * count_words(gold):,}", f"{cost.peak_megabytes:.0f}"])
    print_table(["Words, Parquet to Parquet", "Peak MB"], rows)


def main() -> None:
    arguments = command_line(__doc__)
    arguments.add_argument("treebank", type=Path, help="the folder of UD English-EWT")
    arguments.add_argument("--rounds", type=int, default=1)
    arguments.add_argument("--copies", type=int, default=40, help="of the test text, for the speeds")
    arguments.add_argument("--only", choices=["speed", "memory"], default="speed")
    given = arguments.parse_args()

    print_machine()
    if given.only == "speed":
        print_speeds(split(given.treebank, "test"), given.work, given.rounds, given.copies)
    else:
        print_memory(split(given.treebank, "test"), given.work)


if __name__ == "__main__":
    main()
