"""Time every way into the parser, beside the command on raw text in the same run.

python benches/interfaces.py work/ TEXT...

TEXT is files of English with a paragraph on each line, and some 35 MB in all. Each round has paragraphs
of its own, none twice, and parses the same ones by every route. Commands are timed as whole processes. Calls
from Python have their model loaded, and Spark and Ray their workers started. Every output is checked.

Needs the test, spacy, spark, ray and buckets extras, Java, and the `minio` server.
"""

from __future__ import annotations

import filecmp
import random
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import services
import spacy
from common import (
    command_line,
    print_machine,
    print_table,
    ratios,
    run_deprs,
    spread,
    write_blanked,
    write_tables,
)

import deprs
import deprs.spacy
from deprs.training.labelling import paragraphs_of

CORES = 2
SMALL_PARAGRAPHS, SMALL_FILES = 100, 10_000
RAW_TEXT, ONE_FILE = "Command: raw text to CoNLL-U", "Command: the files' text as one file"
#: Each table's ending, that of its output, and the options that the output needs.
TABLES = [
    ("parquet", "parquet"),
    ("jsonl", "jsonl"),
    ("json", "json"),
    ("csv", "jsonl"),
    ("tsv", "tsv", "--explode"),
    ("xlsx", "parquet"),
]
#: Routes that cut the text into documents in other ways may differ by this share.
TOLERANCE = 0.05
#: The outputs that were wrong. They fail the run once it has printed its figures.
FAULTS: list[str] = []
COMPARISONS = "Times raw text", "Gain of a second thread"
COUNTING = "SELECT count(head), sum(head) FROM ({})"


class Found(NamedTuple):
    """What tells one parse of a text from another."""

    words: int
    sum_of_heads: int


def found_in_sentences(sentences: Iterable[deprs.Sentence]) -> Found:
    heads = [sentence.heads for sentence in sentences]
    return Found(sum(map(len, heads)), sum(int(own.sum()) for own in heads))


def found_in_table(table: pa.Table) -> Found:
    heads = table["words"].combine_chunks().flatten().field("head")
    return Found(len(heads), int(heads.to_numpy().sum()))


def found_in_file(path: Path) -> Found:
    if path.suffix == ".conllu":
        return found_in_sentences(
            s for file in sorted(path.glob("*.conllu")) or [path] for s in deprs.read(file)
        )
    heads = {
        ".parquet": "SELECT unnest(words).head AS head FROM read_parquet($path)",
        ".tsv": "SELECT head FROM read_csv($path, delim='\t', quote='\"', escape='\"')",
    }.get(
        path.suffix,
        "SELECT unnest(words).head AS head FROM read_json($path, columns={words: 'STRUCT(head INT)[]'})",
    )
    return Found(*duckdb.execute(COUNTING.format(heads), {"path": str(path)}).fetchall()[0])


