"""`deprs find`, `triples` and `enhance`, and their forms for tables."""

import json
import re
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import TINY, invoke, official, refusal, save, succeed, word_rows

import deprs

OBJECT = "pattern { e: V -[obj]-> O }"
ROWS = [
    {"id": 7, "text": "It rained. The 🐈 cat chased a moth."},
    {"id": 8, "text": None},
    {"id": 9, "text": "Dogs don't chase <b> cats."},
    {"id": 10, "text": "Hello!"},
]


def rows_of(*arguments, **options):
    return list(map(json.loads, succeed(*arguments, **options).splitlines()))


@pytest.fixture
def table():
    return save("a.jsonl", "".join(json.dumps(row) + "\n" for row in ROWS))


def test_rows_of_a_treebank_are_the_patterns_matches():
    expected = [
        (sentence.text, match["V"].id, match["O"].form, match["O"].form)
        for sentence in deprs.read(TINY)
        for match in deprs.Pattern(OBJECT).matches(sentence)
    ]
    rows = rows_of("find", OBJECT, TINY, "--to", "jsonl")
    assert len(rows) > 2
    assert [
        (r["text"], r["V_id"], r["O_form"], r["text"][r["O_start"] : r["O_end"]]) for r in rows
    ] == expected
    assert {row["e_label"] for row in rows} == {"obj"}


def test_rows_carry_a_tables_columns_on_every_route(table, parser):
    rows = rows_of("find", OBJECT, table, "--to", "jsonl")
    assert [(row["id"], row["sentence"]) for row in rows] == [(7, 1), (9, 0)]
    assert ROWS[0]["text"][rows[0]["start"] : rows[0]["end"]] == "chased a moth"
    assert (rows[0]["sentence_text"], "text" in rows[0]) == ("The 🐈 cat chased a moth.", False)
    succeed("find", OBJECT, table, "-o", "found.parquet")
    assert pq.read_table("found.parquet").to_pylist() == rows
    assert deprs.tables.find(parser, pa.Table.from_pylist(ROWS), OBJECT).to_pylist() == rows


def test_rows_of_triples_are_the_sentences_triples(table, parser):
    rows = rows_of("triples", table)
    assert [
        (r["id"], r["subject"], r["predicate"], r["object"], r["negated"], r["subject_end"]) for r in rows
    ] == [
        (row["id"], t.subject.text, t.predicate.text, t.object and t.object.text, t.negated, t.subject.end)
        for row in ROWS
        for t in parser.parse_text([row["text"]])[0].triples
    ]
    assert (rows[-1]["predicate_lemma"], rows[-1]["negated"]) == ("chase", True)
    assert deprs.triples_in_files(table, "a.parquet", parser=parser).written == len(rows)
    assert pq.read_table("a.parquet").to_pylist() == rows
    assert deprs.tables.triples(parser, pa.Table.from_pylist(ROWS)).to_pylist() == rows
    assert succeed("triples", table, "--to", "text", "--keep", "id").splitlines()[0] == "7 | It | rained |"


def test_the_concordance_lines_up_its_matches(table):
    lines = succeed("find", OBJECT, table, "--keep", "id").splitlines()
    assert [line.split()[0] for line in lines] == ["7", "9"]
    assert lines[0].endswith("The 🐈 cat [chased] a [moth].")
    assert lines[0].index("[") + 1 == lines[1].index("[")
    assert len(succeed("find", OBJECT, TINY, "--limit", 2).splitlines()) == 2


def test_the_concordance_cuts_context_and_tames_control_characters():
    words = [*["left"] * 99, "\x1b[2J", *["right"] * 99]
    deprs.write([deprs.Sentence(words, heads=range(199))], "a.conllu")
    [line] = succeed("find", "pattern { X [form=/.*J/] }", "a.conllu").splitlines()
    assert (line[0], line[-1], len(line)) == ("…", "…", 100)
    assert "left [\\x1b[2J] right" in line


