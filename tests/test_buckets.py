"""Inputs and outputs in a bucket, on a MinIO server that the tests start on loopback."""

import gzip
import json
import os
import shutil
from pathlib import Path

import pytest
from support import TINY, empty_bucket, invoke, minio_server, refusal, save, succeed

import deprs

s3fs = pytest.importorskip("s3fs", reason="needs the buckets extra")
fsspec = pytest.importorskip("fsspec")
pytestmark = pytest.mark.skipif(not shutil.which("minio"), reason="needs the minio server")

ROWS = "".join(json.dumps({"id": id, "text": f"Dogs chase {id} cats."}) + "\n" for id in range(3000)).encode()


@pytest.fixture(scope="module")
def port(tmp_path_factory):
    with minio_server(tmp_path_factory.mktemp("minio")) as port:
        yield port


@pytest.fixture
def bucket(port, monkeypatch, tmp_path):
    filesystem = empty_bucket(monkeypatch, port, tmp_path)
    yield filesystem
    filesystem.rm("test", recursive=True)


def test_files_are_read_and_written(bucket):
    bucket.pipe("test/a.jsonl.gz", gzip.compress(ROWS))
    succeed("parse", "s3://test/a.jsonl.gz", "-o", "s3://test/parsed.parquet")
    succeed("parse", save("a.jsonl", ROWS), "-o", "parsed.parquet")
    assert bucket.cat("test/parsed.parquet") == Path("parsed.parquet").read_bytes()
    assert succeed("triples", "s3://test/parsed.parquet", "--column", "words") == succeed(
        "triples", "parsed.parquet", "--column", "words"
    )
    deprs.write(deprs.read(TINY), "s3://test/a.conllu.xz")
    assert list(deprs.read("s3://test/a.conllu.xz")) == list(deprs.read(TINY))


def test_a_folder_resumes_to_the_files_of_an_unbroken_run(bucket, parser):
    for name in ("year=2020/a.jsonl", "year=2021/a.jsonl", "_temporary/a.jsonl"):
        bucket.pipe(f"test/in/{name}", ROWS)
        save(f"in/{name}", ROWS)
    bucket.pipe("test/in-other/a.jsonl", ROWS)

    def stop(share):
        if bucket.find("test/out/year=2021"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        deprs.parse_files(parser, "s3://test/in", "s3://test/out/", part_words=3000, on_progress=stop)
    result = invoke("parse", "s3://test/in/", "-o", "s3://test/out/", "--part-words", 3000, "--resume")
    assert result.stderr == "6000 rows, 30000 words, 0 failures; files finished before: 1\n"
    succeed("parse", "in", "-o", "out/", "--part-words", 3000)
    written = {
        name.removeprefix("test/"): content
        for name, content in bucket.cat(bucket.glob("test/out/y*/*")).items()
    }
    assert written == {path.as_posix(): path.read_bytes() for path in Path("out").glob("y*/*")}


def test_faults_name_the_url_and_leave_nothing(bucket, monkeypatch):
    assert refusal("parse", "s3://test/none.txt") == "error: s3://test/none.txt: No such file or directory"
    bucket.pipe("test/a.jsonl", ROWS + b"{broken")
    assert "s3://test/a.jsonl, line 3001" in refusal("parse", "s3://test/a.jsonl", "-o", "s3://test/b.jsonl")
    assert "also an input" in refusal("triples", "s3://test/a.jsonl", "-o", "s3://test/a.jsonl")
    assert bucket.find("test") == ["test/a.jsonl"]
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "a-wrong-secret")
    s3fs.S3FileSystem.clear_instance_cache()
    message = refusal("parse", TINY, "-o", "s3://test/c.conllu")
    assert "s3://test/c.conllu" in message and "a-wrong-secret" not in message


def test_other_spellings_of_a_place_are_that_place(bucket):
    bucket.pipe("test/in/a::b.jsonl", ROWS[:900].rpartition(b"\n")[0])
    assert "also an input" in refusal("triples", "s3://test/in/a::b.jsonl", "-o", "s3a://test/in/a::b.jsonl")
    assert "lies in an input folder" in refusal("triples", "s3://test/in", "-o", "s3a://test/in/b.jsonl")
    bucket.pipe("test/out/note.txt", b"")
    succeed("triples", "s3://test/in/a::b.jsonl", "-o", "s3://test/out")
    assert b"chase" in bucket.cat("test/out/a::b.jsonl")


def test_an_output_that_cannot_be_written_fails_at_the_start(bucket, parser):
    shares = []
    with pytest.raises(deprs.FileError, match="s3://missing/a"):
        deprs.parse_files(parser, save("a.jsonl", ROWS), "s3://missing/a.jsonl", on_progress=shares.append)
    assert shares == []


def test_one_file_needs_no_leave_to_list(bucket, monkeypatch):
    bucket.pipe("test/a.jsonl", ROWS)
    statement = {
        "Effect": "Allow",
        "Principal": {"AWS": ["*"]},
        "Action": ["s3:GetObject"],
        "Resource": ["arn:aws:s3:::test/*"],
    }
    bucket.call_s3(
        "put_bucket_policy",
        Bucket="test",
        Policy=json.dumps({"Version": "2012-10-17", "Statement": [statement]}),
    )
    monkeypatch.setitem(fsspec.config.conf, "s3", {"anon": True})
    assert len(succeed("triples", "s3://test/a.jsonl").splitlines()) == 3000


def test_parquet_is_fetched_about_once(bucket, monkeypatch):
    pa, pq = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    blobs = {name: [os.urandom(4000) for _ in range(3000)] for name in "abc"}
    pq.write_table(pa.table({"text": ["Go."] * 3000, **blobs}), "a.parquet", write_batch_size=50)
    bucket.put("a.parquet", "test/a.parquet")
    fetched, fetch = [], s3fs.S3File._fetch_range
    monkeypatch.setattr(
        s3fs.S3File,
        "_fetch_range",
        lambda file, start, end: fetched.append(end - start) or fetch(file, start, end),
    )
    succeed("parse", "s3://test/a.parquet", "-o", "b.parquet")
    assert 0.99 < sum(fetched) / Path("a.parquet").stat().st_size < 1.05 and len(fetched) < 20
