"""Pictures of trees, and what `inspect` shows."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from rich.cells import cell_len
from support import TINY, model_of, refusal, succeed

import deprs
from deprs import display


def texts_of(svg):
    return {node.text: float(node.get("x")) for node in ElementTree.fromstring(svg).iterfind(".//{*}text")}


def test_the_terminal_shows_arcs_tags_and_labels():
    assert succeed("show", "--from", "text", input="She saw it").splitlines() == [
        "┌─► She  PRON  nsubj",
        "├── saw  VERB  root",
        "└─► it   PRON  obj",
    ]


def test_forms_stay_text():
    sentence = deprs.Sentence(["<b>", "&amp;", "\x1b[2J"], heads=[0, 1, 1], deprels=["root", "</svg>", '"'])
    assert {"<b>", "&amp;", "</svg>", "\\x1b[2J"} <= set(texts_of(display.svg(sentence)))
    assert "<b>" not in display.html(sentence) + sentence._repr_html_()
    assert "\x1b" not in display.text(sentence)


def test_right_to_left_text_starts_on_the_right():
    hebrew = texts_of(display.svg(deprs.Sentence(["היא", "רצה"], heads=[2, 0])))
    english = texts_of(display.svg(deprs.Sentence(["She", "ran"], heads=[2, 0])))
    assert hebrew["היא"] > hebrew["רצה"]
    assert english["She"] < english["ran"]


def test_crossing_arcs_get_levels_of_their_own():
    arcs = display.layout.arcs(deprs.Sentence(list("abcd"), heads=[3, 4, 0, 3]))
    levels = {arc.dependent: arc.level for arc in arcs}
    assert levels[0] != levels[1]


def test_the_extension_picks_the_format():
    succeed("show", TINY, "-o", "a.svg", "--limit", 1)
    succeed("show", TINY, "-o", "a.html")
    assert "moth" in texts_of(Path("a.svg").read_text())
    assert Path("a.html").read_text().count("<svg") == 12


def test_a_long_tree_wraps_and_keeps_every_word_and_label():
    forms = [f"word{index}" for index in range(90)]
    sentence = deprs.Sentence(forms, heads=[0, *[1] * 89], deprels=forms, comments=["# sent_id = <a1>"])
    page = display.html(sentence)
    picture = page[page.index("<svg") : page.index("</svg>") + 6]
    assert float(ElementTree.fromstring(picture).get("width")) < 1300
    assert {*forms, "word89 of “word0”"} <= set(texts_of(picture))
    assert "&lt;a1&gt;" in page


def test_the_label_of_an_arc_from_another_row_clears_its_neighbours():
    sentence = deprs.Sentence(["go"] * 60, heads=range(60), deprels=["nmod:unmarked"] * 60)
    page = ElementTree.fromstring(display.html_figure(sentence))
    _, second, *others = page.findall(".//{*}g")
    for row in [second, *others]:
        places = [(node.text, float(node.get("x"))) for node in row.iterfind("{*}text")]
        [middle] = [x for text, x in places if text == "nmod:unmarked of “go”"]
        assert 60 < middle < min(x for text, x in places if text == "go") - 60


def test_wide_characters_keep_the_columns():
    lines = display.text(deprs.Sentence(["猫", "é", "abc"], heads=[0, 1, 1], upos=["X"] * 3)).splitlines()
    assert {cell_len(line[: line.index("X")]) for line in lines} == {11}


def test_nearest_words_are_alike(parser):
    assert "tuesday" in dict(deprs.inspection.nearest_words(parser, "Monday", count=8))


@pytest.mark.parametrize("arch", ["1-order-atomic", "2-order-phrase"])
def test_inspect_lists_neighbours_and_slots(arch):
    options = [
        "--word",
        "cat",
        "--tag",
        "NN",
        "--phrase",
        "cat the",
        "--corpus",
        TINY,
        "--units",
        2,
        "--count",
        99,
    ]
    # Later formats keep a word that was seen once as a hash, which is every noun of the tiny treebank.
    found = json.loads(succeed("inspect", model_of(arch, format=1), *options, "--json"))
    assert found["phrases"]["cat the"][0] == ["The cat", pytest.approx(0, abs=1e-6)]
    assert "NNS" in dict(found["tags"]["NN"])
    distances = [distance for _, distance in found["words"]["cat"]]
    assert distances == sorted(distances)
    slots = {name for name, *_ in found["units"][1]["slots"]}
    assert {"h.w", "m-2.p", "dis"} <= slots
    assert ({"s1.w", "sm_infix.p", "hm_prefix.w"} <= slots) == (arch == "2-order-phrase")


def test_inspect_says_what_a_model_lacks():
    assert "only the paper's models" in refusal("inspect", "--units", 1)
    assert "not among the model's words" in refusal("inspect", model_of("context"), "--word", "zebra")
