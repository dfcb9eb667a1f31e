"""A resumed job gives the result of an unbroken one, or is refused."""

import gzip
import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import COMMAND, invoke, model_of, refusal, save, succeed

import deprs


def rows(*texts):
    return "".join(json.dumps({"text": text}) + "\n" for text in texts)


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file() and "_deprs" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.mark.parametrize(
    "second", [["day2"], ["day1/a.jsonl", "day2/a.jsonl"], ["day1/b.jsonl"], ["day1", "day1/a.csv"]]
)
def test_other_inputs_are_refused_and_nothing_changes(second):
    for name in ("day1/a.jsonl", "day1/b.jsonl", "day2/a.jsonl"):
        os.utime(save(name, rows(name)), (0, 0))
    succeed("parse", "day1", "-o", "out/", "--resume")
    before = contents("out")
    save("day1/a.csv", "text\nGo")
    assert "error" in refusal("parse", *second, "-o", "out/", "--resume")
    assert contents("out") == before


def test_new_inputs_are_added_also_after_both_folders_have_moved():
    save("job/in/a.jsonl", rows("Go."))
    succeed("parse", "job/in", "-o", "job/out/", "--resume")
    shutil.move("job", "moved")
    save("moved/in/b.jsonl", rows("Stay here."))
    assert (
        invoke("parse", "moved/in", "-o", "moved/out/", "--resume").stderr
        == "2 rows, 5 words, 0 failures; files finished before: 1; rows too short to tell their language: 1\n"
    )
    succeed("parse", "moved/in", "-o", "whole/")
    assert contents("moved/out") == contents("whole")


@pytest.mark.parametrize("name", ["a.jsonl", "b.jsonl", "b.part-00002.jsonl"])
def test_a_file_that_the_job_never_wrote_is_left_alone(name):
    succeed("parse", Path(save("in/a.jsonl", rows("Go."))).parent, "-o", "out/")
    save("in/b.jsonl", rows("Go."))
    save(f"out/{name}", "mine")
    save("out/.notes.12345678.tmp", "mine")
    assert f"out/{name}" in refusal("parse", "in", "-o", "out/", "--resume").replace(os.sep, "/")
    assert Path("out", name).read_text() == "mine"
    Path("out", name).unlink()
    succeed("parse", "in", "-o", "out/", "--resume")
    assert sorted(contents("out")) == [".notes.12345678.tmp", "a.jsonl", "b.jsonl"]


@pytest.mark.parametrize("command", [["parse"], ["triples"]])
@pytest.mark.parametrize("folder", ["out.jsonl.gz/", "out.parquet/", "out.csv/"])
def test_a_job_that_stopped_at_a_bad_row_goes_on_by_skipping_it(command, folder):
    command = [*command, "--explode"] if command == ["parse"] and "csv" in folder else command
    Path("in").mkdir()
    pq.write_table(pa.table({"id": range(4000), "text": [["Dogs", "chase", "cats"]] * 4000}), "in/a.parquet")
    pq.write_table(pa.table({"id": [1, 2], "text": [["We", "ran"], ["a\tb"]]}), "in/b.parquet")
    arguments = (*command, "in", "--part-words", 3000, "--threads", 3, "--resume", "-o")
    assert "b.parquet" in refusal(*arguments, folder)
    assert contents(folder)
    resumed, whole = (
        invoke(*arguments, output, "--on-error", "skip") for output in (folder, f"whole-{folder}")
    )
    assert (
        "4002 rows, 12002 words, 1 failures" in resumed.stderr
        and "4002 rows, 12002 words, 1 failures" in whole.stderr
    )
    assert ("files finished before: 1" in resumed.stderr) == ("csv" not in folder)
    if "parquet" in folder:
        assert pq.read_table(folder).equals(pq.read_table(f"whole-{folder}"))
    else:
        # A part that gains its `error` column afterwards is compressed in other blocks.
        unpack = gzip.decompress if "gz" in folder else bytes
        found, wanted = (contents(name) for name in (folder, f"whole-{folder}"))
        assert found.keys() == wanted.keys()
        assert all(unpack(found[name]) == unpack(wanted[name]) for name in wanted)
    assert "differs in: on_error" in refusal(*arguments, folder)


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
@pytest.mark.parametrize("to", ["jsonl.zst", "parquet"])
def test_a_killed_job_resumes_to_the_same_bytes(to):
    save("in/long.jsonl", rows(*(f"Birds sing {number} songs." for number in range(60_000))))
    for number in range(50):
        save(f"in/short{number}.jsonl", rows("Go."))
    arguments = ["parse", "in", "-m", str(model_of("context")), "--part-words", "5000", "--resume", "-o"]
    with subprocess.Popen([*COMMAND, *arguments, f"out.{to}/"]) as process:
        while not list(Path(f"out.{to}").glob("long.part-00002*")):
            assert process.poll() is None
            time.sleep(0.002)
        process.kill()
    succeed(*arguments, f"out.{to}/")
    succeed(*arguments, f"whole.{to}/", "--threads", 1)
    assert contents(f"out.{to}") == contents(f"whole.{to}")


def test_a_second_run_into_one_folder_is_refused(parser):
    def run_again(share):
        refusals.append(refusal("parse", "in", "-o", "out/", "--resume"))

    refusals = []
    save("in/a.txt", "Go.")
    deprs.parse_files(parser, "in", "out/", on_progress=run_again)
    assert set(refusals) == {"error: out/: another run is writing to this folder"}


@pytest.mark.parametrize(
    ("marker", "kind"),
    [
        ("_delta_log/0.json", "Delta Lake"),
        ("metadata/v1.metadata.json", "Iceberg"),
        (".hoodie/hoodie.properties", "Hudi"),
    ],
)
def test_a_lakehouse_table_is_refused_with_a_way_to_read_it(marker, kind):
    save(f"lake/table/{marker}", "{}")
    Path("lake/table/data/year=2020").mkdir(parents=True)
    files = [f"lake/table/data/year=2020/{name}.parquet" for name in ("old", "new")]
    for file in files:
        pq.write_table(pa.table({"text": ["Go."]}), file)
    for inputs in (["lake"], ["lake/table/data/year=2020"], files):
        message = refusal("parse", *inputs)
        assert kind in message and "parse_table" in message
    assert succeed("parse", files[0])
