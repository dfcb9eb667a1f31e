"""Files as people and programs really save them: nothing in them is changed, lost or doubled."""

import csv
import io
import json
import os
from pathlib import Path

import pytest
from support import invoke, records_of, refusal, save, succeed

import deprs


def texts_of(*arguments, column="text"):
    return [row[column] for row in records_of(succeed("parse", *arguments, "--to", "jsonl"))]


def forms_of(parser, text):
    return [word.form for word in parser(text).words]


@pytest.mark.parametrize(
    "text",
    [
        'Use <script src="a.js"> in the head. Then users leave.',
        'Put the <select name="x"> tag here.<br>Then users leave.',
        "<b>Never</b> write <style> or <textarea> there. Then users leave.",
        "Put it between <script> and </script> there. Then users leave.",
        "Set the <title> first.<br>Not <!-- this. Then users leave.",
    ],
)
def test_prose_that_mentions_a_tag_loses_no_words(parser, text):
    forms = forms_of(parser, text)
    assert forms[-4:] == ["Then", "users", "leave", "."]
    assert "and" in forms or " and " not in text


def test_a_real_script_in_a_cell_is_still_dropped(parser):
    assert forms_of(parser, "<p>Hi</p><script>var a = 1;</script> all<br><script>var cut") == ["Hi", "all"]


@pytest.mark.parametrize("format", ["csv", "tsv"])
def test_carried_keys_survive_and_formulas_are_counted(format):
    keys = ["-A1", "+4915112345", "@ann", "-1,5", "-"]
    save("a.csv", "a,b,c,d,e,f,text\n" + ",".join(f'"{key}"' for key in keys) + ",=1+1,Dogs chase cats.\n")

    def cells(*options):
        result = invoke("triples", "a.csv", "--to", format, *options)
        return list(csv.reader(io.StringIO(result.stdout), delimiter=",\t"[format == "tsv"]))[1][
            :6
        ], result.stderr

    assert cells()[0] == [*keys, "'=1+1"] and "runs them: 1 " in cells()[1]
    assert cells("--no-formula-guard") == ([*keys, "=1+1"], "")


@pytest.mark.parametrize("format", ["jsonl", "lines"])
def test_text_without_stops_gives_linear_output(format):
    def size(copies):
        text = "so we went to the shop and I bought some milk then my sister called me " * copies
        save("a", json.dumps({"text": text}) if format == "jsonl" else text)
        return len(succeed("triples", "a", "--from", format))

    assert size(400) < 2.2 * size(200)


def test_a_transcript_is_cut_into_usable_sentences(parser):
    text = "so we went to the shop and I bought some milk then my sister called me " * 30
    document = parser(text)
    assert max(map(len, document.sentences)) <= 60 and len(document.words) == len(text.split())
    assert not {sentence.forms[-1] for sentence in document.sentences} & {"the", "to", "and", "my", "I", "we"}


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Acme Corp. (NYSE: ACM) said that sales rose.", 1),
        ("Shares of Acme Inc. (NASDAQ:ACM) Tuesday rose by a tenth. Others fell.", 2),
        ("Acme Ltd. (ACM.L), a maker of anvils, is sold.", 1),
        ("Acme Co. (TSX: ACM; NYSE: ACM) Chief Executive Ann Lee resigned.", 1),
    ],
)
def test_a_ticker_ends_no_sentence(parser, text, sentences):
    assert len(parser(text).sentences) == sentences


def test_an_input_that_changes_under_a_job_is_an_error(parser):
    def write(tag):
        save("a.csv", "id,text\n" + "".join(f"{tag}{number},Dogs bark.\n" for number in range(60_000)))

    write("old")
    with pytest.raises(deprs.InputError, match="has changed while"):
        deprs.parse_files(parser, "a.csv", "b.jsonl", threads=1, on_progress=lambda _: write("new"))
    assert not Path("b.jsonl").exists()


@pytest.mark.skipif(os.name == "nt", reason="needs links")
def test_a_file_reached_by_two_paths_is_read_once():
    save("in/v1/a.csv", "text\nDogs chase cats.\n")
    Path("in/latest").symlink_to("v1")
    rows = records_of(succeed("triples", "in", "in/v1/a.csv", "--file-column", "file"))
    assert [row["file"] for row in rows] == ["v1/a.csv"]


@pytest.mark.parametrize("output", ["in/b.jsonl", "in/sub/../b.csv", "in/out/", "in/"])
def test_an_output_inside_an_input_folder_is_refused(output):
    save("in/sub/a.csv", "text\nDogs chase cats.\n")
    assert "lies in an input folder" in refusal("triples", "in", "-o", output)
    assert [path.name for path in Path("in").iterdir()] == ["sub"]


def test_outputs_that_differ_only_by_case_get_names_of_their_own():
    for name in ("A.csv", "a.csv", "B.csv", "b.tsv"):
        save(f"in/{name}", "text\nDogs bark.\n")
    succeed("parse", "in", "-o", "out/")
    assert len({path.name.lower() for path in Path("out").glob("*.jsonl")}) == len(list(Path("in").iterdir()))


