"""Opening inputs, and writing outputs whole or not at all."""

from __future__ import annotations

import codecs
import os
import stat
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple, cast

from .errors import ArgumentError, InputError, naming, system_faults

PathLike = str | os.PathLike[str]

TREEBANK_FORMATS = ("conllu", "malt", "mst")
TABLE_FORMATS = ("jsonl", "csv", "tsv", "parquet")
INPUT_FORMATS = (*TREEBANK_FORMATS, "text", "lines", "tokens", *TABLE_FORMATS)
OUTPUT_FORMATS = ("conllu", "jsonl", "parquet")
_EXTENSIONS = {
    **{name: name for name in ("conllu", "malt", "mst", *TABLE_FORMATS)},
    **{"conll": "conllu", "conllx": "conllu", "tab": "malt", "txt": "text", "ndjson": "jsonl"},
}


def is_compressed(path: PathLike) -> bool:
    return os.fspath(path).lower().endswith(".gz")


def format_of(path: PathLike) -> str | None:
    """The format that a file's extension names, `.gz` aside."""
    return _EXTENSIONS.get(Path(os.fspath(path).lower().removesuffix(".gz")).suffix[1:])


def one_of(value: str, choices: tuple[str, ...], what: str) -> str:
    if value not in choices:
        raise ArgumentError(f"{what} must be one of {', '.join(choices)}, not {value!r}")
    return value


def display_name(path: PathLike) -> str:
    return "standard input" if path == "-" else os.fspath(path)


def encoding_label(encoding: str) -> str:
    """The core's name for an encoding, which users may spell as Python does."""
    with suppress(LookupError):
        name = codecs.lookup(encoding).name
        return _LABELS.get(name, name)
    return encoding


_LABELS = {
    "utf-8-sig": "utf-8",
    "utf-16-le": "utf-16le",
    "utf-16-be": "utf-16be",
    "mac-roman": "macintosh",
    "euc_jp": "euc-jp",
    "euc_kr": "euc-kr",
    "cp932": "shift_jis",
    "cp949": "euc-kr",
}


class Source(NamedTuple):
    """An open input."""

    read: Callable[[int], bytes]
    #: How many of the file's own bytes have been read; 0 for a pipe.
    position: Callable[[], int]


@contextmanager
def open_input(path: PathLike) -> Iterator[Source]:
    """Open a file, a gzip file or, for `-`, standard input. Faults in the block name the file."""
    with naming(display_name(path)), ExitStack() as stack:
        raw = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
        read = raw.read
        if is_compressed(path):
            import gzip

            read = stack.enter_context(gzip.GzipFile(fileobj=raw)).read
        try:
            yield Source(read, raw.tell if raw.seekable() else lambda: 0)
        except (EOFError, zlib.error) as error:
            raise InputError(f"the gzip data is truncated or damaged: {error}") from error


class Target(NamedTuple):
    """An open output."""

    stream: IO[bytes]
    name: str

    def write(self, data: bytes) -> None:
        with naming(self.name):
            self.stream.write(data)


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
        stream = stack.enter_context(_replacing(Path(path), durable))
        if is_compressed(path):
            import gzip

            # The fastest level, since compression is not spread over threads.
            stream = cast(IO[bytes], stack.enter_context(gzip.GzipFile("", "wb", 1, stream, mtime=0)))
        yield Target(stream, os.fspath(path))


@contextmanager
def _replacing(path: Path, durable: bool) -> Iterator[IO[bytes]]:
    if path.exists() and not path.is_file():
        # A pipe or a device, such as /dev/null, cannot be replaced.
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    temporary = path.with_name(f".{path.name[:50]}.{os.urandom(4).hex()}.tmp")
    try:
        with temporary.open("xb") as stream:
            if path.exists():
                temporary.chmod(stat.S_IMODE(path.stat().st_mode))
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
