"""No row is lost and no value changed, between any two table formats."""

import bz2
import csv
import datetime
import decimal
import io
import json
import random
import uuid
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import invoke, official, records_of, refusal, save, succeed

import deprs

QUOTES = ['"I loved it, he said.', "It broke.", 'A screen of 15"', '"Great"', '"Good" is too kind.']


def texts_of(*arguments):
    return [record["text"] for record in records_of(succeed("parse", *arguments))]


def as_parquet(*arguments, input=None):
    succeed("parse", *arguments, "-o", "out.parquet", input=input)
    return pq.read_table("out.parquet")


@pytest.mark.parametrize("texts", [QUOTES, QUOTES[:3], QUOTES[1:4], ["Fine."] * 9000 + QUOTES], ids=range(4))
def test_unquoted_tsv_keeps_every_row_and_quote(texts):
    assert texts_of(save("a.tsv", "id\ttext\n" + "".join(f"7\t{text}\n" for text in texts))) == texts


@pytest.mark.parametrize("seed", range(8))
def test_what_a_csv_writer_wrote_comes_back(seed):
    rng, content = random.Random(seed), io.StringIO()
    pieces = ["word ", '"', "\n", "\r\n", "\t", ",", "é"]
    texts = ["a" + "".join(rng.choices(pieces, k=rng.randrange(9))) for _ in range(2500 if seed < 2 else 30)]
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(content, delimiter=",\t"[seed % 2], quoting=quoting).writerows(
        [("id", "text"), *enumerate(texts)]
    )
    assert texts_of(save(f"a.{'ct'[seed % 2]}sv", content.getvalue())) == texts


def test_a_quoted_tab_before_a_blank_last_cell_is_text():
    assert texts_of(save("a.tsv", 'id\ttext\tnote\n1\tFine\tok\n2\t"a\tb"\t\n')) == ["Fine", "a\tb"]


def test_quoting_can_be_named():
    save("a.tsv", 'id\ttext\n1\tFine\n2\t"Great"\n')
    assert texts_of("a.tsv", "--quoting", "csv") == ["Fine", "Great"]
    assert texts_of(save("a.csv", 'id,text\n1,"Open\n'), "--quoting", "none") == ['"Open']


def test_quotes_that_read_well_both_ways_are_refused():
    assert "give --quoting none or --quoting csv" in refusal(
        "parse", save("a.tsv", 'text\n"I loved it\nAll 15"\n')
    )
    assert [len(texts_of("a.tsv", "--quoting", quoting)) for quoting in ("csv", "none")] == [1, 2]


def test_columns_that_spark_would_confuse_get_a_warning():
    result = invoke("parse", save("a.csv", "Sentence,text\n1,Go"), "--explode", "-o", "a.parquet")
    assert "'Sentence' and 'sentence' differ only in letter case" in result.stderr
    assert pq.read_metadata("a.parquet").row_group(0).column(0).statistics.max == "1"


def test_a_blank_line_of_one_column_is_a_row():
    assert texts_of(save("a.csv", "text\nOne.\n\nTwo.\n\n")) == ["One.", "", "Two."]


def test_without_a_header_columns_have_numbers():
    table = as_parquet(save("a.csv", "7,Go.\n8,Stay.\n"), "--no-header", "--column", 2, "--keep", "column_1")
    assert (table.column_names, table["column_1"].to_pylist()) == (
        ["column_1", "words", "detected_language"],
        ["7", "8"],
    )


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet"])
def test_a_nested_field_is_parsed_and_only_some_columns_kept(parser, name):
    record = {"id": 1, "post": {"title": "No", "body": "She left"}, "note": "x"}
    save("a.jsonl", json.dumps(record))
    pq.write_table(pa.Table.from_pylist([record]), "a.parquet")
    arguments = (name, "--column", "post.body", "--keep", "ID", "--enhanced")
    [row] = records_of(succeed("parse", *arguments))
    assert (list(row), [word["deps"] for word in row["words"]]) == (
        ["id", "words", "detected_language"],
        ["2:nsubj", "0:root"],
    )
    in_memory = deprs.tables.parse_table(
        parser, pq.read_table("a.parquet"), "post.body", keep=["id"], enhanced=True
    )
    assert as_parquet(*arguments).to_pylist() == in_memory.to_pylist() == [row]
    assert "no column 'di'" in refusal("parse", name, "--column", "note", "--keep", "di")
    assert "only once" in refusal("parse", name, "--column", "note", "--column", "id")


