"""Parquet, JSONL, CSV and TSV on the command line."""

import datetime
import gzip
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import TEXTS, TINY, as_rows, invoke, official, records_of, refusal, save, succeed, word_rows

CSV = 'id,body,note\n007,"She said ""no"", twice.",=1+1\n2,"Two\nlines",café\n3,42,\n4,,x\n'
RECORDS = [
    {"id": "007", "body": 'She said "no", twice.', "note": "=1+1"},
    {"id": "2", "body": "Two\nlines", "note": "café"},
    {"id": "3", "body": "42", "note": ""},
    {"id": "4", "body": "", "note": "x"},
]
JSONL = "".join(json.dumps(record) + "\n" for record in RECORDS)


def with_delimiter(delimiter):
    return CSV.replace(",", delimiter).replace(f"{delimiter} twice", ", twice")


SAME = {
    "plain.csv": CSV,
    "bom.CSV": "\ufeff" + CSV,
    "utf16.csv": CSV.encode("utf-16"),
    "packed.csv.gz": gzip.compress(CSV.encode()),
    "crlf.csv": CSV.replace("\n", "\r\n").replace("Two\r", "Two"),
    "semicolons.csv": with_delimiter(";"),
    "hint.csv": "sep=;\n" + with_delimiter(";"),
    "spaced.csv": with_delimiter(", "),
    "tabs.tsv": with_delimiter("\t"),
    "title.csv": "Reviews of May,,\n\n" + CSV,
    "empty-rows.csv": CSV.replace("\n3,", "\n\n,,\n3,") + ",,\n\n",
    "unfinished.csv": CSV.rstrip(),
    "plain.jsonl": JSONL,
    "windows.jsonl": "\ufeff" + JSONL.replace("}\n", "}\r\n\r\n"),
}


@pytest.mark.parametrize("name", SAME)
def test_layout_changes_nothing(parser, name):
    documents = parser.parse_text(record["body"] for record in RECORDS)
    expected = [
        {
            **record,
            "words": as_rows(document),
            "detected_language": None if document.language_is_guess else "en",
        }
        for record, document in zip(RECORDS, documents, strict=True)
    ]
    assert records_of(succeed("parse", save(name, SAME[name]), "--column", "Body")) == expected


@pytest.mark.parametrize("name", ["plain.csv", "semicolons.csv", "title.csv", "plain.jsonl"])
def test_a_missing_column_is_refused_with_those_present(name):
    assert f"{name}: there is no column 'text'; the columns are 'id', 'body', 'note'" in refusal(
        "parse", save(name, SAME[name])
    )


def test_tsv_without_quoting_keeps_its_quotes():
    records = records_of(succeed("parse", save("a.tsv", 'id\ttext\n1\t"Stop, he said\n2\t"Go" now\n')))
    assert [record["text"] for record in records] == ['"Stop, he said', '"Go" now']


def test_json_values_come_back_as_they_were_spelled():
    line = '{"n": 12345678901234567890.10, "text": 1.50, "deep": {"a": [null]}'
    written = succeed(
        "parse", "--from", "jsonl", input=line + '}\n{"text": ["a dog", "barks"]}\n{"text": null}\n{}\n'
    )
    assert written.startswith(line)
    forms = [r["words"] and [word["form"] for word in r["words"]] for r in records_of(written)]
    assert forms == [["1.50"], ["a dog", "barks"], None, None]