def test_nan_is_null_and_infinity_is_not():
    save(
        "a.jsonl",
        '{"text": "Go.", "a": "x", "b": 1.5}\n{"text": NaN, "a": NaN, "b": NaN}\n'
        '{"text": Infinity, "b": -Infinity}',
    )
    succeed("parse", "a.jsonl", "-o", "a.parquet")
    rows = records_of(succeed("parse", "a.parquet"))
    assert [(row["text"], row["a"], row["b"], bool(row["words"])) for row in rows] == [
        ("Go.", "x", 1.5, True),
        (None, None, None, False),
        ("Infinity", None, "-Infinity", True),
    ]


ITEMS = [
    {"id": number, "text": f'Dogs "chase" ] {number} }} cats\\.', "tags": [{"a": 1}]}
    for number in range(3000)
]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(ITEMS),
        "\ufeff" + json.dumps(ITEMS, indent=2).replace("\n", "\r\n"),
        "\n".join(map(json.dumps, ITEMS)),
    ],
    ids=["one line", "indented", "lines"],
)
def test_a_json_array_is_read(content):
    rows = records_of(succeed("parse", save("a.json", content), "-m", "fast"))
    assert [{name: row[name] for name in ITEMS[0]} for row in rows] == ITEMS


def test_our_own_json_is_read_and_a_broken_one_refused():
    succeed("parse", save("a.csv", "text\nDogs chase cats.\n"), "-o", "a.json")
    assert [row["object"] for row in records_of(succeed("triples", "a.json", "--column", "words"))] == [
        "cats"
    ]
    assert succeed("parse", save("b.json", " [ ]\n")) == ""
    assert "ends before its array" in refusal("parse", save("b.json", '[{"text": "Go."},\n'))
    assert "line 3" in refusal("parse", save("b.json", '[\n{"text": "Go."},\n{"text": Go}]'))


def test_a_folders_json_counts_only_without_other_data():
    save("in/dataset_info.json", '{"name": "reviews"}')
    assert texts_of(Path(save("in/a.csv", "text\nGo.\n")).parent) == ["Go."]
    assert texts_of(Path(save("all/a.json", '[{"text": "Go."}]')).parent) == ["Go."]


@pytest.mark.parametrize(
    ("head", "encoding", "text"),
    [
        ('<meta charset="windows-1252">', "cp1252", "Das Frühstück war nicht schön."),
        (
            "<META http-equiv=Content-Type content='text/html; charset=Shift_JIS'>",
            "shift_jis",
            "朝食はおいしかった。",
        ),
        ('<?xml version="1.0" encoding="KOI8-R"?>', "koi8_r", "Завтрак был очень вкусным."),
        ('<meta charset="iso-8859-1">', "utf-8", "Das Frühstück war nicht schön."),
    ],
)
def test_html_is_read_in_the_charset_that_it_declares(head, encoding, text):
    assert texts_of(save("a.html", f"{head}<p>{text}</p>".encode(encoding))) == [text]


TEXTS = ["Das Zimmer ist sauber, aber klein.", "Das Bett ist hart, aber breit."]


def test_a_csv_of_one_column_may_have_commas():
    assert texts_of(save("a.csv", f'text\n{TEXTS[0]}\n"{TEXTS[1]}"\n')) == TEXTS
    assert texts_of(save("a.csv", "\n".join(TEXTS)), "--no-header", column="column_1") == TEXTS


@pytest.mark.parametrize("row", ["{0};{1}", "{0};{1};3,5", "{0}|{1}", "{0}\t{1}", '{0},"{1}",a;b'])
def test_a_csv_without_a_header_is_cut_at_its_delimiter(row):
    save("a.csv", "".join(row.format(*pair) + "\n" for pair in enumerate(TEXTS)))
    assert texts_of("a.csv", "--no-header", "--column", 2, column="column_2") == TEXTS


def test_half_an_emoji_is_a_replacement_character(parser):
    [row] = records_of(succeed("parse", save("a.jsonl", r'{"text": "Dogs bark \ud83d"}')))
    assert (
        [word["form"] for word in row["words"]]
        == forms_of(parser, "Dogs bark \ud83d")
        == ["Dogs", "bark", "\ufffd"]
    )


def test_matches_are_counted_by_a_tables_columns():
    save(
        "a.csv", "Product,text\nA,Dogs chase the cats.\nB,Der Hund jagt die Katze.\nA,Cats chase the mice.\n"
    )
    request = "pattern { V -[obj]-> O }"
    assert deprs.count_matches(request, "a.csv", ["product", "V.upos", "detected_language"]) == {
        ("A", "VERB", "en"): 2,
        ("B", "VERB", "de"): 1,
    }
    assert (
        succeed("find", request, "a.csv", "--count", "Product", "--to", "csv") == "Product,count\nA,2\nB,1\n"
    )
    assert "no column 'price'" in refusal("find", request, "a.csv", "--count", "price")