@pytest.mark.parametrize(
    ("values", "stored"),
    [
        (["1", '"2b"'], ["1", '"2b"']),
        (["1.5", "true"], ["1.5", "true"]),
        (["{}", "null"], ["{}", None]),
        (["18446744073709551615", "0"], [2**64 - 1, 0]),
        (["18446744073709551615", "-1"], ["18446744073709551615", "-1"]),
        (["1", "0.10000000000000001", "Infinity"], [1.0, 0.1, float("inf")]),
        (["9007199254740993", "0.5"], ["9007199254740993", "0.5"]),
        (["1e400"], ["1e400"]),
        (['{"a":[1]}', '{"b":"x"}'], [{"a": [1], "b": None}, {"a": None, "b": "x"}]),
        (["null"] * 60_000 + ["3"], [None] * 60_000 + [3]),
    ],
    ids=range(10),
)
def test_json_values_reach_parquet_unchanged(values, stored):
    lines = "".join(f'{{"v":{value},"text":""}}\n' for value in values)
    assert as_parquet("--from", "jsonl", input=lines)["v"].to_pylist() == stored


@pytest.mark.parametrize(
    "line", ['{"text":true}', '{"text":{"a":1}}', "{broken", "a" * (33 << 20)], ids=range(4)
)
@pytest.mark.parametrize("good", ['"Go"', '["Go"]'])
def test_a_bad_row_fails_alone_in_parquet(line, good):
    save("a.jsonl", f'{{"text":{good}}}\n{line}\n{{"text":{good}}}\n')
    rows = as_parquet("a.jsonl", "--on-error", "skip").to_pylist()
    assert [(bool(row["words"]), bool(row["error"])) for row in rows] == [(1, 0), (0, 1), (1, 0)]


def test_a_renamed_key_leaves_the_other_values_as_spelled():
    written = succeed("parse", "--from", "jsonl", input='{"a":1.10,"b":1e400,"words":3,"text":""}')
    assert written == '{"a":1.10,"b":1e400,"input_words":3,"text":"","words":[],"detected_language":null}\n'


SPELLINGS = [
    (pa.array([1_000_000_001], pa.timestamp("ns")), "1970-01-01T00:00:01.000000001"),
    (pa.array([1500], pa.timestamp("ms", "+01:00")), "1970-01-01T01:00:01.500000+01:00"),
    (pa.array([3_000_000], pa.date32()), "+10183-09-21"),
    (pa.array([datetime.time(1, 2, 3)]), "01:02:03"),
    (pa.array([-1500], pa.duration("ms")), "-PT1.5S"),
    (pa.array([decimal.Decimal("1E-7")]), "0.0000001"),
    (pa.array([uuid.UUID(int=1).bytes], pa.uuid()), str(uuid.UUID(int=1))),
    (pa.array([[("k", 1)]], pa.map_(pa.string(), pa.int8())), [["k", 1]]),
    (
        pa.array([{"a": [b"x", None], "b": True, "c": float("nan")}]),
        {"a": ["eA==", None], "b": True, "c": None},
    ),
    (pa.array([["a"]], pa.list_(pa.string_view())), ["a"]),
    (pa.array([2**64 - 1], pa.uint64()), 2**64 - 1),
]


@pytest.mark.parametrize(("value", "spelled"), SPELLINGS, ids=[str(value.type) for value, _ in SPELLINGS])
def test_parquet_values_have_standard_spellings_and_survive_exploding(value, spelled):
    column = pa.concat_arrays([pa.nulls(1, value.type), value])
    pq.write_table(pa.table({"v": column, "text": ["Go", "Go on"]}), "a.parquet")
    assert [record["v"] for record in records_of(succeed("parse", "a.parquet"))] == [None, spelled]
    pq.write_table(
        as_parquet("a.parquet", "--explode", "--keep", "v", "--keep", "text").select(["v", "text"]),
        "b.parquet",
    )
    assert [record["v"] for record in records_of(succeed("parse", "b.parquet"))] == [None, spelled, spelled]


