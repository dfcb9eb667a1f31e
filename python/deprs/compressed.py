"""Compressed files, by their endings."""

from __future__ import annotations

import os
import sys
from typing import IO, Any, Literal

CODECS = {".gz": "gzip", ".bz2": "bzip2", ".xz": "xz", ".zst": "zstd"}


def compression_of(path: str | os.PathLike[str]) -> str:
    """The ending of a compressed file, in small letters, or else nothing."""
    _, dot, extension = os.fspath(path).lower().rpartition(".")
    return dot + extension if dot + extension in CODECS else ""


def wrap(
    stream: IO[bytes], ending: str, mode: Literal["rb", "wb"]
) -> tuple[Any, tuple[type[Exception], ...]]:
    """A file over `stream`, and what it raises of damaged data.

    Levels are the fastest, since compression is not spread over threads.
    """
    if ending == ".gz":
        import gzip
        import zlib

        return gzip.GzipFile("", mode, 1, stream, mtime=0), (EOFError, zlib.error)
    if ending == ".bz2":
        import bz2

        return bz2.BZ2File(stream, mode, compresslevel=1), (EOFError,)
    if ending == ".xz":
        import lzma

        return lzma.LZMAFile(stream, mode, preset=0 if mode == "wb" else None), (EOFError, lzma.LZMAError)
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    file = zstd.ZstdFile(stream, "wb", level=1) if mode == "wb" else zstd.ZstdFile(stream)
    return file, (EOFError, zstd.ZstdError)