@dataclass
class Sample:
    """Some paragraphs, and a folder that has them in every format."""

    texts: list[str]
    folder: Path
    is_small: bool
    #: What the first route over a table has found.
    expected: Found | None = None

    def write(self) -> None:
        self.folder.mkdir()
        write_paragraphs(self.texts, self.folder / "in.txt")
        write_tables(self.texts, self.folder, [source for source, *_ in TABLES])
        (self.folder / "parts").mkdir()
        step = -(-len(self.texts) // (2 * CORES))
        for start in range(0, len(self.texts), step):
            part = pa.table({"text": self.texts[start : start + step]})
            pq.write_table(part, self.folder / "parts" / f"{start:09}.parquet")

    def check(self, route: str, found: Found, tolerance: float = 0.0) -> None:
        """Only routes that see the same rows agree exactly, since a row's language is its own."""
        self.expected = self.expected or found
        if any(abs(own / wanted - 1) > tolerance for own, wanted in zip(found, self.expected, strict=True)):
            FAULTS.append(f"{route} has {found}, where {self.expected} was expected")


def write_paragraphs(texts: list[str], path: Path) -> None:
    path.write_text("".join(f"{text}\n\n" for text in texts), "utf-8")


class Timing(NamedTuple):
    words: int
    seconds: float
    two_thread_seconds: float | None = None


@dataclass
class Row:
    """A route's timings, with one for each round in each list."""

    small: list[Timing] = field(default_factory=list)
    large: list[Timing] = field(default_factory=list)
    #: The route that it is compared with.
    base: str = RAW_TEXT
    cores: int = 1

    def started(self) -> list[Timing]:
        """The large timings less the small ones, which leaves out what a process or a job takes to start."""
        return [
            Timing(
                large.words - small.words,
                large.seconds - small.seconds,
                large.two_thread_seconds and large.two_thread_seconds - small.seconds,
            )
            for small, large in zip(self.small, self.large, strict=True)
        ]


@dataclass
class Bench:
    work: Path
    model: str
    #: For each round, a small sample and a large one.
    samples: list[Sample]
    rows: dict[str, Row] = field(default_factory=lambda: defaultdict(Row, {RAW_TEXT: Row()}))
    start_seconds: list[float] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)

    def record(self, route: str, sample: Sample, timing: Timing) -> None:
        (self.rows[route].small if sample.is_small else self.rows[route].large).append(timing)

    def parse(self, source: str | Path, target: str | Path, threads: int, *options: str) -> float:
        return run_deprs(
            "parse", source, "-o", target, "-m", self.model, "--threads", threads, *options
        ).seconds

    def time_command(self, route: str, sample: Sample, source: str, target: str, *options: str) -> Path:
        """A `target` that ends in a slash is a folder. Returns the output of one thread."""
        # Replacing a file takes long, and so does making one where many have just been removed.
        outputs = Path(tempfile.mkdtemp(dir=sample.folder))
        seconds = self.parse(sample.folder / source, f"{outputs}/one.{target}", 1, *options)
        one, two = outputs / f"one.{target}", outputs / f"two.{target}"
        found, two_thread_seconds = found_in_file(one), None
        if source.startswith("in."):
            sample.check(route, found, TOLERANCE if target == "conllu" else 0.0)
        if not sample.is_small:
            two_thread_seconds = self.parse(
                sample.folder / source, f"{outputs}/two.{target}", CORES, *options
            )
            names = [file.relative_to(one) for file in one.glob("*.conllu")] or [Path()]
            if not all(filecmp.cmp(one / name, two / name, shallow=False) for name in names):
                FAULTS.append(f"{route} wrote other bytes on two threads")
        self.record(route, sample, Timing(found.words, seconds, two_thread_seconds))
        if target.rstrip("/") != "conllu":
            shutil.rmtree(outputs)
        return one

    def time_call(
        self,
        route: str,
        sample: Sample,
        call: Callable[[], Any],
        found_in: Callable[[Any], Found] = found_in_table,
        *,
        cores: int = 1,
        tolerance: float = 0.0,
    ) -> None:
        start, result = time.perf_counter(), call()
        seconds, found = time.perf_counter() - start, found_in(result)
        sample.check(route, found, tolerance)
        self.record(route, sample, Timing(found.words, seconds))
        self.rows[route].cores = cores


def commands(bench: Bench, sample: Sample) -> None:
    # A table sets what the other routes are held to.
    for source, target, *options in TABLES:
        route = " ".join([f"Command: {source} to {target}", *(f"with `{option}`" for option in options)])
        bench.time_command(route, sample, f"in.{source}", target, *options)
    parsed = bench.time_command(RAW_TEXT, sample, "in.txt", "conllu")
    write_blanked(parsed, sample.folder / "in.conllu")
    bench.time_command("Command: CoNLL-U to CoNLL-U", sample, "in.conllu", "conllu")
    if sample.is_small:
        write_paragraphs(["The old cat chased a moth."], one := sample.folder / "one.txt")
        seconds = [bench.parse(one, sample.folder / "one.conllu", 1) for _ in range(5)]
        bench.start_seconds.append(statistics.median(seconds))


def small_files(bench: Bench, sample: Sample) -> None:
    """A file for each of the first paragraphs."""
    texts = sample.texts[:SMALL_FILES]
    write_paragraphs(texts, sample.folder / "files.txt")
    (sample.folder / "files").mkdir()
    for number, text in enumerate(texts):
        (sample.folder / "files" / f"{number:05}.txt").write_text(text, "utf-8")
    expected = found_in_file(bench.time_command(ONE_FILE, sample, "files.txt", "conllu"))
    for output, target in (("one output", "conllu"), ("a folder", "conllu/")):
        route = f"Command: small files to {output}"
        found = found_in_file(bench.time_command(route, sample, "files", target))
        Sample(texts, sample.folder, sample.is_small, expected).check(route, found, TOLERANCE)
        bench.rows[route].base = ONE_FILE


