"""Azure's store, through a file system in memory that answers as adlfs does."""

import sys
from types import ModuleType

import pytest
from support import records_of, refusal, succeed

import deprs

fsspec = pytest.importorskip("fsspec", reason="needs the buckets extra")
memory = pytest.importorskip("fsspec.implementations.memory")

ROW = b'{"text": "Dogs chase cats."}\n'


class LikeAzure(memory.MemoryFileSystem):
    protocol = "az"
    account_name = "account"

    @classmethod
    def _strip_protocol(cls, path):
        return super()._strip_protocol(path.removeprefix("az://"))

    def find(self, path, **options):
        return [path] if self.isfile(path) else super().find(path, **options)


@pytest.fixture
def store(monkeypatch):
    monkeypatch.setitem(sys.modules, "adlfs", ModuleType("adlfs"))
    monkeypatch.setitem(sys.modules["fsspec.registry"]._registry, "az", LikeAzure)
    monkeypatch.setattr(LikeAzure, "store", {})
    return LikeAzure()


def test_one_file_and_a_folder_are_read_and_no_probe_is_left(store):
    store.pipe("/box/in/a.jsonl", ROW)
    succeed("triples", "az://box/in/a.jsonl", "-o", "az://box/b.jsonl")
    assert records_of(store.cat("/box/b.jsonl").decode()) == records_of(succeed("triples", "az://box/in"))
    assert store.find("/box") == ["/box/b.jsonl", "/box/in/a.jsonl"]
    assert "No such file" in refusal("triples", "az://box/in/a.jsonl/")


def test_a_blob_that_changes_under_a_job_is_an_error(store, parser):
    store.pipe("/box/a.jsonl", ROW * 20_000)
    with pytest.raises(deprs.FileError, match="has changed while"):
        deprs.parse_files(
            parser,
            "az://box/a.jsonl",
            "b.jsonl",
            threads=1,
            on_progress=lambda _: store.pipe("/box/a.jsonl", ROW),
        )
