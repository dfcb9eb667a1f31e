"""A fast dependency parser for CPUs.

>>> import deprs
>>> [sentence] = deprs.load().parse([["She", "saw", "it"]])
>>> sentence.deprels
['nsubj', 'root', 'obj']
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from ._core import VERSION, kernels
from .document import Document, Opinion, Sentence, Span, Triple, Word
from .errors import (
    ArgumentError,
    DataWarning,
    Error,
    FileError,
    InputError,
    MissingExtraError,
    ModelError,
    TrainingError,
)
from .parser import Parser, load
from .pattern import Pattern
from .registry import register_rules
from .reports import LanguageWarning, Summary
from .treebank import read, write

if TYPE_CHECKING:
    from . import decode, display, inspection
    from . import ray as ray
    from . import spacy as spacy
    from . import spark as spark
    from . import tables as tables
    from .batch import (
        count_matches,
        enhance_files,
        entities_in_files,
        find_in_files,
        opinions_in_files,
        parse_files,
        triples_in_files,
    )
    from .evaluation import breakdown, compare, confusions, evaluate
    from .training import Epoch, Settings, distil, train

register_rules()

__version__ = VERSION
__all__ = [
    "ArgumentError",
    "DataWarning",
    "Document",
    "Epoch",
    "Error",
    "FileError",
    "InputError",
    "LanguageWarning",
    "MissingExtraError",
    "ModelError",
    "Opinion",
    "Parser",
    "Pattern",
    "Sentence",
    "Settings",
    "Span",
    "Summary",
    "TrainingError",
    "Triple",
    "Word",
    "breakdown",
    "compare",
    "confusions",
    "count_matches",
    "decode",
    "display",
    "distil",
    "enhance_files",
    "entities_in_files",
    "evaluate",
    "find_in_files",
    "inspection",
    "kernels",
    "load",
    "opinions_in_files",
    "parse_files",
    "read",
    "train",
    "triples_in_files",
    "write",
]
# `import *` gives these modules only where their extras are installed.
_NEEDS = {"ray": ["pyarrow", "ray"], "spark": ["pyarrow", "pyspark"], "tables": ["pyarrow"]}
__all__ += [module for module, packages in _NEEDS.items() if all(map(find_spec, packages))]

# What parsing a text does not need is imported on first use, which keeps start-up short.
_MODULES = {"batch", "decode", "display", "inspection", "ray", "spacy", "spark", "tables"}
_HOMES = {
    **dict.fromkeys(["count_matches", *(name for name in __all__ if name.endswith("_files"))], "batch"),
    **dict.fromkeys(["breakdown", "compare", "confusions", "evaluate"], "evaluation"),
    **dict.fromkeys(["Epoch", "Settings", "distil", "train"], "training"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in _MODULES:
            return import_module(f".{name}", __name__)
        if name in _HOMES:
            return getattr(import_module(f".{_HOMES[name]}", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