def test_int96_survives_as_an_instant():
    end = datetime.datetime(9999, 12, 31, tzinfo=datetime.timezone.utc)
    table = pa.table({"text": ["Go"], "nested": [{"end": end}]})
    pq.write_table(table, "a.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    assert as_parquet("a.parquet")["nested"].to_pylist() == [{"end": end}]


def test_a_named_range_index_is_a_column(parser):
    frame = pd.DataFrame({"text": ["Go"] * 700}, pd.RangeIndex(5, 1405, 2, name="id"))
    frame.to_parquet("a.parquet")
    assert as_parquet("a.parquet")["id"].to_pylist() == list(frame.index)
    assert pd.read_parquet("out.parquet").index.equals(frame.index)
    assert deprs.tables.parse_table(parser, frame, explode=True)["id"].to_pylist() == list(frame.index)


def test_two_columns_of_one_name_are_both_kept():
    pq.write_table(
        pa.Table.from_arrays([pa.array(c) for c in ([1], [2], [""])], ["id", "id", "text"]), "a.parquet"
    )
    assert (
        succeed("parse", "a.parquet") == '{"id":1,"id_2":2,"text":"","words":[],"detected_language":null}\n'
    )


def test_a_long_text_is_not_copied_for_each_word(parser):
    table = pa.table({"text": ["Go.", "The cat sat. " * 4000, "Stay."]})
    words = deprs.tables.parse_table(parser, table, explode=True, keep="text")
    assert words["text"].get_total_buffer_size() < 20 << 20 < words["text"].nbytes
    assert [words["text"][row] for row in (1, 2, -3, -2)] == [table["text"][row] for row in (0, 1, 1, 2)]
    pq.write_table(table, "a.parquet")
    succeed("parse", "a.parquet", "--explode", "--keep", "text", "-o", "out.parquet")
    assert pq.read_schema("out.parquet").field("text").type == pa.string()
    assert pq.read_metadata("out.parquet").row_group(0).column(0).total_uncompressed_size < 100_000
    text = "Dogs bark. " * 60
    assert texts_of(save("a.csv", f"text\n{text}\n"), "--explode", "--keep", "text") == [text] * 180


def test_files_get_one_schema_or_both_are_named():
    for name, value in {"a": pa.array(["x"]).dictionary_encode(), "b": ["y"], "c": [1]}.items():
        pq.write_table(pa.table({"text": ["Go"], "v": value}), f"{name}.parquet")
    table = as_parquet("a.parquet", "b.parquet", save("d.csv", "text,w\nGo,z\n"))
    assert table.select(["v", "w"]).to_pydict() == {"v": ["x", "y", None], "w": [None, None, "z"]}
    assert "in b.parquet but int64 in c.parquet" in refusal(
        "parse", "b.parquet", "c.parquet", "-o", "o.parquet"
    )


def test_folders_give_partitions_and_name_what_is_left_out(tmp_path):
    save("top=1/data/a%3Ab=x%20y/p.jsonl.bz2", bz2.compress(b'{"text":""}'))
    save("top=1/data/notes.json", "{}")
    save("elsewhere/q.csv", "text\nHi")
    (tmp_path / "top=1/data/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/back").symlink_to(tmp_path / "top=1/data")
    result = invoke("parse", "top=1/data", "--file-column", "file")
    first, second = records_of(result.stdout)
    assert first == {
        "text": "",
        "a:b": "x y",
        "file": "a%3Ab=x%20y/p.jsonl.bz2",
        "words": [],
        "detected_language": None,
    }
    assert second["file"] == "linked/q.csv"
    assert "1 file was left out" in result.stderr and "notes.json" in result.stderr


@pytest.mark.parametrize(
    ("name", "content"), [("a.jsonl", '{"text":["She","left"]}'), ("a.tab", "She\tPRP\nleft\tVBD\n")]
)
def test_tokens_become_valid_conllu(name, content):
    succeed("parse", save(name, content), "-o", "out.conllu")
    official("udvalidate", "--lang", "ud", "--level", "2", "out.conllu")


def test_a_list_of_paragraphs_is_refused(parser):
    with pytest.raises(deprs.InputError, match="read as the tokens"):
        parser.parse_arrow([["It was late, and we all went home.", "Then it rained."]])


def test_encoded_and_extension_strings_are_texts(parser):
    texts = pa.array(["Go", "Go", "Stay"])
    for column in (pa.compute.run_end_encode(texts), pa.ExtensionArray.from_storage(pa.json_(), texts)):
        assert parser.parse_arrow(column) == parser.parse_arrow(texts)


@pytest.mark.parametrize(("ending", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_quotes_that_spark_has_escaped_are_read(ending, delimiter):
    content = f'id{delimiter}text\n1{delimiter}"He said \\"stop\\", and left."\n2{delimiter}C:\\temp\n'
    assert texts_of(save(f"a.{ending}", content)) == ['He said "stop", and left.', "C:\\temp"]


def test_a_lone_carriage_return_among_line_feeds_is_a_space():
    assert texts_of(save("a.txt", "One\rline\nTwo\n\n"), "--from", "lines", "--to", "jsonl") == [
        "One line",
        "Two",
        "",
    ]
    assert texts_of(save("a.txt", "One\rTwo\r"), "--from", "tokens", "--to", "jsonl") == ["One", "Two"]


@pytest.mark.parametrize(
    ("value", "spelled"),
    [
        ("INTERVAL '14 months 3 days 4.5 seconds'", "P14M3DT4.5S"),
        ("'00000000-0000-0000-0000-000000000001'::UUID", "00000000-0000-0000-0000-000000000001"),
        ("'01:02:03+00'::TIMETZ", "01:02:03+00:00"),
        ("{'a': [INTERVAL 1 DAY]}", {"a": ["P1D"]}),
        ("'POINT (1 2)'::GEOMETRY", None),
        ("{'a': 1}::VARIANT", None),
    ],
)
@pytest.mark.parametrize("options", [[], ["--explode"]], ids=str)
def test_parquet_types_that_arrow_lacks_are_kept_or_refused(value, spelled, options):
    duckdb.sql(f"COPY (SELECT {value} AS v, 'Go' AS text) TO 'a.parquet'")
    succeed("parse", "a.parquet", *options, "-o", "b.parquet")
    before, after = (
        duckdb.sql(f"SELECT typeof(v), v::VARCHAR FROM '{name}.parquet'").fetchall() for name in "ab"
    )
    assert after == before
    if spelled is None:
        message = refusal("parse", "a.parquet", *options)
        assert "'v'" in message and "--keep" in message
    else:
        assert [record["v"] for record in records_of(succeed("parse", "a.parquet", *options))] == [spelled]


def test_a_wrong_row_count_in_a_footer_is_no_crash():
    pq.write_table(pa.table({"text": ["Go"] * 5}), "a.parquet")
    # In Thrift, the byte 0x16 announces the next field as a number, and 0x0a is 5.
    before, footer = (content := Path("a.parquet").read_bytes()).split(b"\x16\x0a\x19\x1c", 1)
    for count in (b"\x00", b"\x04", b"\x7e"):
        save("b.parquet", before + b"\x16" + count + b"\x19\x1c" + footer)
        assert (
            pq.read_metadata("b.parquet").num_rows != 5 and len(content) == Path("b.parquet").stat().st_size
        )
        assert texts_of("b.parquet") == ["Go"] * 5


def test_flat_rows_keep_the_types_of_pandas(parser):
    frame = pd.DataFrame(
        {"id": pd.array([1234567890123456789, None], "Int64"), "text": ["We ran.", "We sat."]}
    )
    frame.to_parquet("a.parquet")
    succeed("triples", "a.parquet", "-o", "b.parquet")
    for rows in (pd.read_parquet("b.parquet"), deprs.tables.triples(parser, frame).to_pandas()):
        assert rows["id"].equals(frame["id"])
