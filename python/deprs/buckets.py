"""Files in S3, Google Cloud Storage and Azure, through fsspec and the user's usual credentials."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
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
        # To fsspec, "::" chains file systems, but a key may hold it.
        filesystem, _ = url_to_fs(url.partition("::")[0], use_listings_cache=False)
        return filesystem, filesystem._strip_protocol(url).rstrip("/")


def identity_of(url: str) -> str:
    """What is equal for all the URLs of one place, such as those with s3:// and s3a://."""
    filesystem, path = filesystem_of(url)
    return f"{_PACKAGES[url.partition('://')[0]]}:{getattr(filesystem, 'account_name', None) or ''}/{path}"


def facts_at(url: str) -> dict[str, Any]:
    """The facts of a file or a folder. There are none if it is missing, or may not be looked at."""
    filesystem, path = filesystem_of(url)
    with suppress(FileError), bucket_faults(url):
        return dict(filesystem.info(path))
    return {}


def check_writable(url: str) -> None:
    """Refuse a place that cannot be written to, before any work is done for it. This leaves no file."""
    filesystem, path = filesystem_of(url)
    with bucket_faults(url):
        if hasattr(filesystem, "call_s3"):
            bucket, key, _ = filesystem.split_path(path)
            upload = filesystem.call_s3("create_multipart_upload", Bucket=bucket, Key=key)["UploadId"]
            undo = partial(
                filesystem.call_s3, "abort_multipart_upload", Bucket=bucket, Key=key, UploadId=upload
            )
        else:
            probe = f"{path.rpartition('/')[0]}/.deprs-{os.urandom(4).hex()}.tmp"
            filesystem.pipe_file(probe, b"")
            undo = partial(filesystem.rm_file, probe)
    # Whoever may write need not be allowed to delete.
    with suppress(FileError), bucket_faults(url):
        undo()


def files_under(url: str) -> dict[str, dict[str, Any]]:
    """The facts of each file below a folder, by its path from there."""
    filesystem, root = filesystem_of(url)
    with bucket_faults(url):
        found = filesystem.find(root, detail=True)
    # For a file, adlfs gives a list.
    found = found if isinstance(found, dict) else {}
    files = {path[len(root) + 1 :]: facts for path, facts in found.items() if path.startswith(f"{root}/")}
    return {
        name: facts
        for name, facts in files.items()
        if facts["type"] == "file" and name and not name.endswith("/")
    }


def version_of(facts: dict[str, Any]) -> object:
    """What changes when a file's content does."""
    return facts["size"], str(facts.get("ETag") or facts.get("etag") or facts.get("mtime"))