def calls(bench: Bench, sample: Sample) -> None:
    texts, parquet = sample.texts, str(sample.folder / "in.parquet")

    def found_in_documents(documents: list[deprs.Document]) -> Found:
        return found_in_sentences(sentence for document in documents for sentence in document)

    def with_polars() -> pl.DataFrame:
        frame = pl.read_parquet(parquet)
        words = pl.from_arrow(parser.parse_arrow(frame["text"]), rechunk=False)
        assert isinstance(words, pl.Series)
        return frame.with_columns(words=words)

    def with_duckdb() -> Any:
        database = duckdb.connect()
        database.register("parsed", deprs.tables.parse_table(parser, database.read_parquet(parquet)))
        return database.execute(COUNTING.format("SELECT unnest(words).head AS head FROM parsed")).fetchone()

    routes: dict[str, tuple[Callable[[], Any], Callable[[Any], Found]]] = {
        "`pipe`": (lambda: list(parser.pipe(texts)), found_in_documents),
        "A call for each paragraph": (lambda: list(map(parser, texts)), found_in_documents),
        "Arrow": (lambda: deprs.tables.parse_table(parser, pq.read_table(parquet)), found_in_table),
        "Polars": (with_polars, lambda frame: found_in_table(frame.to_arrow())),
        "DuckDB": (with_duckdb, Found._make),
    }
    for route, (call, found_in) in routes.items():
        # A new parser remembers nothing of the text.
        parser = deprs.load(bench.model)
        bench.time_call(route, sample, call, found_in)

    def found_in_docs(docs: list[Any]) -> Found:
        sentences = [sentence for doc in docs for sentence in doc.sents]
        heads = [0 if own.head == own else own.head.i - s.start + 1 for s in sentences for own in s]
        return Found(len(heads), sum(heads))

    nlp = spacy.blank("en")
    nlp.add_pipe("deprs", config={"model": bench.model})
    # The tokens are spaCy's, and so differ a little.
    bench.time_call("spaCy's component", sample, lambda: list(nlp.pipe(texts)), found_in_docs, tolerance=0.15)


def with_warm_up(bench: Bench) -> Iterator[tuple[Bench, Sample]]:
    """The samples, after a pass over the last small one that starts the workers and is not kept."""
    yield Bench(bench.work, bench.model, []), bench.samples[-2]
    yield from ((bench, sample) for sample in bench.samples)


def spark(bench: Bench) -> None:
    def found(parts: Path) -> Found:
        parsed = deprs.spark.parse(session.read.parquet(str(parts)), parser=parser)
        return Found(
            *parsed.selectExpr("explode(words.head) AS head").selectExpr("count(1)", "sum(head)").first()
        )

    parser = deprs.load(bench.model)
    with services.spark_session(CORES) as session:
        for kept, sample in with_warm_up(bench):
            call = partial(found, sample.folder / "parts")
            kept.time_call("Spark, for each of two cores", sample, call, Found._make, cores=CORES)


def ray(bench: Bench) -> None:
    def parsed(parts: Path) -> pa.Table:
        dataset = deprs.ray.parse(cluster.data.read_parquet(str(parts)), parser=parser)
        return pa.concat_tables(dataset.iter_batches(batch_size=None, batch_format="pyarrow"))

    parser = deprs.load(bench.model)
    with services.ray_cluster(CORES, bench.work / "home") as cluster:
        for kept, sample in with_warm_up(bench):
            call = partial(parsed, sample.folder / "parts")
            kept.time_call("Ray, for each of two cores", sample, call, cores=CORES)


def buckets(bench: Bench) -> None:
    route, shares = "Command: parquet to parquet, in a bucket", []
    with services.bucket(bench.work / "minio") as (filesystem, relay):
        for sample in bench.samples:
            source, target = sample.folder / "in.parquet", sample.folder / "fetched.parquet"
            filesystem.put(str(source), "test/in.parquet")
            relay.fetched.clear()
            seconds = bench.parse("s3://test/in.parquet", "s3://test/out.parquet", 1)
            shares += [] if sample.is_small else [sum(relay.fetched) / source.stat().st_size]
            filesystem.get("test/out.parquet", str(target))
            sample.check(route, found := found_in_file(target))
            bench.record(route, sample, Timing(found.words, seconds))
    bench.facts["Bytes fetched from the bucket, times the file's"] = spread(shares, 2)


