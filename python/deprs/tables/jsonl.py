"""Reads and writes JSON Lines. An input's objects are copied as they were spelled."""

from __future__ import annotations

import base64
import json
import math
from collections.abc import Iterator
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..files import Target
from ..options import Call
from .assemble import exploded, find_column, making_room, matching, result_fields
from .rows import DamagedLine, Rows, limited_lines

# A number where text was expected is the text that spells it.
_decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None).decode
_Content = bytes | list[bytes | None] | None


def read_jsonl(stream: IO[str], column: str, batch_bytes: int) -> Iterator[Rows]:
    """A record without the column counts as null, unless no record of the file has it."""
    contents: list[_Content] = []
    objects: list[str] = []
    numbers: list[int] = []
    faults: dict[int, str] = {}
    names: dict[str, None] = {}
    size, kind, is_found = 0, None, False

    def batch() -> Rows:
        texts = pa.array(contents, pa.list_(pa.large_binary()) if kind is list else pa.large_binary())
        return Rows(texts, objects, numbers, faults)

    for number, whole_line in limited_lines(stream):
        if not (line := whole_line.strip()):
            continue
        content, fault, record = None, None, None
        try:
            record = _record(line)
            if matching(column, record):
                is_found = True
                content = _content(record[find_column(column, record)])
            elif not is_found and len(names) < 100:
                names |= dict.fromkeys(record)
        except InputError as error:
            fault = error.cause
        if isinstance(whole_line, DamagedLine):
            content, fault = None, DamagedLine.CAUSE
        if size >= batch_bytes or (content is not None and kind not in (None, type(content))):
            yield batch()
            contents, objects, numbers, faults, size, kind = [], [], [], {}, 0, None
        if fault:
            faults[len(contents)] = fault
        kind = kind if content is None else type(content)
        contents.append(content)
        # A line that is no object is kept as the text of one.
        objects.append(json.dumps({column: line}, ensure_ascii=False) if record is None else line)
        numbers.append(number)
        size += len(line) + 16
    if names and not is_found:
        find_column(column, names)
    if contents:
        yield batch()


def _record(line: str) -> dict[str, Any]:
    try:
        # The first line of a whole file's array would otherwise be called no JSON.
        record = None if line.startswith("[") else _decode(line)
    except json.JSONDecodeError as error:
        raise InputError(f"the line is not JSON: {error.msg} at column {error.colno}") from error
    except RecursionError as error:
        raise InputError("the line's JSON is nested too deeply") from error
    if not isinstance(record, dict):
        raise InputError("expected one JSON object per line")
    return record


def _content(value: Any) -> _Content:
    # Lone surrogates are let through so that the core refuses their row alone.
    if value is None or isinstance(value, str):
        return None if value is None else value.encode("utf-8", "surrogatepass")
    if isinstance(value, list) and all(token is None or isinstance(token, str) for token in value):
        return [None if token is None else token.encode("utf-8", "surrogatepass") for token in value]
    raise InputError(f"expected a text or a list of tokens, found {json.dumps(value)[:40]}")


def _plain(value: Any) -> Any:
    """An Arrow value as JSON can hold it."""
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(inner) for inner in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if value is None or isinstance(value, str | int):
        return value
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def _dumps(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


class JsonlWriter:
    def __init__(self, target: Target, call: Call, explode: bool) -> None:
        self._target, self._call, self._explode = target, call, explode
        self._added = [field.name for field in result_fields(call, explode)]

    def _opening(self, record: str) -> bytes:
        """A JSON object up to where more members can follow."""
        if any(f'"{name}"' in record for name in self._added):
            members = json.loads(record)
            names = making_room(members, self._added, self._call)
            if names != list(members):
                record = _dumps(dict(zip(names, members.values(), strict=True)))
        record = record[:-1].rstrip()
        return (record if record == "{" else f"{record},").encode("utf-8", "backslashreplace")

    def write(self, rows: Rows, parsed: pa.Table) -> None:
        """`parsed` holds each word as JSON members."""
        records = (
            rows.carried
            if isinstance(rows.carried, list)
            else [_dumps(_plain(row)) for row in rows.carried.to_pylist()]
        )
        openings = pa.array(map(self._opening, records), pa.large_binary())
        endings = [
            f',"error":{_dumps(error)}}}\n' if self._call.skip_errors else "}\n"
            for error in parsed["error"].to_pylist()
        ]
        closings = pa.array(endings, pa.large_binary())
        words = parsed["words"].cast(pa.large_list(pa.large_binary()))
        if self._explode:
            origins, members = exploded(words)
            nulls = ",".join(f'"{name}":null' for name in self._added if name != "error")
            openings, members, closings = (
                openings.take(origins),
                members.fill_null(_bytes(nulls)),
                closings.take(origins),
            )
        else:
            members = _concatenated(_bytes('"words":[{'), pc.binary_join(words, _bytes("},{")), _bytes("}]"))
            members = pc.if_else(pc.equal(pc.list_value_length(words), 0), _bytes('"words":[]'), members)
            members = members.fill_null(_bytes('"words":null'))
        for lines in _concatenated(openings, members, closings).chunks:
            whole = pa.LargeListArray.from_arrays([0, len(lines)], lines)
            self._target.write(pc.binary_join(whole, _bytes(""))[0].as_py())


def _bytes(text: str) -> pa.Scalar:
    return pa.scalar(text.encode(), pa.large_binary())


def _concatenated(*pieces: Any) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(*pieces, _bytes(""))
