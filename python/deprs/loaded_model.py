"""The side of a parser that holds its model: opening, describing, saving and pickling."""

from __future__ import annotations

import json
import os
from typing import Any, TypeVar

from . import _core
from .errors import ModelError, naming
from .files import PathLike, write_whole
from .model_file import BUNDLED_MODEL, read_model
from .options import checked_threads

Loaded = TypeVar("Loaded", bound="LoadedModel")

#: The models that this process has unpickled, so that a worker loads each once.
_restored: dict[tuple[str, str | None, bool], LoadedModel] = {}
_MOST_RESTORED = 4


class LoadedModel:
    def __init__(
        self,
        model: bytes,
        *,
        threads: int = 1,
        kernel: str | None = None,
        int8: bool = True,
        _bundled: bool = False,
    ) -> None:
        """`model` is the contents of a model file; see `deprs.load`."""
        self.threads = checked_threads(threads)
        self._bytes = model
        self._bundled = _bundled
        self._tuning = (kernel, int8)
        self._model = _core.Model(model)
        self._engine = _core.Parser(self._model, kernel or os.environ.get("DEPRS_KERNEL") or None, int8)

    @property
    def info(self) -> dict[str, Any]:
        """The model's architecture, settings, training data, licence and dev scores."""
        return {**(json.loads(self._model.info) or {}), "checksum": self._model.checksum}

    @property
    def kernel(self) -> str:
        """The instruction set in use."""
        return self._engine.kernel

    def __repr__(self) -> str:
        return f"<deprs.Parser {self.info.get('arch')} {self._model.checksum}, threads={self.threads}>"

    def save(self, path: PathLike) -> None:
        write_whole(path, self._bytes)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self)._unpickle, (
            None if self._bundled else self._bytes,
            self._model.checksum,
            self.threads,
            *self._tuning,
        )

    @classmethod
    def _load(cls: type[Loaded], model: PathLike | None, **options: Any) -> Loaded:
        path = BUNDLED_MODEL if model is None else model
        with naming(os.fspath(path)):
            return cls(read_model(path), **options, _bundled=model is None)

    @classmethod
    def _unpickle(
        cls: type[Loaded], model: bytes | None, checksum: str, threads: int, kernel: str | None, int8: bool
    ) -> Loaded:
        key = (checksum, kernel, int8)
        loaded = _restored.get(key)
        if loaded is None:
            loaded = cls._load(None, kernel=kernel, int8=int8) if model is None else cls(model, kernel=kernel, int8=int8)
            if loaded._model.checksum != checksum:
                raise ModelError(
                    f"the bundled model here has checksum {loaded._model.checksum}, but the pickled "
                    f"parser's had {checksum}; install the same version of dep-rs everywhere"
                )
            for stale in list(_restored)[: 1 - _MOST_RESTORED]:
                _restored.pop(stale, None)
            _restored[key] = loaded
        parser = cls.__new__(cls)
        vars(parser).update(vars(loaded), threads=threads, _bundled=model is None)
        return parser
