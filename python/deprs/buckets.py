"""Files in S3, Google Cloud Storage and Azure, through fsspec and the user's usual credentials."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from .errors import Error, FileError, extra

#: The package that serves each scheme.
_PACKAGES = {
    "s3": "s3fs",
    "s3a": "s3fs",
    "gs": "gcsfs",
    "gcs": "gcsfs",
    "az": "adlfs",
    "abfs": "adlfs",
    "abfss": "adlfs",
}


def is_url(path: object) -> bool:
    return isinstance(path, str) and "://" in path and path.partition("://")[0] in _PACKAGES


@contextmanager
def bucket_faults(url: str) -> Iterator[None]:
    """Turn a bucket's errors into FileErrors. Each cloud's library has its own, with no common base."""
    try:
        yield
    except Error:
        raise
    except FileNotFoundError as error:
        raise FileError("No such file or directory", url) from error
    except Exception as error:
        raise FileError(next(iter(str(error).strip().splitlines()), type(error).__name__), url) from error


def filesystem_of(url: str) -> tuple[Any, str]:
    """The bucket's file system, and the path in it."""
    with extra("buckets"):
        import_module(_PACKAGES[url.partition("://")[0]])
        from fsspec.core import url_to_fs
    with bucket_faults(url):
        # A remembered listing would hide what another run has written since.
        filesystem, path = url_to_fs(url, use_listings_cache=False)
    return filesystem, path.rstrip("/")


def files_under(url: str) -> dict[str, dict[str, Any]]:
    """The facts of each file below a folder, by its path from there. A file itself has the empty path."""
    filesystem, root = filesystem_of(url)
    with bucket_faults(url):
        found = filesystem.find(root, detail=True)
    files = {
        path[len(root) + 1 :]: facts for path, facts in found.items() if f"{path}/".startswith(f"{root}/")
    }
    return {
        name: facts for name, facts in files.items() if facts["type"] == "file" and not name.endswith("/")
    }


def version_of(facts: dict[str, Any]) -> object:
    """What changes when a file's content does."""
    return facts["size"], str(facts.get("ETag") or facts.get("etag") or facts.get("mtime"))