def long_cell(bench: Bench, texts: list[str], megabytes: int) -> None:
    cell = "\n\n".join(texts).encode()[: megabytes * 1_000_000].decode(errors="ignore")
    write_tables([cell], bench.work, ["jsonl", "parquet"])
    costs = {
        ending: run_deprs(
            "parse", bench.work / f"in.{ending}", "-o", bench.work / f"out.{ending}", "-m", bench.model
        )
        for ending in ("jsonl", "parquet")
    }
    with (bench.work / "out.jsonl").open("rb") as file:
        words = sum(block.count(b"{") for block in iter(lambda: file.read(1 << 24), b""))
    # Each word is an object, and the text has a few braces of its own.
    if abs(words / found_in_file(bench.work / "out.parquet").words - 1) > 0.01:
        FAULTS.append("the long cell has other words in JSONL than in Parquet")
    for ending, cost in costs.items():
        name = f"Peak memory for a cell of {len(cell.encode()) / 1e6:.0f} MB, {ending} to {ending}"
        bench.facts[name] = f"{cost.peak_megabytes:,.0f} MB"


def print_results(bench: Bench) -> None:
    def speeds(timings: list[Timing], cores: int = 1) -> list[float]:
        return [timing.words / timing.seconds / cores for timing in timings]

    def compared(timings: list[Timing], base: list[Timing], cores: int) -> list[str]:
        gains = [own.seconds / own.two_thread_seconds for own in timings if own.two_thread_seconds]
        return [spread(ratios(speeds(timings, cores), speeds(base)), 2), spread(gains, 2) if gains else ""]

    def cells(route: str, row: Row) -> list[str]:
        base = bench.rows[row.base]
        return [
            route,
            f"{1000 * statistics.median(timing.seconds for timing in row.small):,.0f}",
            f"{statistics.median(speeds(row.large, row.cores)):,.0f}",
            *compared(row.large, base.large, row.cores),
            *compared(row.started(), base.started(), row.cores),
        ]

    words, files = (
        statistics.median(timing.words for timing in bench.rows[route].large)
        for route in (RAW_TEXT, ONE_FILE)
    )
    print(
        f"`{bench.model}`, {len(bench.start_seconds)} rounds. A small input has {SMALL_PARAGRAPHS} "
        f"paragraphs, and a large one {words:,.0f} words.\nIts first {SMALL_FILES:,} paragraphs, or "
        f"{files:,.0f} words, are also a file each, and are then compared with their text as one file.\n"
        "The last two columns take the small input's time and words off the large one's.\n"
    )
    print_table(
        [
            "Route",
            "Small, ms",
            "Large, words/s",
            *COMPARISONS,
            *(f"{name}, once started" for name in COMPARISONS),
        ],
        (cells(route, row) for route, row in bench.rows.items()),
    )
    facts = {"One sentence, from start to exit": f"{spread(bench.start_seconds, 3)} s", **bench.facts}
    print_table(["Measure", "Value"], facts.items())


def main() -> None:
    extras = {part.__name__: part for part in (buckets, spark, ray)}
    arguments = command_line(__doc__)
    arguments.add_argument("text", type=Path, nargs="+")
    arguments.add_argument("--model", default="fast")
    arguments.add_argument("--rounds", type=int, default=3)
    arguments.add_argument("--paragraphs", type=int, default=32_000, help="of a large input")
    arguments.add_argument("--cell", type=int, default=32, help="the megabytes of the long cell; 0 for none")
    arguments.add_argument("--without", choices=list(extras), action="append", default=[])
    given = arguments.parse_args()

    # A workbook's cell holds no control character, and at most 32,767 others.
    distinct = dict.fromkeys(paragraphs_of(given.text, "utf-8"))
    texts = [text for text in distinct if text.isprintable() and len(text) < 30_000]
    random.Random(0).shuffle(texts)
    if len(texts) < given.rounds * (given.paragraphs + SMALL_PARAGRAPHS):
        raise SystemExit(f"{len(texts):,} different paragraphs are too few for these rounds")
    with tempfile.TemporaryDirectory(dir=given.work.resolve()) as work:
        unused, bench = iter(texts), Bench(Path(work), given.model, [])
        for number, size in enumerate([SMALL_PARAGRAPHS, given.paragraphs] * given.rounds):
            sample = Sample(list(islice(unused, size)), bench.work / str(number), is_small=number % 2 == 0)
            sample.write()
            bench.samples.append(sample)
            for part in (commands, small_files, calls):
                part(bench, sample)
        # These have processes of their own, which must not run beside the other routes.
        for name in (name for name in extras if name not in given.without):
            extras[name](bench)
        if given.cell:
            long_cell(bench, texts, given.cell)
    print_machine()
    print_results(bench)
    if FAULTS:
        raise SystemExit("\n".join(FAULTS))


if __name__ == "__main__":
    main()
