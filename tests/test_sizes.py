"""Small files are parsed together, and long cells in pieces. Neither changes a result."""

import gzip
import itertools
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import TEXTS, invoke, records_of, save, succeed, word_rows

import deprs

GERMAN = "Der alte Hund schläft heute nicht in seinem Korb, weil die Kinder im Garten spielen."
UNCOVERED = "ძაღლი დღეს თავის კალათაში არ იძინებს, რადგან ბავშვები ბაღში თამაშობენ."


def long_text(paragraphs):
    """More than a mebibyte. Its white space is quick to parse."""
    return "".join(f"{paragraphs[number % len(paragraphs)]}{' ' * 400}\n\n" for number in range(2800))


def heads_and_places(words):
    return [(word["sentence"], word["form"], word["head"], word["start"], word["end"]) for word in words]


@pytest.fixture(scope="module")
def fast():
    return deprs.load("fast")


@pytest.mark.parametrize("name", ["out.jsonl", "out.jsonl.gz", "out.parquet"])
def test_a_long_cell_gives_the_words_of_one_document(fast, name):
    texts = ["She left.", long_text([*TEXTS, GERMAN, "<p>Ann saw <b>it</b>.</p>"]), "He came."]
    save("in.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in texts))
    done = deprs.parse_files(fast, "in.jsonl", name, markup="html")
    data = Path(name).read_bytes()
    if name.endswith(".parquet"):
        rows = pq.read_table(name).to_pylist()
    else:
        rows = records_of((gzip.decompress(data) if name.endswith(".gz") else data).decode())
    documents = fast.parse_text(texts, markup="html")
    for row, document in zip(rows, documents, strict=True):
        words = [
            {"sentence": n, **word.to_dict()} for n, sentence in enumerate(document) for word in sentence
        ]
        assert heads_and_places(row["words"]) == heads_and_places(words)
        assert row["detected_language"] == document.language
    assert done.words == sum(len(document.words) for document in documents)


def test_a_text_of_many_words_gives_each_paragraph_the_parse_that_it_has_alone(fast):
    """It is parsed in several slices, and its rare words come back often enough to be remembered."""
    words = ["".join(letters) for letters in itertools.product("bdklmr", "aeiou", "bgnps", "aeiou", "lnrst")]
    paragraphs = [
        f"Ann Lee sold the {word} to {words[place // 2]}s in Rome." for place, word in enumerate(words)
    ]

    def parse_of(sentence):
        return (
            sentence.lemmas,
            list(sentence.heads),
            sentence.deprels,
            [own.text for own in sentence.entities],
        )

    whole = fast("\n\n".join(paragraphs), language="en").sentences
    assert sum(map(len, whole)) > 2**15
    for place in range(0, len(paragraphs), 250):
        (alone,) = deprs.load("fast")(paragraphs[place], language="en")
        assert parse_of(whole[place]) == parse_of(alone)


def test_a_long_cell_is_one_document_in_conllu(fast):
    text = long_text(TEXTS)
    deprs.parse_files(fast, save("in.jsonl", json.dumps({"text": text})), "out.conllu")
    conllu = Path("out.conllu").read_text("utf-8")
    assert [int(row[6]) for row in word_rows(conllu)] == [word.head for word in fast(text).words]
    assert conllu.count("# newdoc") == 1


def test_a_long_cell_in_a_language_without_a_model_is_null(fast):
    with pytest.warns(deprs.LanguageWarning):
        table = deprs.tables.parse_table(fast, pa.table({"text": [long_text([UNCOVERED]), "She left."]}))
    assert [words and len(words) for words in table["words"].to_pylist()] == [None, 3]
    assert table["detected_language"][0].as_py() == "ka"


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    ("ending", "to"), [("txt", "conllu"), ("html", "jsonl"), ("jsonl", "parquet"), ("jsonl", "conllu")]
)
def test_each_small_file_gets_what_it_would_get_alone(fast, ending, to, threads):
    texts = [*TEXTS, GERMAN, "", "<p>Ann saw <b>it</b>.</p>"]
    options = {"to": to, "entities": True, **({"markup": "html"} if ending == "html" else {})}
    for number, text in enumerate(texts):
        name = save(f"in/{number}.{ending}", json.dumps({"text": text}) if ending == "jsonl" else text)
        deprs.parse_files(fast, name, f"alone{number}/", **options)
    deprs.parse_files(fast, "in", "out/", threads=threads, **options)
    for number in range(len(texts)):
        assert Path(f"out/{number}.{to}").read_bytes() == Path(f"alone{number}/{number}.{to}").read_bytes()


def test_a_bad_small_file_fails_alone():
    for number, text in enumerate([b"She left.", b"\xff\xfe\xfd", b"He came."]):
        save(f"in/{number}.txt", text)
    result = invoke("parse", "in", "--on-error", "skip")
    assert [row[1] for row in word_rows(result.stdout)] == ["She", "left", ".", "He", "came", "."]
    assert "failed files: in/1.txt" in result.stderr.replace("\\", "/")


@pytest.mark.parametrize("threads", [1, 2])
def test_many_small_outputs_are_not_open_at_once(threads):
    resource = pytest.importorskip("resource")
    for number in range(300):
        save(f"in/{number}.txt", "She left.")
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (200, limits[1]))
    try:
        succeed("parse", "in", "-o", "out.conllu.gz/", "--threads", threads)
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert len(list(Path("out.conllu.gz").glob("*.gz"))) == 300
