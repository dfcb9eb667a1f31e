"""Inputs far larger than usual."""

import subprocess
import sys

import pytest
from support import COMMAND, NETWORKS, assert_tree, invoke, model_of, refusal, save, succeed, word_rows

import deprs

LIMIT = 32 << 20


@pytest.mark.parametrize("model", [None, *map(model_of, NETWORKS)])
def test_an_endless_sentence_gets_one_tree_and_one_warning(model):
    line = "and then the cat chased a moth in May " * 11_112
    result = invoke(
        "parse", "--from", "tokens", *(["-m", model] if model else []), input=f"{line}\n{line[:2000]}\n"
    )
    rows = word_rows(result.stdout.split("\n\n")[0])
    assert len(rows) == 100_008
    assert_tree([int(row[6]) for row in rows])
    assert [row[7] for row in rows].count("root") == 1
    assert result.stderr.count("warning") == 1
    assert "approximated" in result.stderr


def test_the_longest_whole_sentence_gives_no_warning(parser, recwarn):
    assert_tree(parser.parse([["we", "sang"] * 128])[0].heads)
    assert not recwarn


@pytest.mark.filterwarnings("ignore::deprs.DataWarning")
@pytest.mark.parametrize("piece", ["a", "7", "a.", "\u0301", "n't", "a@", "("])
def test_very_long_tokens_are_harmless(parser, piece):
    token = piece * 200_000
    assert parser.parse([["See", token]])[0].forms[1] == token
    assert "".join(word.form for word in parser.parse_text([token], language="en")[0].words) == token


def test_very_long_tokens_can_be_trained_on():
    sentences = [deprs.Sentence(["x" * 500_000, "go"], lemmas=["y" * 500_000, "go"], heads=[2, 0])] * 3
    assert deprs.train(sentences, dev=sentences, epochs=20).info["scores"]["UAS"] == 100


@pytest.mark.parametrize("name", ["a.conllu", "a.tab", "a.jsonl", "a.csv"])
def test_a_record_past_the_limit_is_refused(name):
    message = refusal("parse", save(name, b"a" * (LIMIT + (1 << 20))))
    assert f"{name}, line 1" in message
    assert "32 MiB" in message


def test_a_text_past_the_limit_can_be_skipped(parser):
    huge, fine = parser.parse_text(["a " * (LIMIT // 2 + 1), "Fine"], on_error="skip")
    assert "32 MiB" in huge.error
    assert len(fine.words) == 1


def test_too_many_threads_are_refused():
    result = invoke("parse", "--threads", 5000, input="")
    assert result.exit_code == 2
    assert "1024" in result.stderr


def within_memory(shell):
    command = ["bash", "-c", f"ulimit -v 1000000; {shell}", "bash", *COMMAND]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.mark.skipif(sys.platform != "linux", reason="needs ulimit -v")
@pytest.mark.parametrize(
    ("shell", "cause"),
    [
        ("tr '\\0' a < /dev/zero | \"$@\" parse", "32 MiB"),
        ("tr '\\0' a < /dev/zero | \"$@\" parse --from lines", "32 MiB"),
        ('"$@" parse /dev/zero', "not UTF-8"),
        ('"$@" parse -m /dev/zero < /dev/null', "not a dep-rs model"),
    ],
)
def test_endless_input_is_refused_within_a_memory_limit(shell, cause):
    done = within_memory(shell)
    assert done.returncode == 1
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs ulimit -v")
def test_many_threads_work_within_a_memory_limit():
    save("a.txt", "The cat chased a moth.\n\n" * 60_000)
    done = within_memory('"$@" parse a.txt --threads 1024')
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == succeed("parse", "a.txt")
