"""Spark and Ray, on real clusters that the tests start on loopback."""

import datetime
import os
import signal
import sys
from pathlib import Path

import pytest
from support import TEXTS, as_rows, model_of, save, succeed

import deprs

ROWS = [(number, [*TEXTS, None, ""][number % 5]) for number in range(400)]


@pytest.fixture
def own_parser():
    """A parser whose file is gone before the job starts."""
    parser = deprs.load(save("own.deprs", model_of("context").read_bytes()))
    Path("own.deprs").unlink()
    return parser


def expected(parser):
    documents = parser.parse_text(text for _, text in ROWS)
    return [(id, None if text is None else as_rows(d)) for (id, text), d in zip(ROWS, documents, strict=True)]


def killer(marker):
    """A function that kills a process the first time that any worker calls it."""

    def kill_once(process):
        try:
            marker.touch(exist_ok=False)
        except FileExistsError:
            return
        os.kill(process, signal.SIGKILL)

    return kill_once


def by_value(cloudpickle):
    """Workers cannot import this module, so its functions travel whole."""
    cloudpickle.register_pickle_by_value(sys.modules[__name__])


def test_spark_survives_the_loss_of_an_executor(spark, own_parser, tmp_path):
    import pyspark

    by_value(pyspark.cloudpickle)
    kill_once = killer(tmp_path / "killed")

    def sabotage(batches):
        for number, batch in enumerate(batches):
            if number == 2:
                # This worker's parent is the Python daemon, whose parent is the executor.
                kill_once(int(Path(f"/proc/{os.getppid()}/stat").read_text().rpartition(")")[2].split()[1]))
            yield batch

    frame = spark.createDataFrame(ROWS, "id int, body string")
    parsed = deprs.spark.parse(frame, "body", parser=own_parser)
    rows = parsed.mapInArrow(sabotage, parsed.schema).collect()
    assert (tmp_path / "killed").exists()
    assert [(row.id, row.asDict(True)["words"]) for row in rows] == expected(own_parser)


def test_spark_skips_and_explodes(spark):
    frame = spark.createDataFrame(
        [(1, ["She", "left"]), (2, ["a\tb"]), (3, None)], "id int, text array<string>"
    )
    rows = deprs.spark.parse(frame, explode=True, confidence=True, on_error="skip").collect()
    assert [(row.id, row.deprel, bool(row.error)) for row in rows] == [
        (1, "nsubj", False),
        (1, "root", False),
        (2, None, True),
        (3, None, False),
    ]
    with pytest.raises(deprs.InputError, match="'id', 'text'"):
        deprs.spark.parse(frame, "body")


def test_spark_reads_back_our_parse_of_what_it_wrote(spark, tmp_path):
    rows = [(year, datetime.datetime(year, 12, 30), {"body": "<b>She</b> left"}) for year in (2020, 9999)]
    frame = spark.createDataFrame(rows, "year int, until timestamp, post struct<body: string>")
    frame.write.partitionBy("year").parquet(str(tmp_path / "in"))
    options = {"markup": "html", "enhanced": True}
    expected = deprs.spark.parse(frame, "post.body", **options)
    succeed("parse", "in", "--column", "post.body", "--markup", "html", "--enhanced", "-o", "out/")
    read = spark.read.parquet(str(tmp_path / "out")).select(*expected.columns)
    assert read.dtypes == expected.dtypes
    assert sorted(read.collect()) == expected.collect()
    found = deprs.spark.triples(frame, "post.body", keep=["year"], **options).collect()
    assert [(row.year, row.subject) for row in found] == [(2020, "She"), (9999, "She")]


def test_ray_survives_the_loss_of_a_worker(ray, own_parser, tmp_path):
    import pyarrow as pa

    by_value(ray.cloudpickle)
    kill_once = killer(tmp_path / "killed")

    def sabotage(batch):
        if batch["id"][0].as_py() >= 200:
            kill_once(os.getpid())
        return batch

    table = pa.table({"id": [id for id, _ in ROWS], "body": [text for _, text in ROWS]})
    dataset = ray.data.from_arrow([table.slice(start, 50) for start in range(0, 400, 50)])
    parsed = deprs.ray.parse(dataset, "body", parser=own_parser, batch_size=7)
    batches = parsed.map_batches(sabotage, batch_format="pyarrow").iter_batches(batch_format="pyarrow")
    assert [(row["id"], row["words"]) for batch in batches for row in batch.to_pylist()] == expected(
        own_parser
    )
    assert (tmp_path / "killed").exists()


def test_ray_shares_out_one_large_block_in_order(ray):
    import pyarrow as pa

    dataset = ray.data.from_arrow(pa.table({"id": range(100), "text": ["She left."] * 100}))
    parsed = deprs.ray.parse(dataset, batch_size=25).materialize()
    assert parsed.num_blocks() == 4
    assert [row["id"] for row in parsed.take_all()] == list(range(100))


def test_ray_skips_and_explodes(ray):
    dataset = ray.data.from_items([{"text": ["She", "left"]}, {"text": ["a\tb"]}])
    rows = deprs.ray.parse(dataset, explode=True, on_error="skip").take_all()
    assert [(row["deprel"], bool(row["error"])) for row in rows] == [
        ("nsubj", False),
        ("root", False),
        (None, True),
    ]


def test_ray_takes_text_options_and_finds(ray):
    dataset = ray.data.from_items([{"id": 1, "text": "*She* left"}, {"id": 2, "text": "Go"}])
    found = deprs.ray.find(dataset, "pattern { V -[nsubj]-> S }", markup="markdown", keep=["id"]).take_all()
    assert [row["id"] for row in found] == [1]


NAMED = [(1, "es", "Trabajo en el Banco del Sur."), (2, None, "Please write to ann@example.org today.")]
OPTIONS = {"language_column": "lang", "keep": ["id"]}
RULES = {"names": {"Banco del Sur": "BANK"}, "labels": "BANK,EMAIL"}
FOUND = [(1, "Banco del Sur", "es"), (2, "ann@example.org", "en")]


def found_in(rows):
    return [(row["id"], row["entity"], row["detected_language"]) for row in rows]


def test_spark_takes_languages_and_names_also_through_stored_words(spark):
    frame = spark.createDataFrame(NAMED, "id int, lang string, text string")
    assert found_in(deprs.spark.entities(frame, **OPTIONS, **RULES).collect()) == FOUND
    stored = deprs.spark.parse(frame, **OPTIONS).select("id", "words")
    assert found_in(deprs.spark.entities(stored, "words", **RULES).collect()) == FOUND


def test_ray_takes_languages_and_names_also_through_stored_words(ray):
    dataset = ray.data.from_items([dict(zip(("id", "lang", "text"), row, strict=True)) for row in NAMED])
    assert found_in(deprs.ray.entities(dataset, **OPTIONS, **RULES).take_all()) == FOUND
    stored = deprs.ray.parse(dataset, **OPTIONS).select_columns(["id", "words"])
    assert found_in(deprs.ray.entities(stored, "words", **RULES).take_all()) == FOUND
