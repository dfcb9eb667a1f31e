"""File objects over the functions that read inputs."""

from __future__ import annotations

import io
from collections.abc import Callable
from typing import Any

from . import _core


class _Blocks(io.RawIOBase):
    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read = read
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(self._read(len(buffer)))
        count = min(len(buffer), len(self._rest))
        buffer[:count], self._rest = self._rest[:count], self._rest[count:]
        return count


def buffered(read: Callable[[int], bytes]) -> io.BufferedReader:
    """A binary file of what `read` returns, in blocks of any size, until it returns nothing."""
    return io.BufferedReader(_Blocks(read), 1 << 16)


def decoded(read: Callable[[int], bytes], encoding: str) -> io.TextIOWrapper:
    """A text file that decodes as the core's readers do, and leaves line ends as they are."""
    reader = _core.TextReader(read, encoding)
    return io.TextIOWrapper(buffered(lambda _: reader.read()), "utf-8", newline="")
