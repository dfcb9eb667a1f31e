"""How JSON spells the values for which it has no type."""

from __future__ import annotations

import base64
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .raw import numbers, strings_of, validity

_DIGITS = {"s": 0, "ms": 3, "us": 6, "ns": 9}


def spelled(array: pa.Array) -> pa.Array:
    """Dates, times and durations as in ISO 8601, decimals without an exponent, and bytes as Base64."""
    kind = array.type
    if not (pa.types.is_temporal(kind) and not pa.types.is_interval(kind)):
        return strings_of([None if value is None else _other(value) for value in array.to_pylist()])
    ticks = np.where(validity(array), numbers(array, np.int32 if kind.bit_width == 32 else np.int64), 0)
    ticks = ticks.astype(np.int64)
    if pa.types.is_date(kind):
        days = ticks if kind.bit_width == 32 else ticks // 86_400_000
        texts = [_with_year_sign(text) for text in np.datetime_as_string(days.view("M8[D]")).tolist()]
    elif pa.types.is_duration(kind):
        texts = [_duration(count, _DIGITS[kind.unit]) for count in ticks.tolist()]
    elif pa.types.is_time(kind):
        texts = [text[11:] for text in _instants(ticks, kind.unit)]
    elif kind.tz is None:
        texts = _instants(ticks, kind.unit)
    else:
        local = ticks if kind.tz == "UTC" else numbers(pc.local_timestamp(array), np.int64)
        local = np.where(validity(array), local, 0)
        offsets = ((local - ticks) // 10 ** _DIGITS[kind.unit]).tolist()
        zones = {offset: _zone(offset) for offset in set(offsets)}
        texts = [
            text + zones[offset] for text, offset in zip(_instants(local, kind.unit), offsets, strict=True)
        ]
    return strings_of(
        [text if is_valid else None for text, is_valid in zip(texts, validity(array).tolist(), strict=True)]
    )


def _other(value: Any) -> str:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return format(value, "f") if hasattr(value, "as_tuple") else str(value)


def _with_year_sign(text: str) -> str:
    """A year of more than four digits needs a sign."""
    return text if text[4] == "-" or text[0] == "-" else f"+{text}"


def _instants(ticks: Any, unit: str) -> list[str]:
    seconds, fractions = np.divmod(ticks, 10 ** _DIGITS[unit])
    nanoseconds = (fractions * 10 ** (9 - _DIGITS[unit])).tolist()
    return [
        _with_year_sign(text) + (f".{fraction:09}".removesuffix("000") if fraction else "")
        for text, fraction in zip(
            np.datetime_as_string(seconds.view("M8[s]")).tolist(), nanoseconds, strict=True
        )
    ]


def _zone(offset: int) -> str:
    minutes, seconds = divmod(abs(offset), 60)
    return f"{'-' if offset < 0 else '+'}{minutes // 60:02}:{minutes % 60:02}" + (
        f":{seconds:02}" if seconds else ""
    )


def _duration(ticks: int, digits: int) -> str:
    seconds, fraction = divmod(abs(ticks), 10**digits)
    decimals = f".{fraction:0{digits}}".rstrip("0") if fraction else ""
    return f"{'-' if ticks < 0 else ''}PT{seconds}{decimals}S"