BAD = {
    "a.jsonl": (
        '{"text": "Fine"}\n{"text": oops\n{"text": {"a": 1}}\n{"text": true}\n{"text": "Last"}\n',
        2,
        3,
    ),
    "a.csv": ('id,text\n1,Fine\n2,too,many\n3,"open\n4,Last\n', 3, 2),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_records_fail_or_keep_their_place(name):
    content, line, failures = BAD[name]
    assert f"{name}, line {line}: " in refusal("parse", save(name, content), "-o", "out.jsonl")
    assert not Path("out.jsonl").exists()
    result = invoke("parse", name, "--on-error", "skip")
    first, *bad, last = records_of(result.stdout)
    assert (first["error"], last["words"][0]["form"]) == (None, "Last")
    assert [(record["words"], bool(record["error"])) for record in bad] == [(None, True)] * failures
    assert f"\n{failures + 2} rows, 2 words, {failures} failures" in result.stderr


DAMAGED = {
    "cut.jsonl": b'{"id": "1", "text": "Fine"}\n{"id": "2", "text": "caf\xc3"}\n{"id": "3", "text": "Last"}',
    "nul.jsonl": b'{"id": "1", "text": "Fine"}\n{"id": "2", "text": "caf\0"}\n{"id": "3", "text": "Last"}',
    "latin1.csv": b"id,text\n1,Fine\n2,caf\xe9\n3,Last",
    "nul.tsv": b"id\ttext\n1\tFine\n2\tcaf\0\n3\tLast",
}


@pytest.mark.parametrize("name", DAMAGED)
def test_bytes_that_are_not_text_cost_only_their_row(name):
    assert "--encoding" in refusal("parse", save(name, DAMAGED[name]), "-o", "out.jsonl")
    first, bad, last = records_of(succeed("parse", name, "--on-error", "skip"))
    assert (first["words"][0]["form"], last["words"][0]["form"]) == ("Fine", "Last")
    assert (bad["id"], bad["text"], bad["words"]) == ("2", "caf\ufffd", None)
    assert "--encoding" in bad["error"]


def test_skipping_never_overwrites_the_only_copy_of_bad_bytes():
    name = save("a.jsonl", DAMAGED["cut.jsonl"])
    assert "line 2" in refusal("parse", name, "--on-error", "skip", "-o", name)
    assert Path(name).read_bytes() == DAMAGED["cut.jsonl"]


def test_a_header_that_is_not_text_is_not_skipped():
    message = refusal("parse", save("a.csv", CSV.encode("utf-16-le")), "--on-error", "skip")
    assert "line 1" in message and "--encoding" in message


def test_a_replacement_character_is_text_like_any_other():
    [record] = records_of(succeed("parse", save("a.csv", "text\ncaf\ufffd\n"), "--on-error", "skip"))
    assert record["words"] and record["error"] is None


def reviews(count):
    day = datetime.date(2020, 1, 2)
    return pa.table(
        {
            "id": range(count),
            "body": ([*TEXTS, None] * count)[:count],
            "day": [day] * count,
            "tags": [[1.5]] * count,
        }
    )


def test_parquet_streams_with_its_other_columns(parser):
    table = reviews(15_000)
    pq.write_table(table, "in.parquet", row_group_size=4000)
    result = invoke("parse", "in.parquet", "--column", "body", "-o", "out.parquet", "--threads", 1)
    parsed = pq.read_table("out.parquet")
    assert parsed.drop_columns(["words", "detected_language"]).equals(table)
    assert parsed["words"].to_pylist() == parser.parse_arrow(table["body"][:4]).to_pylist() * 3750
    assert result.stderr.startswith("15000 rows")


def test_explode_is_the_same_in_both_formats():
    pq.write_table(reviews(4).drop_columns("day"), "in.parquet")
    arguments = ("parse", "in.parquet", "--column", "body", "--explode", "--on-error", "skip")
    succeed(*arguments, "-o", "out.parquet")
    rows = pq.read_table("out.parquet").to_pylist()
    assert rows == records_of(succeed(*arguments))
    assert [(row["id"], row["word_id"], row["form"]) for row in (rows[2], rows[-1])] == [
        (0, 3, "n't"),
        (3, None, None),
    ]


def test_a_folder_is_read_in_order_with_its_partitions():
    for year in (2021, 2020):
        save(f"data/year={year}/_SUCCESS", "")
        pq.write_table(reviews(2), f"data/year={year}/part.parquet")
    records = records_of(succeed("parse", "data", "--column", "body"))
    assert [(r["year"], r["id"], r["day"]) for r in records] == [
        (y, i, "2020-01-02") for y in ("2020", "2021") for i in (0, 1)
    ]


def test_tables_without_rows_keep_their_columns():
    pq.write_table(reviews(1).slice(0, 0), "in.parquet")
    succeed("parse", "in.parquet", "--column", "body", "-o", "out.parquet")
    assert pq.read_table("out.parquet").column_names == [
        "id",
        "body",
        "day",
        "tags",
        "words",
        "detected_language",
    ]
    assert succeed("parse", save("a.csv", "text\n")) == succeed("parse", save("b.jsonl", "")) == ""


def test_an_output_can_be_parsed_again():
    result = invoke("parse", "--from", "jsonl", input=succeed("parse", save("a.csv", "text\nHello\n")))
    [record] = records_of(result.stdout)
    assert record["input_words"] == record["words"]
    assert "kept as 'input_words'" in result.stderr


def test_jsonl_becomes_parquet():
    succeed("parse", save("a.jsonl", JSONL), "--column", "body", "-o", "out.parquet")
    assert pq.read_table("out.parquet").to_pylist() == records_of(
        succeed("parse", "a.jsonl", "--column", "body")
    )


def test_a_table_becomes_valid_conllu():
    succeed("parse", save("a.csv", CSV), "--column", "body", "-o", "out.conllu")
    official("udvalidate", "--lang", "ud", "--level", "2", "out.conllu")
    assert "# newdoc id = row-3\n" in Path("out.conllu").read_text()


def test_a_treebank_becomes_a_row_per_sentence():
    records = records_of(succeed("parse", TINY, "--to", "jsonl"))
    assert records[1]["text"] == "She didn't go."
    heads = [word["head"] for record in records for word in record["words"]]
    assert heads == [int(row[6]) for row in word_rows(succeed("parse", TINY))]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("cut.parquet",), "cut.parquet: this is not a readable Parquet file"),
        (("latin1.csv",), "latin1.csv, line 2: this is not UTF-8"),
        (("a.csv", TINY), "cannot be parsed in one run"),
        (("a.csv", "-o", "out.csv"), "add --explode"),
        ((TINY, "--column", "text"), "--column is for tables"),
    ],
)
def test_what_cannot_work_is_refused(arguments, cause):
    save("cut.parquet", b"PAR1 and no more")
    save("latin1.csv", "text\ncafé\n".encode("latin1"))
    save("a.csv", "text\nHi\n")
    assert cause in refusal("parse", *arguments)
