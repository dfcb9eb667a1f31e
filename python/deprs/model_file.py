"""Finding and opening model files."""

from __future__ import annotations

import re
from pathlib import Path
from urllib.parse import unquote

from . import _core, registry
from .buckets import is_url
from .errors import ArgumentError, FileError, ModelError
from .files import PathLike, path_of
from .formats import compression_of
from .hub import download
from .sources import open_bytes

_HUB_PREFIX = "hf://"


def bundled_name(model: PathLike | None) -> str | None:
    """Which bundled model is meant, if any. An existing file wins over a name."""
    if model is None:
        return "default"
    name = "default" if path_of(model) == "bundled" else path_of(model)
    return name if name in registry.entries() and not Path(model).is_file() else None


def open_bundled(name: str) -> _core.Model:
    return registry.entries()[name].open()


def open_model(model: PathLike | None) -> _core.Model:
    """A bundled model, a file, a language's folder, or `hf://OWNER/REPO[@REVISION]/FILE`."""
    if name := bundled_name(model):
        return open_bundled(name)
    path = path_of(model)
    if path.startswith(_HUB_PREFIX):
        path = str(_from_hub(path))
    elif re.fullmatch(r"[a-z]{2,12}([-_][A-Za-z_]+)?", path) and not Path(path).exists():
        raise FileError(
            "there is no such file. The bundled models are fast, default, large and multilingual, "
            "and `deprs info --languages` lists their languages",
            path,
        )
    if (small := Path(path) / f"{registry.SMALL}.deprs").is_file():
        path = str(small)
    is_plain_file = not is_url(path) and not compression_of(path) and Path(path).is_file()
    with open_bytes(path) as file:
        contents = bytearray(file.read(9))
        # A safetensors file is a length of 8 bytes and then JSON. Anything else must not fill the memory.
        if contents[8:] == b"{" and is_plain_file:
            _check_size(Path(path).stat().st_size)
            return registry.open_network(Path(path))
        while contents[8:9] == b"{" and (block := file.read(1 << 20)):
            contents += block
            _check_size(len(contents))
    return _core.Model(bytes(contents))


def _check_size(size: int) -> None:
    if size > _core.MAX_MODEL_BYTES:
        raise ModelError(f"the file is larger than a model may be, {_core.MAX_MODEL_BYTES >> 20} MiB")


def _from_hub(address: str) -> Path:
    parts = re.fullmatch(
        r"(?P<repository>[^/@]+/[^/@]+)(@(?P<revision>refs/[^/]+/[^/]+|[^/]+))?/(?P<file>.+)",
        address.removeprefix(_HUB_PREFIX),
    )
    if not parts:
        raise ArgumentError(
            f"expected hf://OWNER/REPO/FILE or hf://OWNER/REPO@REVISION/FILE, found {address}"
        )
    revision = parts["revision"] and unquote(parts["revision"])
    return download(
        parts["repository"], parts["file"], revision=revision, advice="download the file, and name it instead"
    )
