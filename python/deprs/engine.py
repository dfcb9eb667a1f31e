"""Models that are ready to run, and the core's jobs for them."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field, replace
from functools import cache, partial

from . import _core, registry
from .errors import ArgumentError, naming
from .model_file import open_bundled
from .options import Options, as_json, checked_threads, fitting_threads
from .views import View

_MOST_KEPT_JOBS = 64


@dataclass(frozen=True)
class Tuning:
    """How a model is run. See `deprs.load`."""

    kernel: str | None = None
    int8: bool = True
    base: str | None = None

    def whole(self, model: _core.Model, *, may_download: bool) -> _core.Model:
        """`model`, with its pretrained weights if it is an adapter."""
        if not model.is_adapter:
            return model
        from .base_model import with_base

        return with_base(model, self.base, may_download=may_download, int8=self.int8)

    def parser(self, model: _core.Model) -> _core.Parser:
        return _core.Parser(model, self.kernel or os.environ.get("DEPRS_KERNEL") or None, self.int8)


@dataclass(frozen=True)
class Engine:
    models: _core.Models
    threads: int
    #: The languages to choose from, unless a call names others. Empty for all.
    language: tuple[str, ...]
    #: All that decides the parses, so that a resumed run can be held to it.
    identity: object
    #: The file that the model was read from, which no output may replace.
    path: str | None = None
    #: Making a job takes longer than parsing a short text.
    _document_jobs: dict[Options, _core.Job] = field(default_factory=dict, init=False, compare=False)

    def document_job(self, options: Options) -> _core.Job:
        """A job whose results stay in memory. It gives every input's fault, and always finds the entities."""
        if (job := self._document_jobs.get(options)) is None:
            if len(self._document_jobs) >= _MOST_KEPT_JOBS:
                self._document_jobs.clear()
            skipping = replace(options, read=replace(options.read, on_error="skip"))
            job = self._document_jobs[options] = self.job(skipping, unlisted_entities=True)
        return job

    def job(
        self,
        options: Options,
        view: View | None = None,
        *,
        copies: bool | None = None,
        unlisted_entities: bool = False,
    ) -> _core.Job:
        """A job that `copies` parses nothing; the value says whether its rows end in their language."""
        codes = (
            self.language
            if options.parse.language is None
            else check_languages(options.parse.language, self.models.languages)
        )
        if view:
            view.check_languages(codes or self.models.languages)
        read, parse, write = (
            as_json(options.read),
            as_json(replace(options.parse, language=codes), unlisted_entities=unlisted_entities),
            as_json(options.write),
        )
        return _core.Job(
            self.models,
            fitting_threads(self.threads),
            read,
            parse,
            write,
            view.core() if view else None,
            copies,
        )


def identity_of(checksum: str, tuning: Tuning) -> object:
    """All that decides the parses of the model with this checksum, and of those beside it."""
    return checksum, tuning.int8, *registry.own_checksums()


def check_languages(codes: tuple[str, ...], known: list[str]) -> tuple[str, ...]:
    """Return `codes`, unless one is not `known`. A model that does not say its language takes any."""
    for code in codes:
        if code not in known and not (known == ["und"] and re.fullmatch("[a-z]{2,3}", code)):
            way = "; -m multilingual has it" if code in registry.multilingual_languages() else ""
            raise ArgumentError(
                f"there is no model for the language {code!r}{way}. The languages here are {', '.join(known)}"
            )
    return codes


def bundled_models(
    english: str, tuning: Tuning, loaded: tuple[str, _core.Parser] | None = None
) -> _core.Models:
    """The English model of this name and the small ones. All but a `loaded` one load when first needed."""
    return _core.Models.lazy(registry.small_languages(), loaded, partial(_bundled_parser, english, tuning))


def default_engine(threads: int = 1) -> Engine:
    """The default models, of which none is loaded yet. Trees that are only searched need none."""
    identity = identity_of(registry.entries()["default"].checksum, Tuning())
    return Engine(bundled_models("default", Tuning()), checked_threads(threads), (), identity)


def _bundled_parser(english: str, tuning: Tuning, language: str) -> _core.Parser:
    name = registry.small_model(language, english)
    return _shared_parser(name, tuning if name == english else replace(tuning, base=None))


@cache
def _shared_parser(name: str, tuning: Tuning) -> _core.Parser:
    with naming(name):
        return tuning.parser(tuning.whole(open_bundled(name), may_download=True))
