"""The pretrained weights under a transformer's adapter: finding and checking them, and caching the merge."""

from __future__ import annotations

import hashlib
import json
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from . import _core
from .errors import FileError, ModelError, naming, warn
from .files import PathLike
from .hub import download
from .targets import write_whole

WEIGHTS, TOKENIZER, CONFIG = "model.safetensors", "tokenizer.json", "config.json"
_ADVICE = "connect once, or put its files in a folder and name that in $DEPRS_BASE (for training: --base)"


@dataclass(frozen=True)
class Base:
    """A pretrained model, in a folder or else on the hub."""

    name: str
    revision: str | None = None

    def file(self, name: str) -> Path:
        if not Path(self.name).is_dir():
            return download(self.name, name, advice=_ADVICE, revision=self.revision)
        if not (Path(self.name) / name).is_file():
            raise FileError(f"the folder of the pretrained model has no {name}", self.name)
        return Path(self.name) / name

    def hashes(self) -> dict[str, str]:
        return {name: _sha256(self.file(name)) for name in (WEIGHTS, TOKENIZER)}

    def merge(self, adapter: _core.Model, *, int8: bool) -> _core.Model:
        return adapter.merged(self.file(WEIGHTS), self.file(TOKENIZER).read_bytes(), int8)


def base_of(model: _core.Model, folder: PathLike | None, *, may_download: bool) -> Base:
    """The very weights that `model` was trained on."""
    wanted = (json.loads(model.info) or {}).get("base")
    if not wanted:
        raise ModelError("the model does not say which pretrained weights it was trained on")
    folder = folder or os.environ.get("DEPRS_BASE")
    if folder and not Path(folder).is_dir():
        raise FileError("there is no such folder of pretrained weights", os.fspath(folder))
    if not (folder or may_download):
        raise ModelError(f"this is an adapter: name a folder with {wanted['name']} in $DEPRS_BASE")
    base = Base(os.fspath(folder)) if folder else Base(wanted["name"], wanted["revision"])
    for name, found in base.hashes().items():
        if found != wanted["sha256"][name]:
            cause = (
                f"this is not the {name} of {wanted['name']} that the model was trained on (SHA-256 differs)"
            )
            raise ModelError(cause, str(base.file(name)))
    return base


def with_base(
    adapter: _core.Model, folder: PathLike | None, *, may_download: bool, int8: bool
) -> _core.Model:
    """`adapter` merged with its base. In int8 that is done once, and later calls map the result."""

    def merge() -> _core.Model:
        return base_of(adapter, folder, may_download=may_download).merge(adapter, int8=int8)

    if not int8:
        return merge()
    path = cache_folder() / f"{adapter.checksum}-{_core.FORMAT_VERSION}.deprs"
    if cached := _cached(path):
        return cached
    with _one_at_a_time(path.with_suffix(".lock")):
        if cached := _cached(path):
            return cached
        merged = merge()
        try:
            write_whole(path, merged.to_bytes())
        except OSError as error:
            warn(f"cannot cache the model, so each start merges it again ({error}); set $DEPRS_CACHE")
    return _cached(path) or merged


def cache_folder() -> Path:
    if folder := os.environ.get("DEPRS_CACHE"):
        return Path(folder)
    try:
        return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "deprs"
    except RuntimeError as error:
        raise FileError(
            "this user has no home folder to cache the model in: name a folder in $DEPRS_CACHE"
        ) from error


def _cached(path: Path) -> _core.Model | None:
    """None if it is missing or damaged, so that it is made again."""
    with suppress(OSError, ModelError):
        return _core.Model.map(path)
    return None


@contextmanager
def _one_at_a_time(path: Path) -> Iterator[None]:
    """Saves the workers of a job from all merging at once. The file is renamed into place, so it is
    safe without the lock too."""
    with ExitStack() as stack:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            lock = _core.FileLock(path)
            stack.callback(lock.release)
            while not lock.acquire():
                time.sleep(0.1)
        yield


def _sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with naming(str(path)), path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
