"""Named entities: learning them, scoring them, and every way in which they come out."""

import json
from pathlib import Path

import pytest
from support import GERMAN, SMALL, TINY, model_of, records_of, refusal, save, succeed, word_rows

import deprs

TEXT = "Jonas Weber liest ein Buch. Anna wohnt in Bremen."
FOUND = [("Jonas Weber", "PER"), ("Anna", "PER"), ("Bremen", "LOC")]


@pytest.fixture
def table():
    return save("a.jsonl", json.dumps({"id": 1, "text": TEXT}))


def test_spans_have_labels_and_offsets(bilingual):
    parser = deprs.load(bilingual)
    entities = parser(TEXT, entities=True).entities
    assert [(entity.text, entity.label) for entity in entities] == FOUND
    assert [(TEXT[entity.start : entity.end], entity.root.form) for entity in entities[:1]] == [
        ("Jonas Weber", "Jonas")
    ]
    assert [(entity.text, entity.label) for entity in parser(TEXT).entities] == FOUND


def test_tags_stand_in_misc_and_in_words(bilingual, table):
    tags = ["B-PER", "I-PER", "O", "O", "O", "O", "B-PER", "O", "O", "B-LOC", "O"]
    [row] = records_of(succeed("parse", table, "-m", bilingual, "--entities"))
    assert [word["ner"] for word in row["words"]] == tags
    conllu = succeed("parse", table, "-m", bilingual, "--entities", "--to", "conllu")
    assert [cells[9].rpartition("NER=")[2] for cells in word_rows(conllu)] == tags
    assert "PROPN B-LOC" in succeed("show", table, "-m", bilingual, "--entities")


def test_each_entity_is_a_row_from_text_or_from_stored_words(bilingual, table):
    rows = records_of(succeed("entities", table, "-m", bilingual))
    assert [(row["entity"], row["label"]) for row in rows] == FOUND
    assert [TEXT[row["start"] : row["end"]] for row in rows] == [entity for entity, _ in FOUND]
    for options in ([], ["--entities"]):
        succeed("parse", table, "-m", bilingual, *options, "-o", "stored.parquet")
        assert records_of(succeed("entities", "stored.parquet", "--column", "words", "-m", bilingual)) == rows


def test_a_treebanks_own_entities_need_no_model():
    assert succeed("entities", GERMAN, "--to", "text").splitlines() == [
        "Anna | PER",
        "Bremen | LOC",
        "Jonas Weber | PER",
    ]


def test_a_request_that_tests_entities_gets_them(bilingual, table):
    assert deprs.count_matches(
        'pattern { X [NER="B-PER"] }', table, "X.form", parser=deprs.load(bilingual)
    ) == {("Jonas",): 1, ("Anna",): 1}


def test_a_model_without_entities_says_so(table):
    for command in (["entities"], ["parse", "--entities"]):
        assert "has not learned entities" in refusal(*command, table, "-m", model_of("context"))


def test_users_teach_their_own_labels_from_iob2():
    save(
        "own.iob2",
        "The O\nsoup B-DISH\nwas O\nhot O\n\nBirds B-ANIMAL\nsing O\n\nWe O\nlike O\ngreen "
        "B-DISH\ntea I-DISH\n\n" * 4,
    )
    parser = deprs.train(
        TINY, dev=TINY, entities="own.iob2", epochs=100, learning_rate=0.02, dropout=0.0, **SMALL
    )
    [sentence] = parser.parse([["We", "like", "green", "tea"]], entities=True)
    assert (sorted(parser.entity_labels), [(e.text, e.label) for e in sentence.entities]) == (
        ["ANIMAL", "DISH"],
        [("green tea", "DISH")],
    )


def test_only_exact_spans_with_their_labels_score():
    gold = save("gold.iob2", "Ann B-PER\n's O\nNew B-LOC\nYork I-LOC\nAcme B-ORG\n\n")
    words = [
        ("1-2", "Ann's", "_"),
        (1, "Ann", "NER=B-PER"),
        (2, "'s", "_"),
        (3, "New", "NER=B-LOC"),
        (4, "York", "_"),
        (5, "Acme", "NER=B-PER"),
    ]
    system = save(
        "system.conllu", "".join(f"{id}\t{form}" + "\t_" * 7 + f"\t{misc}\n" for id, form, misc in words)
    )
    assert deprs.evaluate(gold, system)["Entities"] == pytest.approx(100 / 3)
    assert "Entities" not in deprs.evaluate(TINY, TINY)


def test_a_name_keeps_its_contraction():
    rows = ["1 Banco 0 B-ORG", "2-3 do _ _", "2 de 4 I-ORG", "3 o 4 I-ORG", "4 Sul 1 I-ORG"]
    cells = (row.split() for row in rows)
    lines = [
        [id, form, *"____", head, *"__", tag if tag == "_" else f"NER={tag}"] for id, form, head, tag in cells
    ]
    Path("a.conllu").write_text("".join("\t".join(line) + "\n" for line in lines) + "\n", "utf-8")
    assert next(deprs.read("a.conllu")).entities[0].text == "Banco do Sul"
    assert succeed("entities", "a.conllu", "--to", "text").strip() == "Banco do Sul | ORG"
