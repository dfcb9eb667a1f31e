"""Model files: old ones open, and damaged ones are refused."""

import json
import re
import shutil
import zlib
from pathlib import Path

import pytest
from support import FIXTURES, TINY, model_of, refusal, save, succeed

import deprs
import deprs.training
from deprs import registry

RELEASED = sorted(FIXTURES.glob("format-*/*.deprs"))
MODEL = model_of("context").read_bytes()


def test_the_present_format_has_fixtures():
    folder = FIXTURES / f"format-{deprs._core.FORMAT_VERSION}"
    assert {path.stem for path in folder.glob("*.deprs")} == set(deprs.training.ARCHITECTURES)


def test_a_compacted_model_is_smaller_and_gives_the_same_trees():
    compacted = deprs._core.Model(MODEL).compacted([], 0.33).to_bytes()
    tokens = [sentence.forms for sentence in deprs.read(TINY)]
    before, after = ([s.deprels for s in deprs.Parser(file).parse(tokens)] for file in (MODEL, compacted))
    assert len(compacted) < len(MODEL)
    assert after == before


def name_of(path):
    return f"{path.parent.name}/{path.name}"


@pytest.mark.parametrize("model", RELEASED, ids=name_of)
def test_released_models_give_their_recorded_output_also_once_saved_again(model):
    command = "tag" if model.stem == "tagger" else "parse"
    text, recorded = (FIXTURES / "sample.txt").read_bytes(), model.with_suffix(".conllu").read_text("utf-8")
    deprs.load(model).save("again.deprs")
    for file in (model, "again.deprs"):
        assert succeed(command, "--from", "text", "-m", file, input=text) == recorded
    assert deprs.load("again.deprs").info["settings"] == deprs.load(model).info["settings"]


@pytest.mark.parametrize("checkpoint", sorted(FIXTURES.glob("format-*/*.checkpoint")), ids=name_of)
def test_released_checkpoints_resume(checkpoint):
    finished = deprs.load(checkpoint.with_suffix(""))
    shutil.copy(checkpoint, "model.checkpoint")
    epochs = []
    settings = finished.info["settings"]
    if settings["arch"] == "transformer":
        pytest.importorskip("torch", reason="needs the transformer extra")
        settings["base"] = FIXTURES / "tiny-base"
    resumed = deprs.train(TINY, "model", dev=TINY, resume=True, on_epoch=epochs.append, **settings)
    assert [epoch.number for epoch in epochs] == [settings["epochs"]]
    # A transformer's dropout draws other numbers than it did in format 2.
    tolerance = 0.3 if settings["arch"] == "transformer" else 0.05
    assert epochs[0].loss == pytest.approx(finished.info["epochs"][-1]["loss"], rel=tolerance)
    assert resumed.info["scores"] == finished.info["scores"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (MODEL[:-1], "truncated"),
        (MODEL[:100], "truncated"),
        (MODEL[:-9] + bytes([MODEL[-9] ^ 4]) + MODEL[-8:], "checksum does not match"),
        (MODEL.replace(b'format\\":4', b'format\\":9'), "format 9, newer than"),
        (b"", "not a dep-rs model"),
        (TINY.read_bytes(), "not a dep-rs model"),
        (b"\x02" + bytes(7) + b"{}", "not a dep-rs model"),
        (Path(f"{model_of('context')}.checkpoint").read_bytes(), "checkpoint"),
    ],
    ids=range(8),
)
def test_bad_models_are_refused_with_the_cause(content, cause):
    message = refusal("parse", TINY, "-m", save("bad.deprs", content))
    assert "bad.deprs" in message
    assert cause in message


def test_a_missing_or_huge_model_is_refused():
    with pytest.raises(deprs.FileError, match="nowhere"):
        deprs.load("nowhere")
    with Path("huge").open("wb") as file:
        file.write(MODEL[:100])
        file.truncate(2 << 30)
    with pytest.raises(deprs.ModelError, match="1024 MiB"):
        deprs.load("huge")


@pytest.mark.parametrize("entry", registry.entries().values(), ids=lambda entry: entry.name)
def test_its_folder_describes_each_bundled_model_and_the_notice_credits_it(entry):
    facts = json.loads(succeed("info", entry.name, "--json"))
    assert (facts["checksum"], facts["data"]["license"]) == (entry.checksum, entry.licence)
    assert entry.path.name in (registry.BUNDLED / "NOTICE.md").read_text("utf-8")
    assert re.search(rf"^{entry.name} .* MB", succeed("info"), re.M)


def test_the_whole_package_fits_a_wheel_on_pypi():
    assert set(registry.BUNDLED.glob("*/*.deprs")) == {entry.path for entry in registry.entries().values()}
    files = (path for path in registry.BUNDLED.parent.rglob("*") if path.is_file() and path.suffix != ".pyc")
    # A wheel is a ZIP file, and PyPI takes up to 100 MB.
    assert sum(len(zlib.compress(path.read_bytes())) for path in files) <= 100_000_000


@pytest.mark.parametrize("name", registry.entries())
def test_bundled_models_hold_no_addresses(name):
    # Weights are random bytes, but none make so long a match.
    address = rb"[a-z][a-z.]{3,}@[a-z]{3,}\.(com|org|net|edu)|https?://[a-z.]{6,}|\b\d{3}-\d{3}-\d{4}\b"
    assert re.search(address, registry.entries()[name].path.read_bytes()) is None


def test_a_file_wins_over_the_name_of_a_bundled_model():
    assert deprs.load("bundled").info == deprs.load("default").info != deprs.load("fast").info
    shutil.copy(model_of("context"), "fast")
    assert deprs.load("fast").info == deprs.load(model_of("context")).info


def test_a_name_that_is_no_model_is_told_which_there_are():
    assert "deprs info --languages" in refusal("parse", TINY, "-m", "german")


def test_a_model_on_the_hub_is_fetched_by_its_address(monkeypatch):
    hub = pytest.importorskip("huggingface_hub", reason="needs the large extra")
    files = {("someone/models", "old/tiny.deprs", None): model_of("context")}
    files["someone/models", "tiny.deprs", "v1"] = model_of("tagger")
    monkeypatch.setattr(
        hub, "hf_hub_download", lambda repository, file, revision: files[repository, file, revision]
    )
    assert deprs.load("hf://someone/models/old/tiny.deprs").info == deprs.load(model_of("context")).info
    assert deprs.load("hf://someone/models@v1/tiny.deprs").info["arch"] == "tagger"
    assert "cannot get other of someone/models" in refusal("parse", TINY, "-m", "hf://someone/models/other")
    assert "hf://OWNER/REPO/FILE" in refusal("parse", TINY, "-m", "hf://someone/models")
