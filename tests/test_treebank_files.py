"""Treebanks as users bring them."""

import gzip
from pathlib import Path

import pytest
from support import TINY, blanked, invoke, model_of, official, refusal, save, succeed, word_rows

import deprs

CLEAN = blanked(TINY.read_text()) + "1\tCafé\t_\t_\t_\t_\t_\t_\t_\t_\n2\tcloses\t_\t_\t_\t_\t_\t_\t_\t_\n\n"
PARSE = ("parse", "-m", model_of("context"))
SAME = {
    "UPPER.CONLLU": CLEAN,
    "bom.conllu": "\ufeff" + CLEAN,
    "concatenated.conllu": CLEAN.replace("\n\n", "\n\n\ufeff"),
    "crlf.conllu": CLEAN.replace("\n", "\r\n"),
    "cr.conllu": CLEAN.replace("\n", "\r"),
    "utf16.conllu": CLEAN.encode("utf-16"),
    "packed.conllu.gz": gzip.compress(CLEAN.encode()),
    "empty-cells.conllu": CLEAN.replace("\t_", "\t"),
    "blank-lines.conllu": "\n\n" + CLEAN.replace("\n\n", "\n\n \n\n"),
    "tabs-on-blank-lines.conllu": CLEAN.replace("\n\n", "\n" + "\t" * 9 + "\n"),
    "unfinished.conllu": CLEAN.rstrip(),
    "spaces.conll": CLEAN.replace("\t", "   "),
}
WORD = "\t_" * 8 + "\n"
REFUSED = {
    "line 2: the input ends in the middle of a line": f"1\tA{WORD}2\tB\t_\t_",
    "line 3: IDs start again": f"1\tA{WORD}2\tB{WORD}1\tC{WORD}",
    "line 2: expected ID 2, found 3": f"1\tA{WORD}3\tB{WORD}",
    "line 2: expected 10 columns as in the line above": f"1\tA{WORD}2\tB\t_{WORD}",
    "line 1: the range goes past": f"1-2\tAB{WORD}1\tA{WORD}",
    "line 1: the word's FORM is empty": f"1\t{WORD}",
    "line 1: expected a word's ID": "Just some text.\n",
    "line 2: this is not UTF-8": f"1\tA{WORD}2\té{WORD}".encode("latin1"),
    "line 1: this is not UTF-8": f"1\tA{WORD}".encode("utf-16-le"),
}


@pytest.mark.parametrize("name", SAME)
def test_layout_changes_nothing(name):
    assert succeed(*PARSE, save(name, SAME[name])) == succeed(*PARSE, input=CLEAN)


def test_id_and_form_are_enough():
    two = "\n".join("\t".join(line.split("\t")[:2]) for line in CLEAN.split("\n"))
    full, short = (word_rows(succeed(*PARSE, input=text)) for text in (CLEAN, two))
    assert [row[:8] for row in short] == [row[:8] for row in full]


@pytest.mark.parametrize("cause", REFUSED)
def test_faults_are_located_and_leave_the_output_alone(cause):
    save("out.conllu", "precious")
    assert f"bad.conllu, {cause}" in refusal(*PARSE, save("bad.conllu", REFUSED[cause]), "-o", "out.conllu")
    assert Path("out.conllu").read_text() == "precious"
    assert len(list(Path().iterdir())) == 2


def test_an_encoding_can_be_named():
    assert succeed(*PARSE, "--encoding", "latin-1", input=CLEAN.encode("latin1")) == succeed(
        *PARSE, input=CLEAN
    )
    assert "--encoding" in refusal(*PARSE, input=CLEAN.encode("latin1"))
    assert "unknown encoding" in refusal(*PARSE, "--encoding", "klingon", input=CLEAN)


def test_missing_and_truncated_files_are_named():
    assert "nowhere.conllu: No such file" in refusal(*PARSE, "nowhere.conllu")
    assert "cut.conllu.gz: the gzip data" in refusal(
        *PARSE, save("cut.conllu.gz", SAME["packed.conllu.gz"][:-20])
    )


