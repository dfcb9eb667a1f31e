"""Opening inputs: files, pipes, standard input and buckets."""

from __future__ import annotations

import io
import os
import select
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from typing import Any

from . import _core
from .buckets import bucket_faults, filesystem_of, is_url, version_of
from .errors import FileError, naming, system_faults
from .files import PathLike, display_name, path_of
from .formats import compression_of

#: A pipe that is silent for so many seconds has paused.
_PAUSE = 0.002
_BUCKET_BLOCK_BYTES = 8 << 20


class Source:
    """An input that the core reads through Python. `size` is known only if it can be read in any order."""

    def __init__(self, path: PathLike, *, size: int | None = None, may_pause: bool = False) -> None:
        self.path, self.size, self._may_pause = path_of(path), size, may_pause
        self._pipe: Any = None

    def open(self, in_any_order: bool = False) -> OpenSource:
        """`in_any_order`, the core asks for large pieces and for each once, so nothing is read ahead."""
        with _faults(self.path):
            file = _open(self.path, "none" if in_any_order else "readahead")
        # Windows can only watch sockets.
        if self._may_pause and sys.platform != "win32" and _is_pipe(file):
            self._pipe = file
        return OpenSource(self.path, file, may_pause=self._pipe is not None)

    def wait(self) -> None:
        """Return once a pipe that has paused has more."""
        select.select([self._pipe], [], [])


class OpenSource:
    def __init__(self, path: str, file: Any, *, may_pause: bool) -> None:
        self._path, self._file, self._may_pause = path, file, may_pause
        with _faults(path):
            self._version = self._current_version()

    def read(self, most: int) -> bytes | None:
        """Some bytes; nothing at the end, and None during a pause."""
        if self._may_pause and not select.select([self._file], [], [], _PAUSE)[0]:
            return None
        with _faults(self._path):
            block = bytes(self._file.read(most) if is_url(self._path) else self._file.read1(most))
            if not block:
                self._check_version()
        return block

    def read_at(self, start: int, length: int) -> bytes:
        with _faults(self._path):
            self._file.seek(start)
            block = bytes(self._file.read(length))
            self._check_version()
        return block

    def _current_version(self) -> object:
        """What changes with the content. S3's and Google's libraries keep to the version they opened."""
        if is_url(self._path):
            filesystem, path = filesystem_of(self._path)
            return version_of(filesystem.info(path)) if hasattr(filesystem, "account_name") else None
        with suppress(OSError, ValueError):
            status = os.fstat(self._file.fileno())
            return (status.st_size, status.st_mtime_ns) if stat.S_ISREG(status.st_mode) else None
        return None

    def _check_version(self) -> None:
        if self._version is not None and self._current_version() != self._version:
            raise FileError("the file has changed while it was being read", display_name(self._path))

    def close(self) -> None:
        if self._path != "-":
            self._file.close()


def _faults(path: str) -> AbstractContextManager[None]:
    return bucket_faults(path) if is_url(path) else system_faults(display_name(path))


def _open(path: str, cache: str) -> Any:
    if is_url(path):
        filesystem, inner = filesystem_of(path)
        return filesystem.open(inner, "rb", block_size=_BUCKET_BLOCK_BYTES, cache_type=cache)
    return standard_input() if path == "-" else open(path, "rb")  # noqa: PTH123


def standard_input() -> Any:
    if sys.stdin is None or sys.stdin.closed or not hasattr(sys.stdin, "buffer"):
        raise FileError("it is closed, or gives no bytes", "standard input")
    return sys.stdin.buffer


def _is_pipe(file: Any) -> bool:
    try:
        return file.fileno() >= 0 and not file.seekable()
    except OSError:
        return False


class _Blocks(io.RawIOBase):
    def __init__(self, read: Callable[[], bytes]) -> None:
        self._read = read
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(self._read())
        count = min(len(buffer), len(self._rest))
        buffer[:count], self._rest = self._rest[:count], self._rest[count:]
        return count


def buffered(read: Callable[[], bytes]) -> io.BufferedReader:
    """A binary file of what `read` returns, in blocks of any size, until it returns nothing."""
    return io.BufferedReader(_Blocks(read), 1 << 16)


@contextmanager
def open_source(path: PathLike) -> Iterator[tuple[OpenSource, str]]:
    """An input for one of the core's readers, and its compression. Faults in the block name the file."""
    source = Source(path)
    with naming(display_name(source.path)), closing(source.open()) as opened:
        yield opened, compression_of(path)


@contextmanager
def open_bytes(path: PathLike) -> Iterator[io.BufferedReader]:
    """An input's bytes, decompressed."""
    with open_source(path) as (source, compression):
        yield buffered(_core.BlockReader(source, compression, None).read)


@contextmanager
def open_text(path: PathLike, encoding: str) -> Iterator[io.TextIOWrapper]:
    """An input's text, decoded as the core's readers do, with LF for every line end."""
    with open_source(path) as (source, compression):
        yield io.TextIOWrapper(buffered(_core.BlockReader(source, compression, encoding).read), "utf-8")
