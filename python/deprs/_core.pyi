from collections.abc import Callable, Iterable, Sequence
from typing import Any, final

import numpy as np
from numpy.typing import NDArray

from ._stubs.graph import *  # noqa: F403
from ._stubs.model import *  # noqa: F403
from ._stubs.model import Model as Model
from ._stubs.text import *  # noqa: F403
from .errors import Error
from .options import Call

_Read = Callable[[int], bytes]
_Input = tuple[_Read, str, str]
_Fields = tuple[Any, ...]
_Counts = tuple[int, int, int, int, int]
_Faults = list[str | None]

VERSION: str
FORMAT_VERSION: int
MAX_MODEL_BYTES: int
MAX_RECORD_BYTES: int
MAX_WORDS: int

def kernels() -> list[str]: ...
def normalize(form: str) -> str: ...
def eisner(scores: NDArray[np.float64]) -> NDArray[np.int32]: ...
def mst(scores: NDArray[np.float64]) -> NDArray[np.int32]: ...
def sibling_eisner(scores: NDArray[np.float64]) -> NDArray[np.int32]: ...
def viterbi(emissions: NDArray[np.float64], transitions: NDArray[np.float64]) -> NDArray[np.int32]: ...

@final
class TextReader:
    def __new__(cls, read: _Read, encoding: str, marks_faults: bool) -> TextReader: ...
    def read(self) -> bytes: ...

@final
class TreebankReader:
    def __new__(cls, input: _Input, trees: bool) -> TreebankReader: ...
    def read(self) -> list[_Fields] | None: ...

@final
class ConlluWriter:
    def __new__(cls, write: Callable[[bytes], object]) -> ConlluWriter: ...
    def write(self, sentences: Iterable[_Fields]) -> None: ...

@final
class Parser:
    kernel: str
    def __new__(cls, model: Model, kernel: str | None, int8: bool) -> Parser: ...
    def parse_sentences(
        self, given: Iterable[_Fields], call: Call
    ) -> tuple[list[_Fields], _Faults, _Counts]: ...
    def parse_texts(
        self, texts: Sequence[bytes], call: Call
    ) -> tuple[list[list[_Fields]], _Faults, _Counts]: ...
    def parse_column(self, buffers: _Fields, call: Call) -> tuple[list[_Fields], _Counts]: ...
    def stream_conllu(
        self, input: _Input, writer: ConlluWriter, on_chunk: Callable[[list[Error]], object], call: Call
    ) -> _Counts: ...
    def stream_columns(
        self, input: _Input, on_chunk: Callable[[_Fields, list[Error]], object], call: Call
    ) -> _Counts: ...