def test_the_concordance_cuts_what_lies_between_distant_words():
    deprs.write([deprs.Sentence(["If", *["long"] * 50, "then", "so"], heads=range(53))], "a.conllu")
    [line] = succeed("find", "pattern { X [form=If]; Y [form=then] }", "a.conllu").splitlines()
    assert re.fullmatch(r" +\[If\] long .*….* long \[then\] ?…", line)
    assert len(line) <= 100


def test_counts(table):
    keys = ["--count", "V.lemma", "--count", "V.Gender"]
    assert succeed("find", OBJECT, table, *keys).split() == [
        "count",
        "V.lemma",
        "V.Gender",
        "2",
        "chase",
        "_",
    ]
    assert rows_of("find", OBJECT, table, *keys, "--to", "jsonl") == [
        {"V.lemma": "chase", "V.Gender": None, "count": 2}
    ]
    assert deprs.count_matches(OBJECT, table, "e.label") == {("obj",): 2}
    assert "no node is called `X`" in refusal("find", OBJECT, table, "--count", "X.lemma")
    assert "a key is like V.lemma" in refusal("find", OBJECT, TINY, "--count", "lemma")
    assert len(rows_of("find", OBJECT, table, "--count", "O.lemma", "--limit", 1, "--to", "jsonl")) == 1


def test_triples_are_not_written_as_a_treebank(table):
    assert "rows of a table" in refusal("triples", table, "-o", "a.conllu")


def test_sentences_and_pages(table):
    succeed("find", OBJECT, TINY, "-o", "found.conllu")
    assert list(deprs.read("found.conllu")) == list(filter(deprs.Pattern(OBJECT).matches, deprs.read(TINY)))
    succeed("find", OBJECT, table, "-o", "found.html")
    page = Path("found.html").read_text("utf-8")
    assert page.count("<svg") == 2
    assert "<mark>chased</mark> a <mark>moth</mark>" in page
    assert "<b>" not in page


def test_a_bad_request_leaves_the_output_alone():
    result = invoke("find", "pattern { X [", TINY, "-o", save("found.jsonl", "old"))
    assert (result.exit_code, Path("found.jsonl").read_text()) == (1, "old")
    assert "line 1, column 14" in result.stderr


def test_a_search_that_is_cut_off_gives_no_count_and_names_its_sentence():
    sentences = [
        deprs.Sentence(["b"] * 3, heads=range(3)),
        deprs.Sentence(["a"] * 30, heads=range(30), comments=["# sent_id = long"]),
    ]
    deprs.write(sentences, "a.conllu")
    arguments = ("find", "pattern { A [form=a|b]; B []; C [] }", "a.conllu", "--count", "A.form")
    assert 'sentence 2: the search of the sentence long "a a a' in refusal(*arguments)
    skipping = invoke(*arguments, "--on-error", "skip")
    assert skipping.stdout.split() == ["count", "A.form", "18", "b"]
    assert skipping.stderr.endswith("1 failures\n")


def test_sentences_without_heads_are_parsed_first():
    assert "nsubj" in succeed(
        "find", "pattern { e: V -> S }", "--count", "e.label", input="1\tWe\n2\tran\n\n"
    )


def test_enhance_changes_only_deps():
    enhanced = succeed("enhance", TINY)
    expected = list(deprs.read(TINY))
    for sentence in expected:
        sentence.enhance()
    assert list(deprs.read(save("enhanced.conllu", enhanced))) == expected
    assert [row[:8] for row in word_rows(enhanced)] == [row[:8] for row in word_rows(TINY.read_text("utf-8"))]
    official("udvalidate", "--lang", "ud", "--level", "2", "enhanced.conllu")


@pytest.mark.parametrize("command", [["show"], ["find", "pattern { V -> S }"]])
@pytest.mark.parametrize(("name", "record"), [("a.txt", "We ran.\n\n"), ("a.conllu", "1\tWe\n\n")])
def test_a_limit_stops_the_reading(command, name, record):
    save(name, record.encode() * 400_000 + b"\xff")
    assert "We" in succeed(*command, name, "--limit", 1, *["--reparse"] * (command != ["show"]))
