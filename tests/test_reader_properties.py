"""Properties of the readers that are written in Python. The core's tests have those of the others."""

import csv
import io
import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import model_of, save

import deprs
from deprs.training.vectors import read_vectors

pytestmark = pytest.mark.filterwarnings("ignore::deprs.DataWarning")
seeded = settings(
    derandomize=True, max_examples=200, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
PARSER = deprs.load(model_of("context"))
CELLS = st.text(st.sampled_from("ab1 é字,;|\t\"'\\\n\r\u2028"), max_size=8)


def parsed(name, content, **options):
    deprs.parse_files(PARSER, save(name, content), "out.jsonl", **options)
    return [json.loads(line) for line in Path("out.jsonl").read_bytes().split(b"\n")[:-1]]


def noise(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=25).map("".join)


@seeded
@given(
    st.lists(st.tuples(CELLS, CELLS), max_size=5),
    st.sampled_from([("a.csv", ","), ("a.csv", ";"), ("a.tsv", "\t")]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_a_csv_writer_wrote_comes_back(cells, layout, quoting):
    rows, text = [(str(id), *row) for id, row in enumerate(cells)], io.StringIO()
    csv.writer(text, delimiter=layout[1], quoting=quoting).writerows([("id", "text", "note"), *rows])
    try:
        records = parsed(layout[0], text.getvalue())
    except deprs.InputError as error:
        # A file whose quotes can be read in two ways is refused until one is named.
        assert "--quoting" in str(error)
        records = parsed(layout[0], text.getvalue(), quoting="csv")
    assert [(r["id"], r["text"], r["note"]) for r in records] == rows


@seeded
@given(
    noise('{"text":', '"a"', "}", "[", "]", ",", "\n", "1e999", "NaN", '"words":', '"\\ud800"', "null", " ")
)
def test_every_json_line_keeps_its_place(content):
    lines = [line for line in content.split("\n") if line.strip()]
    records = parsed("a.jsonl", '{"text": "First"}\n' + content, on_error="skip")
    assert len(records) == 1 + len(lines)
    assert all(record["words"] is None for record in records if record["error"])


@seeded
@given(noise('"', ",", "\t", "\n", "\r", "a", " ", "Z"), st.sampled_from(["a.csv", "a.tsv"]))
def test_no_text_of_a_damaged_table_is_lost(content, name):
    header = "id,text\n" if name == "a.csv" else "id\ttext\n"
    records = parsed(name, header + content, on_error="skip")
    assert "".join(f"{record['id']}{record['text']}" for record in records).count("Z") == content.count("Z")


@seeded
@given(noise("2 2\n", "1 0\n", "a", " ", "1", "-.5", "1e99", "nan", "\n", "\x00\x00\x7f\x7f", "é"))
def test_any_vector_file_is_read_or_refused(content):
    try:
        words, vectors = read_vectors(save("vectors", content), 10, set())
    except deprs.InputError as error:
        assert error.file == "vectors"
    else:
        assert vectors.shape[0] == len(words) > 0
