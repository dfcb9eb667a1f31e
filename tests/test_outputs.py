"""Every view in every format, stored parses, and the outputs that are refused."""

import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import COMMAND, TINY, invoke, model_of, records_of, refusal, save, succeed

import deprs

OBJECT = "pattern { V -[obj]-> O }"
TEXTS = [
    "The old cat didn't chase a moth.  It slept (well).",
    None,
    "Ann's <b>dog</b> likes\n“green” tea.",
    "",
]
COMMANDS = [["parse", "--explode"], ["find", OBJECT], ["triples"], ["find", OBJECT, "--count", "O.lemma"]]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes, limits and terminals")


@pytest.fixture
def table():
    return save(
        "a.jsonl", "".join(json.dumps({"id": id, "text": text}) + "\n" for id, text in enumerate(TEXTS))
    )


def cell_of(value):
    text = "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    return f"'{text}" if text.startswith("-") else text


@pytest.mark.parametrize("command", COMMANDS, ids=" ".join)
def test_flat_rows_are_the_same_in_every_format(table, command):
    rows = records_of(succeed(*command, table, "--to", "jsonl"))
    assert rows and "text" not in rows[0]
    for ending in ("json", "parquet", "csv", "tsv"):
        succeed(*command, table, "-o", f"out.{ending}")
    assert json.loads(Path("out.json").read_bytes()) == pq.read_table("out.parquet").to_pylist() == rows
    for name, delimiter in (("out.csv", ","), ("out.tsv", "\t")):
        cells = csv.DictReader(io.StringIO(Path(name).read_text("utf-8-sig")), delimiter=delimiter)
        assert list(cells) == [{name: cell_of(value) for name, value in row.items()} for row in rows]


def test_an_output_without_rows_is_still_of_its_format(table):
    arguments = ("find", "pattern { V [lemma=unicorn] }", table, "--to")
    assert json.loads(succeed(*arguments, "json")) == []
    assert succeed(*arguments, "csv", "--count", "V.form").split() == ["V.form,count"]


@pytest.mark.parametrize("text", ["=1+1", "+1+cmd", "-2+3", "@SUM(A1)", " =1", "\t=1"])
def test_no_text_runs_as_a_formula(text):
    save("a.jsonl", json.dumps({text: text, "text": ["=A1", "-5"]}))
    header, first, second = csv.reader(io.StringIO(succeed("parse", "a.jsonl", "--explode", "--to", "csv")))
    assert (header[0], first[0]) == (f"'{text}", f"'{text}")
    assert [row[header.index("form")] for row in (first, second)] == ["'=A1", "-5"]


@pytest.mark.parametrize("stored", ["stored.jsonl", "stored.parquet"])
@pytest.mark.parametrize(
    "command", [["find", OBJECT], ["find", "pattern { X [form=sleep] }"], ["triples"]], ids=" ".join
)
def test_stored_words_give_what_their_text_gives(table, stored, command):
    entities = ["--entities"] * bool(deprs.load().entity_labels)
    succeed("parse", table, *entities, "-o", stored)
    assert succeed(*command, stored, "--column", "words", "--to", "jsonl") == succeed(
        *command, table, "--to", "jsonl"
    )


def test_stored_words_are_not_parsed_again(parser):
    [row] = deprs.tables.parse_table(parser, {"text": ["Dogs chase cats"]}).to_pylist()
    row["words"][0]["deprel"], row["words"][2]["deprel"] = "obj", "nsubj"
    stored = pa.Table.from_pylist([row])
    assert deprs.tables.triples(parser, stored, "words")["subject"].to_pylist() == ["cats"]
    assert deprs.tables.triples(parser, stored, "words", reparse=True)["subject"].to_pylist() == ["Dogs"]
    with pytest.raises(deprs.InputError, match="were words left out"):
        deprs.tables.triples(parser, pa.Table.from_pylist([{"words": row["words"][1:]}]), "words")


def test_a_long_cell_is_not_repeated_in_flat_rows():
    save("a.jsonl", json.dumps({"text": "Dogs chase cats. " * 500}))
    for command in COMMANDS:
        assert len(succeed(*command, "a.jsonl", "--to", "jsonl")) < 500 * 1500


