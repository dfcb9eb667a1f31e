"""A whole `Language` that stands in for one of spaCy's trained pipelines."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import get_lang_class
from spacy.vocab import Vocab

from .. import _core, registry
from ..errors import ArgumentError
from ..files import PathLike, path_of
from ..options import language_codes
from . import tokenizer
from .shared import Source, shared_analyser

#: As in `en_core_web_sm`, whose `senter` is there but disabled.
_PIPELINE = ["tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer", "ner"]
#: spaCy cuts these into characters, or needs another package for them.
_CUT_BY_US = ("ja", "ko", "th", "vi", "zh")
#: The codes that spaCy spells otherwise.
_SPACY_CODES = {"no": "nb"}
_BATCH_SIZE = 256

Names = str | Iterable[str]


def load(
    name: str = "en",
    *,
    model: PathLike | None = None,
    threads: int = 1,
    names: PathLike | None = None,
    labels: Names = (),
    disable: Names = (),
    enable: Names = (),
    exclude: Names = (),
    vocab: Vocab | bool = True,
) -> Language:
    """A pipeline for a language, named as "de" or as "de_core_news_sm".

    English has spaCy's own tags, dependency labels and entity labels. Any other language has the labels of
    Universal Dependencies, and spaCy's entity labels. `model` and `threads` are those of `deprs.load`,
    `names` and `labels` those of `Parser.parse`, and the others those of `spacy.load`.
    """
    code = _code_of(name)
    # A saved pipeline names its files, and may be loaded from another folder.
    names_file = None if names is None else str(Path(path_of(names)).resolve())
    source = Source(code, _model_for(code, model), threads, names_file, ",".join(_names(labels)) or None)
    # A model that cannot be loaded fails here, and not within spaCy's checks of the config.
    analyser = shared_analyser(source)
    language_class = _class_of(code)
    settings: dict[str, Any] = {"pipeline": _PIPELINE, "batch_size": _BATCH_SIZE}
    if code in _CUT_BY_US or language_class.lang == "xx":
        settings["tokenizer"] = {"@tokenizers": tokenizer.NAME, "language": code, "model": source.model}
    components = {own: {"factory": "deprs_stage", "stage": own, **vars(source)} for own in _PIPELINE}
    components["attribute_ruler"] = {"factory": "deprs_attribute_ruler"}
    enabled = _names(enable)
    nlp = language_class.from_config(
        {"nlp": settings, "components": components},
        vocab=vocab,
        disable=[*_names(disable), *([] if enabled else ["senter"])],
        enable=enabled,
        exclude=[*_names(exclude), *([] if analyser.parser.entity_labels else ["ner"])],
        meta={"name": "deprs", "version": _core.VERSION},
    )
    if code == "en":
        tokenizer.speed_up_english(nlp)
    return nlp


def _code_of(name: str) -> str:
    codes = language_codes(name)
    if len(codes) != 1:
        raise ArgumentError(f'a pipeline has one language, such as "en", not {name!r}')
    return next((ours for ours, theirs in _SPACY_CODES.items() if theirs == codes[0]), codes[0])


def _model_for(code: str, model: PathLike | None) -> str:
    if model is not None:
        return str(Path(model).resolve()) if Path(path_of(model)).exists() else path_of(model)
    if code == "en":
        return "spacy"
    has_only_multilingual = code in set(registry.multilingual_languages()) - set(registry.small_languages())
    return registry.MULTILINGUAL if has_only_multilingual else "default"


def _class_of(code: str) -> Any:
    """spaCy's class for the language, or its class for any language."""
    try:
        return get_lang_class(_SPACY_CODES.get(code, code))
    except ImportError:
        return get_lang_class("xx")


def _names(given: Names) -> list[str]:
    return [given] if isinstance(given, str) else list(given)
