"""Arrow columns and tables."""

import polars as pl
import pyarrow as pa
import pytest
from support import TEXTS, as_rows

import deprs
from deprs.reports import Observer
from deprs.tables import in_slices, table_options

CELLS = [TEXTS[0], None, "", TEXTS[1], TEXTS[2], TEXTS[0]]
TOKENS = [["She", "left"], None, [], ["Go"]]
COLUMNS = {
    "string": pa.array(CELLS),
    "large": pa.array(CELLS, pa.large_string()),
    "view": pa.array(CELLS, pa.string_view()),
    "dictionary": pa.array(CELLS).dictionary_encode(),
    "chunked": pa.chunked_array([CELLS[:2], [], CELLS[2:]], pa.string()),
    "sliced": pa.array(["before", *CELLS, "after"]).slice(1, len(CELLS)),
    "sliced large": pa.array(["before", *CELLS, "after"], pa.large_string()).slice(1, len(CELLS)),
    "polars": pl.Series(CELLS),
    "polars categorical": pl.Series(CELLS, dtype=pl.Categorical),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_every_kind_of_text_column_gives_the_parses_of_lists(parser, name):
    words = parser.parse_arrow(COLUMNS[name])
    words.validate(full=True)
    assert words.type == deprs.tables.words_type()
    assert words.to_pylist() == [None if d.text is None else as_rows(d) for d in parser.parse_text(CELLS)]


@pytest.mark.parametrize(
    "column",
    [
        pa.array(TOKENS),
        pa.array([["before"], *TOKENS], pa.large_list(pa.large_string())).slice(1),
        pa.array(TOKENS, pa.list_view(pa.string_view())),
        pl.Series(TOKENS),
    ],
)
def test_token_lists_are_one_sentence_each(parser, column):
    first, null, empty, last = parser.parse_arrow(column).to_pylist()
    assert [(w["form"], w["head"], w["sentence"], w["start"]) for w in first] == [
        ("She", 2, 0, None),
        ("left", 0, 0, None),
    ]
    assert (null, empty, len(last)) == (None, [], 1)


def test_the_schema_is_as_documented(parser):
    fields = parser.parse_arrow(["Hi"], confidence=True).type.value_type
    assert " ".join(f"{field.name}:{field.type}" for field in fields) == (
        "sentence:int32 id:int32 form:string lemma:string upos:string xpos:string feats:string "
        "head:int32 deprel:string start:int32 end:int32 head_prob:float misc:string"
    )


def test_no_rows_and_only_nulls(parser):
    assert parser.parse_arrow(pa.chunked_array([], pa.string())).to_pylist() == []
    assert parser.parse_arrow(pa.nulls(2)).to_pylist() == [None, None]


def test_batch_size_and_threads_change_nothing(parser):
    assert (
        deprs.load(threads=4).parse_arrow(pa.array(CELLS * 700)).to_pylist()
        == parser.parse_arrow(CELLS).to_pylist() * 700
    )


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        (pa.array([b"Fine", b"caf\xe9", None]).view(pa.string()), "not UTF-8"),
        (pa.array([["Fine"], ["a", None], None]), "null"),
        (pa.array([["Fine"], ["a\tb"], None]), "tab"),
    ],
    ids=range(3),
)
def test_a_bad_row_differs_from_a_null_one(parser, column, cause):
    with pytest.raises(deprs.InputError, match=f"index 1: .*{cause}"):
        parser.parse_arrow(column)
    fine, bad, null = parser.parse_arrow(column, on_error="skip").to_pylist()
    assert (len(fine["words"]), fine["error"], bad["words"]) == (1, None, None)
    assert cause in bad["error"]
    assert null == {"words": None, "error": None}


def test_other_columns_are_refused(parser):
    with pytest.raises(deprs.InputError, match="found bool"):
        parser.parse_arrow(pa.array([True]))
    with pytest.raises(deprs.InputError, match="found struct"):
        parser.parse_arrow(pa.array([{"a_string_b": "x"}]))


def test_numbers_are_the_text_that_spells_them(parser):
    assert [row[0]["form"] for row in parser.parse_arrow(pa.array([42, 7])).to_pylist()] == ["42", "7"]


def test_exploding_keeps_rows_without_words(parser):
    table = pl.DataFrame({"id": [7, 8, 9], "text": ["She left", None, ""], "form": ["a", "b", "c"]})
    with pytest.warns(deprs.DataWarning, match="input_form"):
        rows = deprs.tables.parse_table(parser, table, explode=True).select(
            ["id", "input_form", "word_id", "form"]
        )
    assert [tuple(row.values()) for row in rows.to_pylist()] == [
        (7, "a", 1, "She"),
        (7, "a", 2, "left"),
        (8, "b", None, None),
        (9, "c", None, None),
    ]


def test_long_documents_are_parsed_a_few_at_a_time(parser):
    table = pa.table({"id": range(7), "Text": [text and text + " " * 1_500_000 for text in [*CELLS, "Go."]]})
    pieces = list(in_slices(parser, table, None, table_options(None, "text", {"explode": True}), Observer()))
    assert len(pieces) > 2
    assert pa.concat_tables(pieces) == deprs.tables.parse_table(parser, table, explode=True)
    [empty] = in_slices(parser, table.slice(0, 0), None, table_options(None, "text", {}), Observer())
    assert empty.column_names == ["id", "Text", "words", "detected_language"]