RICH = (
    "# sent_id = a\n# odd\tcomment \n"
    "1-2\tWon't\t_\t_\t_\t_\t_\t_\t_\tNote=range\n"
    "1\tWo\twill\tAUX\t_\t_\t9\told\t3:aux\t_\n"
    "2\tn't\t_\t_\tOWN\tA=B\tx\told\t3:advmod\t_\n"
    "2.1\tgone\tgo\tVERB\t_\t_\t_\t_\t0:root\tCopyOf=3\n"
    "3\t_\t_\t_\t_\t_\t0\troot\t0:root\tA=b c\n"
    "4\t#\t_\t_\t_\t_\t0\troot\t_\t_\n"
    "5\tNew York\t_\t_\t_\t_\t_\t_\t_\t_\n\n"
)


def test_only_the_graph_and_empty_cells_change():
    result = invoke(*PARSE, input=RICH * 2)
    kept_lines = [line for line in (RICH * 2).split("\n") if not line.startswith("2.1")]
    for given, written in zip(kept_lines, result.stdout.split("\n"), strict=True):
        if not given.partition("\t")[0].isdigit():
            assert written == given
            continue
        for column, (old, new) in enumerate(zip(given.split("\t"), written.split("\t"), strict=True)):
            assert new == old or column in (6, 7, 8) or (old == "_" and 2 <= column <= 5)
    assert [row[6] for row in word_rows(result.stdout)].count("0") == 2


def test_retag_drops_the_enhanced_graph():
    parsed = succeed(*PARSE, "--retag", input=RICH)
    assert "2.1" not in parsed
    assert "OWN" not in parsed
    assert {row[8] for row in word_rows(parsed)} == {"_"}


def test_tag_leaves_the_tree():
    rows = word_rows(succeed("tag", "-m", model_of("tagger"), input=RICH))
    assert [row[6:8] for row in rows] == [row[6:8] for row in word_rows(RICH)]
    assert "_" not in [row[3] for row in rows]


def test_conll_x_loses_only_its_projective_columns():
    rows = word_rows(succeed(*PARSE, input="1\tGo\tgo\tV\tVB\t_\t0\tROOT\t0\tROOT\n"))
    assert rows == [["1", "Go", "go", "V", "VB", rows[0][5], "0", "root", "_", "_"]]


def test_nothing_gives_nothing():
    assert succeed(*PARSE, save("empty.conllu", "")) == ""


@pytest.mark.parametrize(
    ("name", "content", "heads", "label"),
    [
        ("a.tab", "#\tSYM\n5\tCD\n", [-1, -1], None),
        ("a.tab", "#\tSYM\t2\n5\tCD\t0\n", [2, 0], None),
        ("a.tab", "# SYM 2 dep\r\n5 CD 0 top\r\n", [2, 0], "dep"),
        ("a.mst", "#\t5\nSYM\tCD\n2\t0\n", [2, 0], None),
        ("a.mst", "#\t5\nSYM\tCD\ndep\ttop\n2\t0\n", [2, 0], "dep"),
    ],
)
def test_malt_and_mst(name, content, heads, label):
    [sentence] = deprs.read(save(name, content))
    assert (sentence.forms, sentence.xpos) == (["#", "5"], ["SYM", "CD"])
    assert (sentence.heads.tolist(), sentence.deprels[0]) == (heads, label)
    format = {"a.tab": "malt", "a.mst": "mst"}[name]
    assert [row[1] for row in word_rows(succeed(*PARSE, "--from", format, input=content))] == ["#", "5"]


@pytest.mark.parametrize(
    ("head", "cause"), [(2, "cycle"), (7, "HEAD 7 is outside"), ("x", "not a word's number")]
)
def test_bad_trees_are_refused_only_where_they_are_used(head, cause):
    save("gold.conllu", f"1\tA\t_\tX\t_\t_\t{head}\tdep\t_\t_\n2\tB\t_\tX\t_\t_\t1\tdep\t_\t_\n")
    for command in (("train", "gold.conllu", "-o", "model"), ("eval", "gold.conllu", "gold.conllu")):
        message = refusal(*command)
        assert "gold.conllu, line 1" in message
        assert cause in message
    assert len(word_rows(succeed(*PARSE, "gold.conllu"))) == 2


