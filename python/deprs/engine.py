"""Models that are ready to run, and the core's jobs for them."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, replace
from functools import cache, partial

from . import _core, catalogue
from .errors import ArgumentError, naming
from .model_file import open_bundled
from .options import Options, as_json, checked_threads, fitting_threads
from .views import View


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

    def job(self, options: Options, view: View | None = None, *, copies: bool | None = None) -> _core.Job:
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
            as_json(replace(options.parse, language=codes)),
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


def check_languages(codes: tuple[str, ...], known: list[str]) -> tuple[str, ...]:
    """Return `codes`, unless one is not `known`. A model that does not say its language takes any."""
    for code in codes:
        if code not in known and not (known == ["und"] and re.fullmatch("[a-z]{2,3}", code)):
            way = "; -m multilingual has it" if code in catalogue.multilingual_languages() else ""
            raise ArgumentError(
                f"there is no model for the language {code!r}{way}. The languages here are {', '.join(known)}"
            )
    return codes


def bundled_models(
    english: str, tuning: Tuning, loaded: tuple[str, _core.Parser] | None = None
) -> _core.Models:
    """The English model of this name and the small ones. All but a `loaded` one load when first needed."""
    return _core.Models.lazy(catalogue.small_languages(), loaded, partial(_bundled_parser, english, tuning))


def default_engine(threads: int = 1) -> Engine:
    """The default models, of which none is loaded yet. Trees that are only searched need none."""
    identity = catalogue.entries()["default"].checksum, True
    return Engine(bundled_models("default", Tuning()), checked_threads(threads), (), identity)


def _bundled_parser(english: str, tuning: Tuning, language: str) -> _core.Parser:
    return (
        _shared_parser(english, tuning)
        if language == "en"
        else _shared_parser(language, replace(tuning, base=None))
    )


@cache
def _shared_parser(name: str, tuning: Tuning) -> _core.Parser:
    with naming(name):
        return tuning.parser(tuning.whole(open_bundled(name), may_download=True))
