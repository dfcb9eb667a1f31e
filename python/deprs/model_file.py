"""Finding and opening model files."""

from __future__ import annotations

import os
import re
from pathlib import Path

from . import _core
from .errors import ArgumentError, FileError, ModelError
from .files import PathLike, open_input
from .hub import download

_FOLDER = Path(__file__).parent / "models"
BUNDLED_MODELS = {
    "fast": _FOLDER / "english-fast.deprs",
    "default": _FOLDER / "english.deprs",
    "large": _FOLDER / "english-large.deprs",
}
BUNDLED_MODEL = BUNDLED_MODELS["default"]
_HUB_PREFIX = "hf://"
#: A user's file of at most this size is read, which takes milliseconds, so that it may be overwritten
#: while a job runs. A larger one is mapped, so that processes share it.
_MOST_READ_BYTES = 32 << 20


def bundled_name(model: PathLike | None) -> str | None:
    """Which bundled model is meant, if any. An existing file wins over a name."""
    if model is None:
        return "default"
    name = "default" if os.fspath(model) == "bundled" else os.fspath(model)
    return name if name in BUNDLED_MODELS and not Path(model).is_file() else None


def open_bundled(name: str) -> _core.Model:
    return _core.Model.map(BUNDLED_MODELS[name])


def open_model(model: PathLike | None) -> _core.Model:
    """A bundled model, a file, or `hf://OWNER/REPO/FILE`."""
    if name := bundled_name(model):
        return open_bundled(name)
    assert model is not None
    path = Path(model)
    if os.fspath(model).startswith(_HUB_PREFIX):
        path = _from_hub(os.fspath(model))
    elif re.fullmatch(r"[a-z]{2,3}([-_][A-Za-z_]+)?", os.fspath(model)) and not path.exists():
        raise FileError(
            "there is no such file, and the bundled models (fast, default, large) are English. For another "
            "language, get its treebank from universaldependencies.org and run "
            f"`deprs train UD_FOLDER -o {path}.deprs`, or name a shared model as hf://OWNER/REPO/FILE",
            os.fspath(model),
        )
    size = path.stat().st_size if path.is_file() else 0
    _check_size(size)
    if size > _MOST_READ_BYTES:
        with path.open("rb") as file:
            if _starts_a_model(file.read(9)):
                return _core.Model.map(path)
    return _core.Model(read_model(model if os.fspath(model) == "-" else path))


def read_model(path: PathLike) -> bytes:
    """A model's bytes. A file that cannot be one is refused before it fills the memory."""
    with open_input(path) as source:
        contents = bytearray()
        while (len(contents) < 9 or _starts_a_model(contents)) and (block := source.read(1 << 20)):
            contents += block
            _check_size(len(contents))
        return bytes(contents)


def _starts_a_model(start: bytes | bytearray) -> bool:
    """A safetensors file is a length of 8 bytes and then JSON."""
    return start[8:9] == b"{"


def _check_size(size: int) -> None:
    if size > _core.MAX_MODEL_BYTES:
        raise ModelError(f"the file is larger than a model may be, {_core.MAX_MODEL_BYTES >> 20} MiB")


def _from_hub(address: str) -> Path:
    parts = address.removeprefix(_HUB_PREFIX).split("/", 2)
    if len(parts) < 3 or not all(parts):
        raise ArgumentError(f"expected hf://OWNER/REPO/FILE, found {address}")
    return download("/".join(parts[:2]), parts[2], advice="download the file, and name it instead")
