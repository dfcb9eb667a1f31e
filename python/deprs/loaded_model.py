"""The side of a parser that holds its model: opening, describing, saving and pickling."""

from __future__ import annotations

import json
import os
from typing import Any, TypeVar

from . import _core
from .errors import ModelError, naming
from .files import PathLike, write_whole
from .model_file import bundled_name, open_bundled, open_model
from .options import checked_threads

Loaded = TypeVar("Loaded", bound="LoadedModel")

#: The models that this process has unpickled, so that a worker loads each once.
_restored: dict[tuple[str, str | None, bool], LoadedModel] = {}
_MOST_RESTORED = 4


class LoadedModel:
    def __init__(
        self, model: bytes, *, threads: int = 1, kernel: str | None = None, int8: bool = True
    ) -> None:
        """`model` is the contents of a model file; see `deprs.load`."""
        self._start(_core.Model(model), threads=threads, kernel=kernel, int8=int8)

    def _start(
        self,
        model: _core.Model,
        *,
        threads: int = 1,
        kernel: str | None = None,
        int8: bool = True,
        base: PathLike | None = None,
        bundled: str | None = None,
    ) -> None:
        self.threads = checked_threads(threads)
        self._bundled = bundled
        self._tuning = (kernel, int8)
        # An adapter's checksum, unlike that of its merge, is the same on every CPU.
        self._checksum = model.checksum
        if model.is_adapter:
            from .base_model import with_base

            model = with_base(model, base, may_download=bundled is not None, int8=int8)
        self._model = model
        self._engine = _core.Parser(model, kernel or os.environ.get("DEPRS_KERNEL") or None, int8)

    @classmethod
    def _of(cls: type[Loaded], model: _core.Model, **options: Any) -> Loaded:
        loaded = cls.__new__(cls)
        loaded._start(model, **options)
        return loaded

    @classmethod
    def _load(cls: type[Loaded], model: PathLike | None, **options: Any) -> Loaded:
        with naming("default" if model is None else os.fspath(model)):
            return cls._of(open_model(model), bundled=bundled_name(model), **options)

    @property
    def info(self) -> dict[str, Any]:
        """The model's architecture, settings, training data, licence and dev scores."""
        return {**(json.loads(self._model.info) or {}), "checksum": self._checksum}

    @property
    def kernel(self) -> str:
        """The instruction set in use."""
        return self._engine.kernel

    def __repr__(self) -> str:
        return f"<deprs.Parser {self.info.get('arch')} {self._checksum}, threads={self.threads}>"

    def save(self, path: PathLike) -> None:
        """Write the model as one file that needs nothing else, `large` with its base's weights."""
        write_whole(path, self._model.to_bytes())

    def __reduce__(self) -> tuple[Any, ...]:
        model = self._bundled or self._model.to_bytes()
        return type(self)._unpickle, (model, self._checksum, self.threads, *self._tuning)

    @classmethod
    def _unpickle(
        cls: type[Loaded],
        model: bytes | str | None,
        checksum: str,
        threads: int,
        kernel: str | None,
        int8: bool,
    ) -> Loaded:
        """`model` is a file's contents, or the name of a bundled model; None is the default one."""
        key, bundled = (checksum, kernel, int8), None if isinstance(model, bytes) else model or "default"
        loaded = _restored.get(key)
        if loaded is None:
            opened = _core.Model(model) if isinstance(model, bytes) else open_bundled(model or "default")
            if bundled and opened.checksum != checksum:
                raise ModelError(
                    f"the bundled model here has checksum {opened.checksum}, but the pickled "
                    f"parser's had {checksum}; install the same version of dep-rs everywhere"
                )
            loaded = cls._of(opened, kernel=kernel, int8=int8, bundled=bundled)
            for stale in list(_restored)[: 1 - _MOST_RESTORED]:
                _restored.pop(stale, None)
            _restored[key] = loaded
        parser = cls.__new__(cls)
        vars(parser).update(vars(loaded), threads=threads, _bundled=bundled, _checksum=checksum)
        return parser
