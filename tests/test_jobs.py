"""The stream as a whole: threads, folders, resuming, pipes and outputs."""

import json
import os
import random
import subprocess
from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import COMMAND, TINY, invoke, model_of, records_of, refusal, save, succeed, word_rows

import deprs

SMALL = model_of("context")
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes and devices")


def write_input(format, rows=3000):
    texts = [f"Birds sing {number} songs, and frogs jump over them." for number in range(rows)]
    Path("in").mkdir(exist_ok=True)
    if format == "parquet":
        pq.write_table(pa.table({"id": range(rows), "text": texts}), "in/a.parquet", row_group_size=2900)
    else:
        lines = {
            "txt": [f"{text}\n" for text in texts],
            "jsonl": [json.dumps({"id": id, "text": text}) for id, text in enumerate(texts)],
            "csv": ["id,text", *(f'{id},"{text}"' for id, text in enumerate(texts))],
        }
        save(f"in/a.{format}", "\n".join(lines[format]))
    return f"in/a.{format}"


def contents(folder):
    return {path.name: path.read_bytes() for path in sorted(Path(folder).iterdir()) if path.is_file()}


@pytest.mark.parametrize(
    ("format", "to"), [("txt", "jsonl"), ("csv", "conllu"), ("jsonl", "parquet"), ("parquet", "parquet")]
)
def test_threads_change_no_byte(format, to):
    arguments = ("parse", write_input(format), "-m", SMALL, "--to", to, "--threads")
    assert len({invoke(*arguments, threads).stdout_bytes or threads for threads in (1, 2, 16)}) == 1


@pytest.mark.parametrize(
    ("format", "to"), [("txt", "conllu"), ("csv", "conllu"), ("jsonl", "jsonl"), ("parquet", "parquet")]
)
def test_a_run_that_stops_again_and_again_ends_as_an_unbroken_one(format, to):
    parser, rng, path = deprs.load(SMALL, threads=2), random.Random(0), write_input(format, 9000)
    deprs.parse_files(parser, path, "whole/", to=to, part_words=2000)
    stops = 0

    def stop_sometimes(share):
        if rng.random() < 0.3:
            raise KeyboardInterrupt

    while True:
        try:
            last = deprs.parse_files(
                parser, path, "out/", to=to, part_words=2000, resume=True, on_progress=stop_sometimes
            )
            break
        except KeyboardInterrupt:
            stops += 1
    assert not list(Path("out").glob(".*"))
    assert stops and last.rows == 9000
    assert len(contents("out")) > 2
    assert contents("out") == contents("whole")
    if to != "parquet":
        assert b"".join(contents("out").values()).decode() == succeed("parse", path, "-m", SMALL, "--to", to)


def test_resuming_redoes_only_what_changed_and_refuses_to_mix():
    for name in "abc":
        save(f"in/{name}.txt", "Go.")
    succeed("parse", "in", "-o", "out/")
    assert "add --resume" in refusal("parse", "in", "-o", "out/")
    assert "differs in: model" in refusal("parse", "in", "-o", "out/", "--resume", "-m", SMALL)
    assert "differs in: confidence" in refusal("parse", "in", "-o", "out/", "--resume", "--confidence")
    save("in/a.txt", "Stay here.")
    save("out/b.conllu", "")
    save("out/.c.conllu.0123abcd.tmp", "left by a kill")
    result = invoke("parse", "in", "-o", "out/", "--resume", "--threads", 3)
    assert result.stderr == "3 rows, 7 words, 0 failures; files finished before: 1\n"
    assert [len(word_rows(content.decode())) for content in contents("out").values()] == [3, 2, 2]


def test_a_folder_is_one_data_set_without_its_bad_file():
    save("in/year=2020/a.jsonl", '{"text":"Go.","n":1}')
    save("in/year=2021/a.jsonl", '{"text":"Go.","n":0.5,"more":true}')
    save("in/year=2021/b.jsonl", '{"body":"Go.","n":"x"}')
    result = invoke("parse", "in", "-o", "out/", "--to", "parquet", "--on-error", "skip")
    assert "1 failures; failed files: in/year=2021/b.jsonl" in result.stderr
    assert sorted(map(str, Path("out").glob("y*/*"))) == [
        "out/year=2020/a.parquet",
        "out/year=2021/a.parquet",
    ]
    rows = [(2020, 1.0, None), (2021, 0.5, True)]
    assert pl.read_parquet("out").select("year", "n", "more").rows() == rows
    assert duckdb.sql("SELECT year, n, more FROM 'out/*/*.parquet' ORDER BY year").fetchall() == rows
    succeed("parse", "in", "-o", "kept.parquet/", "--keep", "year", "--keep", "n", "--on-error", "skip")
    assert pl.read_parquet("kept.parquet").columns == ["n", "words", "error", "detected_language", "year"]


@posix
def test_no_file_of_a_folder_is_passed_over_in_silence():
    for name in ("a.txt", "_b.txt", "_SUCCESS", "_temporary/c.txt", "d\n.pdf"):
        save(f"in/{name}", "Go.")
    Path("in/e.txt").symlink_to("nowhere")
    assert invoke("parse", "in", "--on-error", "skip").stderr.splitlines() == [
        "warning: 1 file was left out, for an unknown ending, or not that of the others "
        "(name the format with --from): in/d\\n.pdf",
        "warning: 1 file was left out, for a name that starts with _: in/_b.txt",
        "skipped: in/e.txt: No such file or directory",
        "1 rows, 2 words, 1 failures; failed files: in/e.txt",
    ]


