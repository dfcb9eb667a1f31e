"""Entities that need no model: addresses and phone numbers by their shapes, and the user's own names."""

import json
from pathlib import Path

import pytest
from support import records_of, refusal, save, succeed

import deprs

SHAPES = ("EMAIL", "URL", "PHONE")
NAMES = {
    "blue heron": "PRODUCT",
    "Apple": "FRUIT",
    "Banco del Sur": "BANK",
    "Acme Corp": "ORG",
    "青云科技": "ORG",
}


def entities_of(document):
    return [(entity.text, entity.label) for entity in document.entities]


@pytest.mark.parametrize(
    "frame",
    [
        "Write to {}, see {} or call {}.",
        "Schreiben Sie an {} (siehe {}) oder wählen Sie {}!",
        "Пишите на {}, смотрите {} или звоните по номеру {}.",
        "请发邮件到{}，访问{}或拨打{}。",
        "メールは{}へ、詳細は{}を、電話は{}まで。",
    ],
)
@pytest.mark.parametrize(
    "values",
    [
        ("ann.lee@example.org", "https://example.org/a?b=1", "+49 30 1234567"),
        ("a@b.co", "www.example.de", "(555) 123-4567"),
    ],
)
def test_shapes_are_found_in_every_language(parser, frame, values):
    assert entities_of(parser(frame.format(*values), labels=SHAPES)) == list(zip(values, SHAPES, strict=True))


def test_files_dates_and_amounts_have_no_such_shape(parser):
    text = "On 01.02.2024 @ann paid $1,234,567 for notes.txt and main.py, e.g. version 10.2.3."
    assert entities_of(parser(text, labels=SHAPES)) == []


def test_own_names_win_however_they_are_cut_or_cased(parser):
    texts = [
        "Maria Lopez sold the Blue Heron to Apple for an apple.",
        "Trabajo en el Banco del Sur desde enero.",
        "We like ACME CORP. a lot.",
        "我在青云科技工作。",
    ]
    found = [
        entities_of(document)
        for document in parser.parse_text(texts, names=NAMES, labels="product,FRUIT,BANK,ORG")
    ]
    assert found[0] == [("Blue Heron", "PRODUCT"), ("Apple", "FRUIT")]
    assert found[1] == [("Banco del Sur", "BANK")] and found[3] == [("青云科技", "ORG")]
    assert [(text.rstrip("."), label) for text, label in found[2]] == [("ACME CORP", "ORG")]


@pytest.mark.parametrize(
    "content",
    [
        "blue heron\tPRODUCT\nAcme, Inc.\tORG\n",
        '\ufeffName,Label\r\nblue heron,product\r\n"Acme, Inc.",ORG\r\n,\r\n',
        "Our list\nid;type;name;note\n1;PRODUCT;blue heron;new\n2;ORG;Acme, Inc.;",
        "# ours\nblue heron; PRODUCT;\n\nAcme, Inc. ORG",
    ],
)
def test_a_list_of_names_is_read_as_people_save_it(content):
    table = save("a.jsonl", json.dumps({"text": "They told Acme, Inc. about the blue heron."}))
    rows = records_of(succeed("entities", table, "--names", save("names.csv", content)))
    assert [(row["entity"], row["label"]) for row in rows] == [
        ("Acme, Inc.", "ORG"),
        ("blue heron", "PRODUCT"),
    ]


@pytest.mark.parametrize("line", ["Acme Corp", "Acme", "ORG\tAcme", "Acme,ORG,checked"])
def test_a_line_without_a_label_at_its_end_is_refused(line):
    assert "names.txt, line 2" in refusal(
        "entities", save("a.txt", "Go."), "--names", save("names.txt", f"a,B\n{line}")
    )


def test_names_and_labels_reach_every_route(parser):
    text, options = "Maria Lopez bought the blue heron.", {"names": NAMES, "labels": ["PRODUCT"]}
    wanted = ["O"] * 4 + ["B-PRODUCT", "I-PRODUCT", "O"]
    [sentence] = parser.parse([text.replace(".", " .").split()], **options)
    assert entities_of(sentence) == [("blue heron", "PRODUCT")]
    deprs.parse_files(parser, save("a.csv", f"text\n{text}"), "a.jsonl", **options)
    assert [word["ner"] for word in json.loads(Path("a.jsonl").read_bytes())["words"]] == wanted
    [triple] = records_of(
        succeed("triples", "a.jsonl", "--column", "words", "--names", save("n.txt", "blue heron\tBOAT"))
    )
    assert triple["object_type"] == "BOAT"
    pa, tables = pytest.importorskip("pyarrow"), pytest.importorskip("deprs.tables")
    assert tables.entities(parser, pa.table({"text": [text]}), **options)["entity"].to_pylist() == [
        "blue heron"
    ]


def test_an_unknown_label_is_refused():
    assert 'no entity label "PERSON"; the labels are' in refusal(
        "entities", save("a.txt", "Ann left."), "--labels", "PERSON"
    )
