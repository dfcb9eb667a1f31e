"""Model files: old ones open, and damaged ones are refused."""

import shutil
from pathlib import Path

import pytest
from support import ARCHITECTURES, FIXTURES, TINY, model_of, refusal, save, succeed

import deprs
from deprs.model_file import BUNDLED_MODEL

RELEASED = sorted(FIXTURES.glob("format-*/*.deprs"))
MODEL = model_of("context").read_bytes()


def test_the_present_format_has_fixtures():
    folder = FIXTURES / f"format-{deprs._core.FORMAT_VERSION}"
    assert {path.stem for path in folder.glob("*.deprs")} == set(ARCHITECTURES)


@pytest.mark.parametrize("model", RELEASED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_released_models_give_their_recorded_output(model):
    command = "tag" if model.stem == "tagger" else "parse"
    assert succeed(command, FIXTURES / "sample.txt", "-m", model) == model.with_suffix(".conllu").read_text(
        "utf-8"
    )


@pytest.mark.parametrize(
    "checkpoint", sorted(FIXTURES.glob("format-*/*.checkpoint")), ids=lambda path: path.stem
)
def test_released_checkpoints_resume(checkpoint):
    finished = deprs.load(checkpoint.with_suffix(""))
    shutil.copy(checkpoint, "model.checkpoint")
    epochs = []
    settings = finished.info["settings"]
    resumed = deprs.train(TINY, "model", dev=TINY, resume=True, on_epoch=epochs.append, **settings)
    assert [epoch.number for epoch in epochs] == [settings["epochs"]]
    assert epochs[0].loss == pytest.approx(finished.info["epochs"][-1]["loss"], rel=0.05)
    assert resumed.info["scores"] == finished.info["scores"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (MODEL[:-1], "truncated"),
        (MODEL[:100], "truncated"),
        (MODEL[:-9] + bytes([MODEL[-9] ^ 4]) + MODEL[-8:], "checksum does not match"),
        (MODEL.replace(b'format\\":1', b'format\\":9'), "format 9, newer than"),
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
        file.truncate(2 << 30)
    with pytest.raises(deprs.ModelError, match="1024 MiB"):
        deprs.load("huge")


def test_the_bundled_model_is_small_and_has_its_notice():
    assert BUNDLED_MODEL.stat().st_size <= 15_000_000
    assert "CC BY-SA 4.0" in BUNDLED_MODEL.with_name("NOTICE.md").read_text("utf-8")
