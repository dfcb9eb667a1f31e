"""The side of a parser that holds its model: opening, describing, saving and pickling."""

from __future__ import annotations

import json
import os
from dataclasses import replace
from typing import Any, TypeVar

from . import _core, registry
from .engine import Engine, Tuning, bundled_models, check_languages, identity_of
from .errors import ArgumentError, ModelError, naming
from .files import PathLike, path_of
from .formats import check_ending
from .model_file import bundled_name, open_bundled, open_model
from .options import checked_threads
from .targets import write_whole

Loaded = TypeVar("Loaded", bound="LoadedModel")

#: The models that this process has unpickled, so that a worker loads each once.
_restored: dict[tuple[str, str | None, Tuning], Any] = {}
_MOST_RESTORED = 4


class LoadedModel:
    def __init__(
        self, model: bytes, *, threads: int = 1, kernel: str | None = None, int8: bool = True
    ) -> None:
        """`model` is the contents of a model file; see `deprs.load`."""
        if not isinstance(model, bytes):
            raise ArgumentError("Parser takes the bytes of a model; for a name or a path, use deprs.load")
        self._start(_core.Model(model), Tuning(kernel, int8), threads)

    def _start(
        self, model: _core.Model, tuning: Tuning, threads: int, name: str | None = None, language: str = "en"
    ) -> None:
        """`name` is that of a bundled model. With an English one, `model` is that of `language`."""
        self._name, self._tuning, self._language = name, tuning, language
        # An adapter's checksum, unlike that of its merge, is the same on every CPU.
        self._checksum = model.checksum
        self._model = tuning.whole(model, may_download=name is not None)
        self._parser = tuning.parser(self._model)
        # A saved copy of a bundled model says which it is, and goes on leaving other languages to theirs.
        english = name or (json.loads(model.info) or {}).get("bundled")
        if english in registry.ENGLISH_MODELS:
            models = bundled_models(english, tuning, (language, self._parser))
        else:
            models = _core.Models(self._parser)
        self._engine = Engine(models, checked_threads(threads), (), identity_of(self._checksum, tuning))

    @classmethod
    def _of(
        cls: type[Loaded],
        model: _core.Model,
        tuning: Tuning,
        threads: int,
        name: str | None = None,
        language: str = "en",
    ) -> Loaded:
        loaded = cls.__new__(cls)
        loaded._start(model, tuning, threads, name, language)
        return loaded

    @classmethod
    def _load(
        cls: type[Loaded], model: PathLike | None, tuning: Tuning, threads: int, codes: tuple[str, ...] = ()
    ) -> Loaded:
        name = bundled_name(model)
        # A job in one other language needs no English model.
        is_other = (
            name in registry.ENGLISH_MODELS
            and len(codes) == 1
            and codes[0] != "en"
            and codes[0] in registry.small_languages()
        )
        with naming(name or path_of(model)):
            opened = open_bundled(codes[0]) if is_other else open_model(model)
            if opened.is_adapter and name not in registry.ENGLISH_MODELS:
                # A slip of the finger must not cost a download.
                check_languages(codes, opened.languages)
            loaded = cls._of(opened, tuning, threads, name, codes[0] if is_other else "en")
        path = registry.entries()[name].path if name else path_of(model)
        loaded._engine = replace(
            loaded._engine, language=check_languages(codes, loaded.languages), path=os.fspath(path)
        )
        return loaded

    @property
    def threads(self) -> int:
        """The most threads that a call uses, the caller's included."""
        return self._engine.threads

    @threads.setter
    def threads(self, threads: int) -> None:
        self._engine = replace(self._engine, threads=checked_threads(threads))

    @property
    def info(self) -> dict[str, Any]:
        """The model's architecture, settings, training data, licence and dev scores."""
        return {**(json.loads(self._model.info) or {}), "checksum": self._checksum}

    @property
    def languages(self) -> list[str]:
        """The codes of the languages that it parses. `und` is one that its training data did not name."""
        return self._engine.models.languages

    @property
    def entity_labels(self) -> list[str]:
        """The kinds of named entity that the model finds."""
        return self._model.vocabulary("entities")

    @property
    def kernel(self) -> str:
        """The instruction set in use."""
        return self._parser.kernel

    def __repr__(self) -> str:
        return f"<deprs.Parser {self.info.get('arch')} {self._checksum}, threads={self.threads}>"

    def save(self, path: PathLike) -> None:
        """Write the model as one file that needs nothing else, `large` with its base's weights."""
        check_ending(path_of(path), "model")
        write_whole(path, self._model.to_bytes())

    def __reduce__(self) -> tuple[Any, ...]:
        model = (self._name, self._language) if self._name else self._model.to_bytes()
        return _unpickle, (
            type(self),
            model,
            self._checksum,
            self._tuning,
            self.threads,
            self._engine.language,
        )


# Spark and Ray would pickle a method by value, and so without the models that a worker has loaded.
def _unpickle(
    cls: type[Loaded],
    model: bytes | tuple[str, str],
    checksum: str,
    tuning: Tuning,
    threads: int,
    codes: tuple[str, ...],
) -> Loaded:
    """`model` is a file's contents, or the name of a bundled model and the language that was loaded."""
    name, language = (None, "en") if isinstance(model, bytes) else model
    key = checksum, name, tuning
    if (loaded := _restored.get(key)) is None:
        opened = (
            _core.Model(model)
            if isinstance(model, bytes)
            else open_bundled(model[0] if language == "en" else language)
        )
        if name and opened.checksum != checksum:
            raise ModelError(
                f"the bundled model here has checksum {opened.checksum}, but the pickled "
                f"parser's had {checksum}; install the same version of dep-rs everywhere"
            )
        loaded = cls._of(opened, tuning, threads, name, language)
        for stale in list(_restored)[: 1 - _MOST_RESTORED]:
            _restored.pop(stale, None)
        _restored[key] = loaded
    parser = cls.__new__(cls)
    vars(parser).update(vars(loaded), _checksum=checksum)
    parser._engine = replace(
        loaded._engine, threads=threads, language=codes, identity=identity_of(checksum, tuning)
    )
    return parser
