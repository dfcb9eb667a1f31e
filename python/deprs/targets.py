"""Opening outputs. A file is written whole or not at all."""

from __future__ import annotations

import errno
import os
import re
import select
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from . import _core
from .buckets import bucket_faults, check_writable, filesystem_of, is_url
from .errors import ArgumentError, FileError, naming, system_faults
from .files import PathLike, path_of
from .formats import compression_of

#: Control characters in UTF-8, but for tabs and line feeds.
_CONTROLS = re.compile(rb"[\x00-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]")
_COMPRESSED_BLOCK_BYTES = 1 << 20


class Target:
    """Where bytes go. The core calls these methods too."""

    name = ""
    is_terminal = False

    def write(self, data: bytes) -> None:
        raise NotImplementedError

    def flush(self) -> None:
        """Pass on what has been written, for a reader who waits."""

    def commit(self, path: str | None = None) -> None:
        """All has been written. Only a part in a folder gets a new `path`."""

    def discard(self) -> None:
        """Leave nothing behind, unless it has been committed."""


class FileTarget(Target):
    """A regular file. With `durable` its bytes reach the disk before it gets its name."""

    def __init__(self, path: str, *, durable: bool) -> None:
        self.name, self._durable = path, durable
        with naming(path):
            self.file = _core.AtomicFile(path)

    def write(self, data: bytes) -> None:
        with naming(self.name):
            self.file.write(data)

    def commit(self, path: str | None = None) -> None:
        with naming(self.name):
            self.file.commit(self._durable)

    def discard(self) -> None:
        self.file.discard()


class StreamTarget(Target):
    """Standard output, a pipe or a device. A terminal gets control characters escaped."""

    def __init__(self, stream: Any, name: str, *, is_own: bool) -> None:
        self.name, self._stream, self._is_own = name, stream, is_own
        self.is_terminal = stream.isatty()
        #: The first byte of a character that may turn out to be a control.
        self._held = b""

    def write(self, data: bytes) -> None:
        if self.is_terminal:
            data, self._held = self._held + data, b"\xc2" * data.endswith(b"\xc2")
            data = _CONTROLS.sub(lambda found: b"\\u%04x" % found[0][-1], data.removesuffix(self._held))
        self.write_raw(data)

    def write_raw(self, data: bytes) -> None:
        """Write without escaping anything."""
        rest = memoryview(data)
        with self._faults():
            # An unbuffered stream may take only a part, and one that does not block nothing at all.
            while rest:
                try:
                    count = self._stream.write(rest) or 0
                except BlockingIOError as error:
                    count = error.characters_written
                if not count:
                    select.select([], [self._stream], [])
                rest = rest[count:]

    def flush(self) -> None:
        with self._faults():
            while True:
                with suppress(BlockingIOError):
                    return self._stream.flush()  # type: ignore[no-any-return]
                select.select([], [self._stream], [])

    def commit(self, path: str | None = None) -> None:
        self.flush()

    def discard(self) -> None:
        if self._is_own:
            with suppress(OSError):
                self._stream.close()

    @contextmanager
    def _faults(self) -> Iterator[None]:
        with system_faults(self.name):
            try:
                yield
            except OSError as error:
                # This is how Windows reports a pipe that its reader has closed.
                if sys.platform == "win32" and error.errno == errno.EINVAL:
                    raise BrokenPipeError(errno.EPIPE, error.strerror) from error
                raise


class BucketTarget(Target):
    """A local temporary file, which is uploaded once it is whole. A bucket shows no half of an upload."""

    def __init__(self, url: str) -> None:
        import tempfile

        self.name, self._filesystem = url, filesystem_of(url)[0]
        with system_faults(tempfile.gettempdir()):
            self._folder = tempfile.TemporaryDirectory(prefix="deprs-")
            self._file = open(os.path.join(self._folder.name, "output"), "wb")  # noqa: SIM115

    def write(self, data: bytes) -> None:
        with system_faults(self._file.name):
            self._file.write(data)

    def commit(self, path: str | None = None) -> None:
        with system_faults(self._file.name):
            self._file.close()
        url = path or self.name
        with bucket_faults(url):
            self._filesystem.put_file(self._file.name, filesystem_of(url)[1])
        self.discard()

    def discard(self) -> None:
        # Windows deletes no file that is open.
        with suppress(OSError):
            self._file.close()
        self._folder.cleanup()


class _Compressing(Target):
    def __init__(self, target: Target, ending: str) -> None:
        self.name, self._target, self._ending = target.name, target, ending
        self._block = bytearray()

    def write(self, data: bytes) -> None:
        if len(self._block) >= _COMPRESSED_BLOCK_BYTES:
            self.commit()
        self._block += data

    def commit(self, path: str | None = None) -> None:
        self._target.write(_core.compress(bytes(self._block), self._ending))
        self._block.clear()


@contextmanager
def open_target(path: PathLike | None, *, durable: bool = False) -> Iterator[Target]:
    """The target at `path`, or standard output. It is discarded unless the block commits it."""
    target = _target_at("-" if path is None else path_of(path), durable)
    try:
        yield target
    finally:
        target.discard()


@contextmanager
def open_output(path: PathLike | None, *, durable: bool = False) -> Iterator[Target]:
    """As `open_target`, but compressed as its ending says, and committed if the block succeeds."""
    with open_target(path, durable=durable) as target:
        if ending := compression_of(path or ""):
            compressing = _Compressing(target, ending)
            yield compressing
            compressing.commit()
        else:
            yield target
        target.commit()


def write_whole(path: PathLike, data: bytes) -> None:
    """Write a file that also survives a loss of power."""
    with open_output(path, durable=True) as target:
        target.write(data)


def _target_at(path: str, durable: bool) -> Target:
    if path == "-":
        if sys.stdout is None or sys.stdout.closed:
            raise FileError("it is closed", "standard output")
        if not hasattr(sys.stdout, "buffer"):
            raise ArgumentError("standard output takes no bytes here, as in a notebook: name an output file")
        target = StreamTarget(sys.stdout.buffer, "standard output", is_own=False)
        # What the program has printed comes first.
        with system_faults(target.name):
            sys.stdout.flush()
        return target
    if is_url(path):
        check_writable(path)
        return BucketTarget(path)
    with system_faults(path):
        if (descriptor := descriptor_of(path)) is not None:
            # Opening it anew would empty a file that the shell has opened for appending.
            return StreamTarget(os.fdopen(os.dup(descriptor), "wb"), path, is_own=True)
        if os.path.exists(path) and not os.path.isfile(path):
            # A pipe or a device, such as /dev/null, cannot be replaced.
            return StreamTarget(open(path, "wb"), path, is_own=True)
    return FileTarget(path, durable=durable)


def descriptor_of(path: str) -> int | None:
    """The open file that a name such as /dev/stdout stands for."""
    name = os.path.normpath(path)
    number = re.fullmatch(r"/(?:dev|proc/self)/fd/(\d+)", name)
    return int(number[1]) if number else {"-": 1, "/dev/stdout": 1, "/dev/stderr": 2}.get(name)
