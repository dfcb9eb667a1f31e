"""What the endings of files say. The core has the list of formats."""

from __future__ import annotations

import json
import os

from . import _core
from .errors import ArgumentError
from .files import PathLike

_FACTS = json.loads(_core.formats())
TREEBANK_FORMATS = tuple(facts["name"] for facts in _FACTS if facts["layout"] == "treebank")
TABLE_FORMATS = tuple(facts["name"] for facts in _FACTS if facts["layout"] == "table")
INPUT_FORMATS = tuple(facts["name"] for facts in _FACTS)
OUTPUT_FORMATS = tuple(facts["name"] for facts in _FACTS if facts["is_written"])
#: The outputs whose columns must be known before their first row.
TYPED_FORMATS = tuple(facts["name"] for facts in _FACTS if facts["needs_schema"])
#: These compress themselves, and are no text.
BINARY_FORMATS = ("parquet", "xlsx")

_FORMATS: dict[str, str] = {ending: facts["name"] for facts in _FACTS for ending in facts["endings"]}
_MARKUPS = {"html": "html", "htm": "html", "xhtml": "html", "md": "markdown", "markdown": "markdown"}
_COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
#: What commands write beside the core's formats.
_OTHER_KINDS = {"svg": "svg", "deprs": "model", "safetensors": "model"}
#: These promise a format that nothing here writes. Endings that promise nothing, such as .out, are free.
_FOREIGN_ENDINGS = frozenset(
    """7z accdb arrow avif avro bmp br bson cbor db dbf doc docx dta duckdb eps epub exe feather fst
    gif h5 hdf hdf5 heic ico ipc ipynb jar joblib jpeg jpg key lance lz lz4 lzma lzo mat mdb mp3 mp4
    msgpack nc npy npz numbers odp ods odt onnx orc pages parq pb pdf pickle pkl png ppt pptx pq pt
    pth py rar rdata rdf rds rtf sas7bdat sav snappy spacy sql sqlite sqlite3 sz tar tbz2 tei tex
    tfrecord tgz tif tiff toml ttl txz wav webp xls xlsb xlsm xml yaml yml zip zstd""".split()  # noqa: SIM905
)


def compression_of(path: PathLike) -> str:
    """The ending of a compressed file, with its dot and in small letters, or else nothing."""
    ending = "." + os.fspath(path).rstrip("/").rpartition(".")[2].lower()
    return ending if ending in _COMPRESSIONS else ""


def extension_of(path: PathLike) -> str:
    """In small letters, without its dot, and with that of any compression aside."""
    name = os.fspath(path).lower().rstrip("/")
    return os.path.splitext(name.removesuffix(compression_of(name)))[1][1:]


def format_of(path: PathLike) -> str | None:
    """The format that a file's extension names."""
    return _FORMATS.get(extension_of(path))


def markup_of(path: PathLike) -> str | None:
    return _MARKUPS.get(extension_of(path))


def kind_of(path: PathLike | None) -> str | None:
    """What an output's extension names: a format, `html`, `markdown`, `svg` or `model`."""
    return (
        None if path is None else format_of(path) or markup_of(path) or _OTHER_KINDS.get(extension_of(path))
    )


def check_ending(path: PathLike | None, kind: str) -> None:
    """Refuse to write `kind` under a name that promises something else. Any text may be named .txt."""
    if path is None:
        return
    ending, is_binary = extension_of(path), kind in (*BINARY_FORMATS, "model")
    if ending in _FOREIGN_ENDINGS or kind_of(path) not in (None, kind, None if is_binary else "text"):
        what = "a model" if kind == "model" else kind
        raise ArgumentError(
            f"the output is {what}, which is not what .{ending} names; give it another ending",
            os.fspath(path),
        )
    if kind in BINARY_FORMATS and compression_of(path):
        raise ArgumentError(
            f"{kind.capitalize()} compresses itself, and no program reads it inside a compressed file",
            os.fspath(path),
        )