def test_a_bad_sentence_can_be_copied_through():
    bad = "# kept\n1\tA\n3\tB\n\n"
    result = invoke(*PARSE, "--on-error", "skip", save("a.conllu", CLEAN + bad + CLEAN))
    clean = succeed(*PARSE, input=CLEAN)
    assert (result.exit_code, result.stdout) == (0, clean + bad + clean)
    assert f"a.conllu, line {CLEAN.count(chr(10)) + 3}: expected ID 2" in result.stderr
    assert "1 failures" in result.stderr


def test_the_output_is_valid_and_the_same_on_any_threads():
    save("many.conllu", CLEAN * 200)
    assert len({succeed("parse", "many.conllu", "--threads", threads) for threads in (1, 2, 16)}) == 1
    succeed("parse", "-o", "out.conllu", "--confidence", input=blanked(TINY.read_text()))
    official("udvalidate", "--lang", "ud", "--level", "2", "out.conllu")


def test_the_output_may_be_the_input_or_compressed():
    expected = succeed(*PARSE, save("a.conllu", CLEAN), "a.conllu")
    succeed(*PARSE, "a.conllu", "a.conllu", "-o", "a.conllu")
    assert Path("a.conllu").read_text("utf-8") == expected
    succeed(*PARSE, "a.conllu", "-o", "a.conllu.gz")
    assert gzip.decompress(Path("a.conllu.gz").read_bytes()).decode() == expected


def test_read_and_write_lose_nothing():
    text = TINY.read_text() + RICH.replace("\tx\t", "\t1\t") + "# last words\n"
    deprs.write(deprs.read(save("a.conllu", text)), "b.conllu")
    assert Path("b.conllu").read_text() == text


def test_a_token_that_would_break_the_file_is_never_written():
    with pytest.raises(deprs.InputError, match="tab"):
        deprs.write([deprs.Sentence(["fine"]), deprs.Sentence(["a\tb"])], "out.conllu")
    assert not list(Path().iterdir())


@pytest.mark.parametrize(("form", "cause"), [(" ", "only white space"), ("\t", "a tab"), ("a\0b", "a NUL")])
def test_a_form_that_read_would_refuse_is_never_written(form, cause):
    with pytest.raises(deprs.InputError, match=cause):
        deprs.write([deprs.Sentence(["fine", form])], "out.conllu")


@pytest.mark.parametrize(
    "content",
    [
        "1\tGo\tgo\t-\tVB\t-\t0\ttop\t-\t-\n",
        "1\tGo\t_\tgo\tVB\tNN\t_\t_\t0\t0\ttop\tdep\tY\tgo.01\t_\n",
        "# global.columns = FORM XPOS LEMMA DEPREL HEAD\nGo\tVB\tgo\ttop\t0\n",
        "#global.columns=ID FORM XPOS LEMMA UPOS FEATS HEAD DEPREL\n1\tGo\tVB\tgo\t_\t_\t0\ttop\n",
    ],
)
def test_dialects_are_read(content):
    [[word]] = deprs.read(save("a.conll", content))
    assert (word.form, word.lemma, word.upos, word.xpos) == ("Go", "go", None, "VB")
    assert (word.feats, word.head, word.deprel, word.misc) == (None, 0, "top", None)


def test_declared_columns_hold_past_a_bad_sentence_and_through_a_long_file():
    content = "# global.columns = ID LEMMA FORM NER\n1\tbad\n\n" + "1\tgo\tWent\tO\n\n" * 9000
    parsed = succeed(*PARSE, "--on-error", "skip", input=content)
    assert parsed.startswith("# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC\n")
    assert {(row[1], row[2], row[9]) for row in word_rows(parsed)[1:]} == {("Went", "go", "NER=O")}