@pytest.mark.parametrize(
    "arguments",
    [
        ("parse", TINY, "-o", "a.xls"),
        ("parse", TINY, "-o", "a.parquet.gz"),
        ("parse", TINY, "-o", "a.tab"),
        ("parse", TINY, "-o", "a.html"),
        ("parse", TINY, "--to", "jsonl", "-o", "a.json"),
        ("enhance", TINY, "-o", "a.PDF"),
        ("triples", TINY, "-o", "a.xls"),
        ("triples", TINY, "--to", "text", "-o", "a.csv"),
        ("find", OBJECT, TINY, "-o", "a.png"),
        ("find", OBJECT, TINY, "--count", "V.form", "-o", "a.xls"),
        ("show", TINY, "-o", "a.png"),
        ("show", TINY, "--to", "svg", "-o", "a.html"),
        ("train", TINY, "-o", "a.conllu"),
    ],
    ids=lambda arguments: f"{arguments[0]} {arguments[-1]}",
)
def test_an_ending_that_promises_another_format_is_refused(arguments):
    assert f"error: {arguments[-1]}: " in refusal(*arguments)
    assert not list(Path().iterdir())


def test_write_refuses_such_endings_and_takes_those_that_promise_nothing():
    with pytest.raises(deprs.ArgumentError, match=r"\.jsonl"):
        deprs.write(deprs.read(TINY), "a.jsonl")
    for name in ("a.out", "a.txt", "a"):
        deprs.write(deprs.read(TINY), name)
        assert Path(name).read_bytes() == TINY.read_bytes()


@pytest.mark.parametrize(
    "arguments",
    [
        ("find", OBJECT, "in/a.txt", "-o", "in/a.txt"),
        ("find", OBJECT, "in/a.conllu", "-o", "in/a.conllu"),
        ("find", OBJECT, "in/a.jsonl", "--count", "V.form", "-o", "in/a.jsonl"),
        ("triples", "in/a.jsonl", "-o", "in/../in/a.jsonl"),
        ("triples", "in/a.txt", "-o", "in/a.txt"),
        ("parse", "in/a.txt", "-o", "in/a.txt"),
        ("parse", "in/a.jsonl", "--explode", "-o", "in/a.jsonl"),
        ("parse", "in/a.jsonl", "--keep", "id", "-o", "in/a.jsonl"),
        ("parse", "in/roles.conll", "-o", "in/roles.conll"),
        ("parse", "in/tables", "-o", "in/tables/a.jsonl"),
        ("parse", "in/a.txt", "-m", "in/model", "-o", "in/model"),
        ("parse", "in/a.txt", "--abbreviations", "in/list.txt", "-o", "in/list.txt"),
        ("show", "in/a.txt", "-o", "in/a.txt"),
    ],
    ids=" ".join,
)
def test_an_output_never_replaces_what_it_would_lose(arguments):
    row = '{"id":1,"text":"Dogs chase cats."}\n'
    files = {
        "a.txt": "Dogs chase cats.",
        "list.txt": "approx.",
        "a.jsonl": row,
        "tables/a.jsonl": row,
        "tables/b.jsonl": row,
    }
    files |= {"a.conllu": TINY.read_bytes(), "model": model_of("context").read_bytes()}
    files |= {"roles.conll": "1\tGo\t_\tgo\tVB\tNN\t_\t_\t0\t0\ttop\tdep\tY\tgo.01\t_\n"}
    before = {name: Path(save(f"in/{name}", content)).read_bytes() for name, content in files.items()}
    refusal(*arguments)
    assert {name: Path("in", name).read_bytes() for name in files} == before


def test_an_output_may_replace_an_input_that_it_holds(table):
    for name in (table, save("a.conllu", TINY.read_bytes())):
        expected = succeed("parse", name)
        succeed("parse", name, "-o", name)
        assert Path(name).read_text("utf-8") == expected


