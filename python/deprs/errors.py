"""Errors and warnings."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_ESCAPES = {code: ascii(chr(code))[1:-1] for code in (*range(0x20), *range(0x7F, 0xA0))}


def printable(text: str) -> str:
    """`text` with its control characters escaped, so that it cannot command a terminal."""
    return text.translate(_ESCAPES)


class Error(Exception):
    """The base of all errors: a `cause`, with the `file` and `line` where there are any."""

    def __init__(self, cause: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.file = file
        self.line = line

    def __str__(self) -> str:
        place = [self.file and printable(self.file), f"line {self.line}" if self.line else None]
        return ": ".join(filter(None, [", ".join(filter(None, place)), self.cause]))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.cause, self.file, self.line)


class InputError(Error, ValueError):
    """Text, a treebank, a table or a vector file cannot be read."""


class ModelError(Error):
    """A model or checkpoint is damaged, or cannot do what was asked."""


class ArgumentError(Error, ValueError, TypeError):
    """An argument has the wrong type or value."""


class TrainingError(Error):
    """Training cannot start, or has diverged."""


class FileError(Error, OSError):
    """The system refused to open, read or write a file."""


class DataWarning(UserWarning):
    """The work went on, but the input deserves a look."""


def warn(message: str, category: type[DataWarning] = DataWarning) -> None:
    """Give a warning, as from the line that has called the package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(f"{__package__}."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


@contextmanager
def system_faults(file: str) -> Iterator[None]:
    """Turn the system's errors into FileErrors about `file`."""
    try:
        yield
    except (Error, BrokenPipeError):
        raise
    except OSError as error:
        raise FileError(error.strerror or str(error), file) from error


@contextmanager
def naming(file: str) -> Iterator[None]:
    """Attribute to `file` the faults that do not yet name one."""
    try:
        with system_faults(file):
            yield
    except (InputError, ModelError, FileError) as error:
        error.file = error.file or file
        raise


@contextmanager
def extra(name: str) -> Iterator[None]:
    """Turn the failed import of an optional package into advice."""
    try:
        yield
    except ModuleNotFoundError as error:
        advice = f"this needs {error.name}: install dep-rs with its {name!r} extra"
        raise MissingExtraError(advice) from error


class MissingExtraError(Error, ImportError):
    """An optional package is not installed."""
