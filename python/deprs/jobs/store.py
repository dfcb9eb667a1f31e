"""The files of an output folder, on this machine or in a bucket. Names are relative to it, with slashes."""

from __future__ import annotations

import os
from contextlib import ExitStack, suppress
from typing import Protocol

from .. import _core, buckets
from ..errors import FileError, naming, system_faults
from ..targets import BucketTarget

#: The folder of the journal. Engines pass over names that start with an underscore.
JOURNAL = "_deprs"


class Store(Protocol):
    #: The folder's path, with a slash at its end.
    prefix: str

    def names(self) -> set[str]: ...

    def size(self, name: str) -> int: ...

    def mark(self, path: str) -> None:
        """Make an empty file. Its `path` starts with the prefix."""

    def remove(self, name: str) -> None: ...


class LocalStore:
    def __init__(self, path: str, stack: ExitStack) -> None:
        """`stack` holds a lock on the folder."""
        self.prefix = os.path.join(path, "")
        is_new = not os.path.isdir(self.prefix + JOURNAL)
        with naming(path):
            os.makedirs(self.prefix + JOURNAL, exist_ok=True)
            lock = _core.FileLock(f"{self.prefix}{JOURNAL}/lock")
        stack.callback(lock.release)
        if not lock.acquire():
            raise FileError("another run is writing to this folder", path)
        if is_new:
            stack.callback(self._remove_unused_journal, lock)

    def _remove_unused_journal(self, lock: _core.FileLock) -> None:
        """A run that was refused leaves nothing in a folder of the user's."""
        with suppress(OSError):
            if os.listdir(self.prefix + JOURNAL) == ["lock"]:
                lock.release()
                os.remove(f"{self.prefix}{JOURNAL}/lock")
                os.rmdir(self.prefix + JOURNAL)

    def names(self) -> set[str]:
        walked = (
            (folder[len(self.prefix) :].replace(os.sep, "/"), files)
            for folder, _, files in os.walk(self.prefix, followlinks=True)
        )
        return {f"{folder}/{file}" if folder else file for folder, files in walked for file in files}

    def size(self, name: str) -> int:
        with system_faults(self.prefix + name):
            return os.stat(self.prefix + name).st_size

    def mark(self, path: str) -> None:
        with system_faults(self.prefix):
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o666))

    def remove(self, name: str) -> None:
        with system_faults(self.prefix + name):
            os.remove(self.prefix + name)


class BucketStore:
    """A bucket has no locks, so two runs must not write to one folder at once."""

    def __init__(self, url: str) -> None:
        self.prefix = url.rstrip("/") + "/"
        self._filesystem, self._root = buckets.filesystem_of(url)

    def names(self) -> set[str]:
        return set(buckets.files_under(self.prefix))

    def size(self, name: str) -> int:
        with buckets.bucket_faults(self.prefix + name):
            return int(self._filesystem.size(f"{self._root}/{name}"))

    def mark(self, path: str) -> None:
        with buckets.bucket_faults(self.prefix):
            self._filesystem.pipe_file(f"{self._root}/{path.removeprefix(self.prefix)}", b"")

    def remove(self, name: str) -> None:
        with buckets.bucket_faults(self.prefix + name):
            self._filesystem.rm_file(f"{self._root}/{name}")

    def create(self, url: str) -> BucketTarget:
        return BucketTarget(url)
