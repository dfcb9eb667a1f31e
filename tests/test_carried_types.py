"""Parquet to Parquet: a reader finds each carried column as it found it in the input."""

import datetime as dt
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import refusal

import deprs

UNITS = ["s", "ms", "us", "ns"]
INSTANTS = st.datetimes(dt.datetime(1700, 1, 1), dt.datetime(2200, 1, 1))
LEVELS = ["low", "mid", "unused", "high"]
#: Each type with its values.
LEAVES = [
    (pa.null(), st.none()),
    (pa.bool_(), st.booleans()),
    *(
        (getattr(pa, f"int{bits}")(), st.integers(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1))
        for bits in (8, 16, 32, 64)
    ),
    *((getattr(pa, f"uint{bits}")(), st.integers(0, 2**bits - 1)) for bits in (8, 16, 32, 64)),
    *((getattr(pa, f"float{bits}")(), st.floats(allow_nan=False, width=bits)) for bits in (16, 32, 64)),
    *(
        (getattr(pa, f"decimal{bits}")(9, 2), st.integers(-99999, 99999).map(lambda n: Decimal(n) / 100))
        for bits in (32, 64, 128, 256)
    ),
    *((kind, st.text(max_size=20)) for kind in (pa.string(), pa.large_string(), pa.string_view())),
    *((kind, st.binary(max_size=20)) for kind in (pa.binary(), pa.large_binary(), pa.binary_view())),
    (pa.binary(3), st.binary(min_size=3, max_size=3)),
    *((kind, st.dates()) for kind in (pa.date32(), pa.date64())),
    *((pa.time32(unit) if unit in UNITS[:2] else pa.time64(unit), st.times()) for unit in UNITS),
    *(
        (pa.timestamp(unit, zone), INSTANTS)
        for unit in UNITS
        for zone in (None, "UTC", "Europe/Berlin", "+05:30")
    ),
    *(
        (pa.duration(unit), st.integers(-(10**6), 10**6).map(lambda n: dt.timedelta(seconds=n)))
        for unit in UNITS
    ),
    (pa.dictionary(pa.int8(), pa.string()), st.sampled_from(LEVELS)),
]


def nested(inner):
    def wrap(pair):
        kind, values = pair[0], st.none() | pair[1]
        return st.sampled_from(
            [
                (pa.list_(kind), st.lists(values, max_size=3)),
                (pa.large_list(kind), st.lists(values, max_size=3)),
                (
                    pa.struct([("a", kind), ("b", pa.int8())]),
                    st.fixed_dictionaries({"a": values, "b": st.just(1)}),
                ),
                (pa.map_(pa.string(), kind), st.lists(st.tuples(st.just("k"), values), max_size=1)),
            ]
        )

    return inner.flatmap(wrap)


def column(pair):
    return st.lists(st.none() | pair[1], min_size=3, max_size=3).map(lambda values: pa.array(values, pair[0]))


def through(parser, columns, **options):
    table = pa.table(
        {"text": ["Go."] * len(columns[0]), **{f"c{index}": own for index, own in enumerate(columns)}}
    )
    pq.write_table(table, "a.parquet", **options)
    deprs.parse_files(parser, "a.parquet", "b.parquet")
    return pq.read_table("a.parquet"), pq.read_table("b.parquet", columns=table.column_names)


def assert_same(before, after):
    assert after.schema.types == before.schema.types
    assert after.to_pylist() == before.to_pylist()


@settings(max_examples=3, deadline=None, suppress_health_check=list(HealthCheck))
@given(columns=st.tuples(*map(column, LEAVES)), in_utc=st.booleans())
def test_every_type_is_kept_beside_every_other(parser, columns, in_utc):
    assert_same(*through(parser, columns, write_time_adjusted_to_utc=in_utc))


@settings(max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    columns=st.lists(
        st.recursive(st.sampled_from(LEAVES), nested, max_leaves=3).flatmap(column), min_size=1, max_size=4
    ),
    in_utc=st.booleans(),
)
def test_any_columns_keep_their_types_and_values(parser, columns, in_utc):
    assert_same(*through(parser, columns, write_time_adjusted_to_utc=in_utc))


@pytest.mark.parametrize("ordered", [True, False])
def test_categories_keep_their_order_and_their_unused_ones(parser, ordered):
    indices = pa.array([3, None, 0, 1] * 5000, pa.int8())
    categories = pa.DictionaryArray.from_arrays(indices, LEVELS, ordered=ordered)
    lists = pa.ListArray.from_arrays(range(len(indices) + 1), categories)
    before, after = through(parser, [categories, lists], row_group_size=7000)
    assert_same(before, after)
    assert {tuple(chunk.dictionary.to_pylist()) for chunk in after["c0"].chunks} == {tuple(LEVELS)}
    assert after["c1"].chunk(0).values.dictionary.to_pylist() == LEVELS
    deprs.parse_files(parser, "a.parquet", "c.parquet", explode=True)
    assert pq.read_table("c.parquet")["c0"].chunk(0).dictionary.to_pylist() == LEVELS


def test_a_page_with_a_wrong_checksum_is_refused():
    pq.write_table(
        pa.table({"text": ["Dogs bark."]}), "a.parquet", compression="none", write_page_checksum=True
    )
    Path("a.parquet").write_bytes(Path("a.parquet").read_bytes().replace(b"Dogs", b"Hogs", 1))
    assert "checksum" in refusal("parse", "a.parquet")


def test_the_offset_zero_means_no_dictionary_page(parser):
    pq.write_table(
        pa.table({"text": ["Dogs bark."]}), "a.parquet", use_dictionary=False, write_statistics=False
    )
    stored = Path("a.parquet").read_bytes()
    size = int.from_bytes(stored[-8:-4], "little")
    # In Thrift, field 9 says that the data page is at 4, and field 13 follows. Field 11 goes between them.
    footer = stored[-8 - size : -8].replace(b"\x26\x08\x49", b"\x26\x08\x26\x00\x29")
    Path("a.parquet").write_bytes(stored[: -8 - size] + footer + len(footer).to_bytes(4, "little") + b"PAR1")
    assert pq.read_metadata("a.parquet").row_group(0).column(0).dictionary_page_offset == 0
    assert deprs.parse_files(parser, "a.parquet", "b.jsonl").words == 3
