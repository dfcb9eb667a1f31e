"""Tables of Delta Lake, Iceberg and Hudi. Their folders keep the files of deleted and rewritten rows."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from .. import buckets
from ..errors import InputError

_WAYS = {
    "Delta Lake": "deltalake.DeltaTable(path).to_pyarrow_table()",
    "Iceberg": "pyiceberg's table.scan().to_arrow()",
    "Hudi": "hudi's table.read_snapshot()",
}
_HUDI_PARTITION = ".hoodie_partition_metadata"


def refuse_lakehouse_tables(files: Sequence[tuple[str, bool]]) -> None:
    """`files` are absolute paths of Parquet inputs, each with whether it was found in a folder.

    One file that is named alone is read as what it is.
    """
    table_at = cache(_table_at)
    counts: Counter[tuple[str, str]] = Counter()
    for path, is_from_folder in files:
        if table := table_at(path.rpartition("/")[0]):
            counts[table] += 1 + is_from_folder
    for (folder, kind), count in counts.items():
        if count > 1:
            raise InputError(
                f"this is a table of {kind}, whose files also hold deleted and outdated rows. Read "
                "its live rows "
                f"with {_WAYS[kind]} and give them to deprs.tables.parse_table, or use deprs.spark.parse",
                folder,
            )


def _table_at(folder: str) -> tuple[str, str] | None:
    """The folder and kind of the table whose data files `folder` holds."""
    names = _names_in(folder)
    if "_delta_log" in names:
        return folder, "Delta Lake"
    if ".hoodie" in names or any(name.startswith(_HUDI_PARTITION) for name in names):
        return folder, "Hudi"
    if "metadata" in names and any(".metadata.json" in name for name in _names_in(f"{folder}/metadata")):
        return folder, "Iceberg"
    # Data lies in partitions, in Iceberg's `data`, or under short random prefixes.
    parent, _, name = folder.rpartition("/")
    is_inner = "=" in name or name == "data" or (name.isalnum() and len(name) <= 2) or name.isdigit()
    return _table_at(parent) if is_inner and parent.rstrip("/").count("/") else None


def _names_in(folder: str) -> list[str]:
    """Nothing for a folder that may not be listed."""
    with suppress(OSError):
        if not buckets.is_url(folder):
            return os.listdir(folder)
        filesystem, path = buckets.filesystem_of(folder)
        with buckets.bucket_faults(folder):
            return [name.rstrip("/").rpartition("/")[2] for name in filesystem.ls(path, detail=False)]
    return []