def test_a_folder_never_overwrites_what_is_not_its_own():
    save("in/a.jsonl", '{"text":"Go."}')
    assert "would be overwritten" in refusal("parse", "in/a.jsonl", "-o", "in/")
    assert "a pipe" in refusal("parse", "-o", "out/", input="")


@pytest.mark.parametrize("output", ["out.jsonl.gz/", "out.parquet/"])
def test_a_file_that_fails_midway_leaves_nothing_in_the_folder(output):
    save("in/a.txt", b"Birds sing.\n\n" * 9000 + b"\xe9")
    save("in/b.txt", "Go.")
    succeed("parse", "in", "-m", SMALL, "-o", output, "--on-error", "skip")
    [name] = contents(output)
    assert duckdb.sql(f"SELECT text FROM '{output}{name}'").fetchall() == [("Go.",)]


def test_a_bad_file_is_not_replaced_by_an_output_that_lacks_it():
    save("b.txt", b"caf\xe9")
    assert "b.txt" in refusal("parse", save("a.txt", "Go."), "b.txt", "--on-error", "skip", "-o", "b.txt")
    assert Path("b.txt").read_bytes() == b"caf\xe9"


@pytest.mark.parametrize("ending", ["gz", "bz2", "xz", "zst"])
def test_compression_in_and_out(ending):
    succeed("parse", TINY, "-o", f"a.conllu.{ending}")
    packed = Path(f"a.conllu.{ending}").read_bytes()
    assert not packed.startswith(b"#")
    assert succeed("parse", save(f"b.conllu.{ending}", packed * 2)) == succeed(
        "parse", TINY, save("b.conllu", TINY.read_bytes())
    )
    assert "truncated" in refusal("parse", save(f"c.conllu.{ending}", packed[:-9]))


@posix
@pytest.mark.parametrize(
    ("format", "header", "record"),
    [
        ("lines", "", "{}\n"),
        ("text", "", "{}\n\n"),
        ("csv", "text\n", "{}\n"),
        ("jsonl", "", '{{"text":"{}"}}\n'),
    ],
)
def test_each_record_is_answered_before_the_next_comes(format, header, record):
    command = ["timeout", "60", *COMMAND, "parse", "--from", format, "--to", "jsonl", "--threads", "2"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        process.stdin.write(header)
        for text in ("Go", "Stay", "Run"):
            print(record.format(text), end="", file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["text"] == text


@posix
def test_dev_stdout_appends_and_a_read_only_file_is_refused():
    with Path(save("log", "earlier\n")).open("ab") as log:
        subprocess.run([*COMMAND, "parse", TINY, "-o", "/dev/stdout"], stdout=log, check=True)
    assert Path("log").read_text() == "earlier\n" + succeed("parse", TINY)
    Path("log").chmod(0o444)
    assert "read-only" in refusal("parse", TINY, "-o", "log")


def test_blank_lines_are_rows_unless_they_are_dropped():
    arguments = ("parse", "--from", "lines", "--to", "jsonl")
    for options, expected in (([], [1, 0, 1]), (["--blank-lines", "drop"], [1, 1])):
        assert [
            len(row["words"]) for row in records_of(succeed(*arguments, *options, input="Go\n\nStay\n"))
        ] == expected
    assert "blank lines were dropped" in invoke("parse", "--from", "lines", input="Go\n\nStay\n").stderr


def test_offsets_survive_conllu(parser):
    text = "Café 👩‍👩‍👧 opens.\r\n\r\n" * 1500 + "She didn't."
    succeed("parse", save("a.txt", text), "--offsets", "-m", SMALL, "-o", "a.conllu")
    deprs.write([parser(text[-60:])], "b.conllu", offsets=True)
    for name, source in (("a.conllu", text), ("b.conllu", text[-60:])):
        assert all(source[w.start : w.end] == w.form for sentence in deprs.read(name) for w in sentence)
    assert Path("a.conllu").read_text("utf-8").startswith("# newdoc id = a.txt\n# newpar\n# sent_id = 1\n")


def test_text_options_reach_files_cells_and_lists(parser):
    page = "<h1>Tea</h1><p>It is <b>hot</b>"
    assert [
        record["text"] for record in records_of(succeed("parse", save("a.html", page), "--to", "jsonl"))
    ] == ["Tea", "It is hot"]
    [row] = records_of(succeed("parse", save("a.csv", f"text\n{page}"), "--markup", "html"))
    assert [page[word["start"] : word["end"]] for word in row["words"]] == ["Tea", "It", "is", "hot"]
    assert parser.parse_arrow([page], markup="html").to_pylist() == [row["words"]]
    assert len(parser("I saw\nthe cat", newline="sentence").sentences) == 2
    assert "--markup is for raw text" in refusal("parse", TINY, "--markup", "html")


def test_messages_name_the_way_out_and_hold_no_control_character():
    assert "--from text" in refusal("parse", input="Just some words.\n")
    assert "a\\x1b[2J\\n.txt" in refusal("parse", "a\x1b[2J\n.txt")


@pytest.mark.parametrize(("label", "word"), [("iso-2022-jp", "猫"), ("iso-8859-16", "școală")])
def test_whatwg_labels_work(label, word):
    assert (
        word_rows(
            succeed("parse", "--from", "tokens", "-m", SMALL, "--encoding", label, input=word.encode(label))
        )[0][1]
        == word
    )