@posix
@pytest.mark.parametrize(
    "command",
    ["triples --from jsonl -o a.jsonl < a.jsonl", "parse a.jsonl >> a.jsonl", "parse -o a.jsonl < /dev/null"],
)
def test_redirections_do_not_hide_that_a_file_would_be_lost(table, command):
    before = Path(table).read_bytes()
    assert subprocess.run(["bash", "-c", f'"$@" {command}', "bash", *COMMAND]).returncode == 1
    assert Path(table).read_bytes() == before


def test_no_inputs_are_no_reason_to_empty_an_output(parser):
    with pytest.raises(deprs.ArgumentError, match="empty"):
        deprs.parse_files(parser, Path().glob("*.txt"), save("a.conllu", "precious"))
    assert Path("a.conllu").read_text() == "precious"


@posix
@pytest.mark.parametrize("command", ["parse", "show", "triples --to text"])
def test_a_short_write_is_a_failure(command):
    save("a.txt", "Dogs chase cats. " * 200)
    script = f'ulimit -f 1; PYTHONUNBUFFERED=1 "$@" {command} a.txt > out'
    done = subprocess.run(["bash", "-c", script, "bash", *COMMAND], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "error: standard output: File too large\n")


@posix
@pytest.mark.parametrize(
    ("closed", "status", "lines"), [("<&-", 1, 1), (">&- a.txt", 1, 1), ("2>&- a.txt", 0, 0)]
)
def test_a_closed_standard_stream_is_at_most_one_line(closed, status, lines):
    save("a.txt", "Go.")
    done = subprocess.run(
        ["bash", "-c", f'"$@" parse --to jsonl {closed}', "bash", *COMMAND], capture_output=True, text=True
    )
    assert (done.returncode, len(done.stderr.splitlines()), len(records_of(done.stdout))) == (
        status,
        lines,
        1 - status,
    )


@posix
@pytest.mark.parametrize(
    "command",
    ["parse --to conllu", "parse", "parse --explode --to csv", "triples", "show", "find pattern{V->O}"],
)
def test_escapes_never_reach_a_terminal(command):
    save(
        "a.jsonl",
        json.dumps({"note": "\x1b[2J", "text": "Dogs chase cats\x07. They like \x1b]0;title \x9b2J."}),
    )
    program = "import pty, sys; pty.spawn(sys.argv[1:])"
    arguments = [sys.executable, "-c", program, *COMMAND, *command.split(), "a.jsonl"]
    shown = subprocess.run(
        arguments, stdin=subprocess.DEVNULL, capture_output=True, env=os.environ | {"NO_COLOR": "1"}
    ).stdout.decode()
    assert "Dogs" in shown
    assert not set(shown) & set("\x1b\x07\x9b")


def test_overwriting_a_model_leaves_a_running_parser_alone():
    parser = deprs.load(save("own.deprs", model_of("context").read_bytes()))
    before = parser(TEXTS[0])
    with Path("own.deprs").open("r+b") as file:
        file.truncate(10)
    assert parser(TEXTS[0]) == before
    if sys.platform == "linux":
        assert "own.deprs" not in Path("/proc/self/maps").read_text()


def test_deps_are_derived_again_where_the_tree_changes():
    words = [("Ann", 3, "3:obj"), ("lives", 1, "1:dep"), ("in", 0, "0:root"), ("Rome", 1, "1:dep")]
    save(
        "a.conllu",
        "".join(
            f"{id}\t{form}\t_\t_\t_\t_\t{head}\tdep\t{deps}\t_\n"
            for id, (form, head, deps) in enumerate(words, 1)
        ),
    )
    succeed("parse", "a.conllu", "-o", "b.conllu")
    [sentence] = deprs.read("b.conllu")
    assert sentence.deps == ["2:nsubj", "0:root", "4:case", "2:obl:in"]
    assert deprs.count_matches("pattern { V -[E:obl:in]-> O }", "a.conllu", "O.form", reparse=True) == {
        ("Rome",): 1
    }
    own = Path("b.conllu").read_text().replace("2:obl:in", "2:obl:inside")
    assert invoke("parse", input=own).stdout == own
