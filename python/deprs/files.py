"""Opening inputs, and writing outputs whole or not at all."""

from __future__ import annotations

import codecs
import os
import re
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

from . import _core
from .compressed import CODECS, compression_of, wrap
from .errors import ArgumentError, FileError, InputError, naming, system_faults

PathLike = str | os.PathLike[str]

TREEBANK_FORMATS = ("conllu", "malt", "mst")
TABLE_FORMATS = ("jsonl", "csv", "tsv", "parquet")
INPUT_FORMATS = (*TREEBANK_FORMATS, "text", "lines", "tokens", *TABLE_FORMATS)
OUTPUT_FORMATS = ("conllu", "jsonl", "parquet")
_EXTENSIONS = {
    **{name: name for name in ("conllu", "malt", "mst", *TABLE_FORMATS)},
    **{"conll": "conllu", "conllx": "conllu", "tab": "malt", "txt": "text", "ndjson": "jsonl"},
}
_MARKUPS = {"html": "html", "htm": "html", "xhtml": "html", "md": "markdown", "markdown": "markdown"}
#: Matches the hidden file in which an output is written.
TEMPORARY_PATTERN = f".*.{'[0-9a-f]' * 8}.tmp"


def extension_of(path: PathLike) -> str:
    """In small letters, without its dot, and with that of any compression aside."""
    name = os.fspath(path).lower().rstrip("/")
    return os.path.splitext(name.removesuffix(compression_of(name)))[1][1:]


def format_of(path: PathLike) -> str | None:
    """The format that a file's extension names."""
    return _EXTENSIONS.get(extension_of(path))


def markup_of(path: PathLike) -> str | None:
    return _MARKUPS.get(extension_of(path))


def one_of(value: str, choices: tuple[str, ...], what: str) -> str:
    if value not in choices:
        raise ArgumentError(f"{what} must be one of {', '.join(choices)}, not {value!r}")
    return value


def display_name(path: PathLike) -> str:
    return "standard input" if path == "-" else os.fspath(path)


def encoding_label(encoding: str) -> str:
    """The core's name for an encoding, which users may spell as Python does."""
    if _core.is_encoding(encoding):
        return encoding
    with suppress(LookupError, ValueError):
        name = codecs.lookup(encoding).name
        if _core.is_encoding(label := _LABELS.get(name, name)):
            return label
    raise ArgumentError(f"unknown encoding {encoding!r}")


_LABELS = {
    "utf-8-sig": "utf-8",
    "utf-16-le": "utf-16le",
    "utf-16-be": "utf-16be",
    "mac-roman": "macintosh",
    "euc_jp": "euc-jp",
    "euc_kr": "euc-kr",
    "cp932": "shift_jis",
    "cp949": "euc-kr",
    "cp874": "windows-874",
    "iso2022_jp": "iso-2022-jp",
    "iso8859-16": "iso-8859-16",
    "mac-cyrillic": "x-mac-cyrillic",
}


class Source(NamedTuple):
    """An open input."""

    read: Callable[[int], bytes]
    #: As `read`, but without waiting for more than the first byte.
    read_some: Callable[[int], bytes]
    #: Below any compression.
    file: IO[bytes]


@contextmanager
def open_input(path: PathLike) -> Iterator[Source]:
    """Open a file, a compressed file or, for `-`, standard input. Faults in the block name the file."""
    with naming(display_name(path)), ExitStack() as stack:
        file: Any = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))
        if not (ending := compression_of(path)):
            yield Source(file.read, file.read1, file)
            return
        unpacked, damage = wrap(file, ending, "rb")
        try:
            yield Source(stack.enter_context(unpacked).read, unpacked.read, file)
        except damage as error:
            raise InputError(f"the {CODECS[ending]} data is truncated or damaged: {error}") from error


class Target(NamedTuple):
    """An open output."""

    stream: IO[bytes]
    name: str

    def write(self, data: bytes) -> None:
        with naming(self.name):
            self.stream.write(data)

    def flush(self) -> None:
        with naming(self.name):
            self.stream.flush()


@contextmanager
def open_output(path: PathLike | None, *, durable: bool = False) -> Iterator[Target]:
    """Write to standard output or to a file, which gets its name only once the block has succeeded.

    With `durable` the bytes reach the disk first, so that they survive a loss of power too.
    """
    if path is None or path == "-":
        with system_faults("standard output"):
            yield Target(sys.stdout.buffer, "standard output")
            sys.stdout.buffer.flush()
        return
    with system_faults(os.fspath(path)), ExitStack() as stack:
        stream: IO[bytes]
        if (descriptor := _descriptor_of(path)) is not None:
            # Opening it anew would empty a file that the shell has opened for appending.
            stream = stack.enter_context(os.fdopen(os.dup(descriptor), "wb"))
        elif Path(path).exists() and not Path(path).is_file():
            # A pipe or a device, such as /dev/null, cannot be replaced.
            stream = stack.enter_context(Path(path).open("wb"))
        else:
            stream = stack.enter_context(_replacing(path, durable))
        if ending := compression_of(path):
            stream = stack.enter_context(wrap(stream, ending, "wb")[0])
        yield Target(stream, os.fspath(path))


def _descriptor_of(path: PathLike) -> int | None:
    """The open file that a name such as /dev/stdout stands for."""
    name = os.path.normpath(path)
    number = re.fullmatch(r"/(?:dev|proc/self)/fd/(\d+)", name)
    return int(number[1]) if number else {"/dev/stdout": 1, "/dev/stderr": 2}.get(name)


def temporary_beside(path: PathLike) -> str:
    folder, name = os.path.split(path)
    return os.path.join(folder, f".{name[:50]}.{os.urandom(4).hex()}.tmp")


@contextmanager
def _replacing(given: PathLike, durable: bool) -> Iterator[IO[bytes]]:
    path = Path(given).resolve()
    mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else None
    # Renaming needs no leave of the file itself.
    if mode is not None and not (mode & 0o222 and os.access(path, os.W_OK)):
        raise FileError("the file is read-only", os.fspath(given))
    temporary = Path(temporary_beside(path))
    try:
        with temporary.open("xb") as stream:
            if mode is not None:
                temporary.chmod(mode)
            yield stream
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_whole(path: PathLike, data: bytes) -> None:
    with open_output(path, durable=True) as target:
        target.write(data)
