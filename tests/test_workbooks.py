"""Excel's workbooks, as openpyxl writes and reads them."""

import datetime as dt
import json
from pathlib import Path

import pytest
from support import invoke, records_of, refusal, save, succeed

openpyxl = pytest.importorskip("openpyxl", reason="needs openpyxl, of the test extra")


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "Old" else "visible"
        for row in rows:
            sheet.append(row)
    book.save("a.xlsx")
    return "a.xlsx"


def cells_of(path):
    return list(openpyxl.load_workbook(path).active.iter_rows())


def test_titles_sheets_and_typed_cells_are_read():
    header = ["id", "Text", "stars", "day", "ok", "zip"]
    workbook(
        May=[
            ["Reviews"],
            [],
            header,
            [1, "Dogs bark.", 4.5, dt.date(2024, 5, 1), True, "007"],
            [],
            [2, 4711, 3],
        ],
        Notes=[["Made by Ann"]],
        Old=[["text"], ["Outdated."]],
        June=[[None, "text", "id", "zip"], [None, "Cats sleep.", 3, 12]],
    )
    result = invoke("parse", "a.xlsx")
    assert [[row[name] for name in [*header, "sheet"]] for row in records_of(result.stdout)] == [
        [1, "Dogs bark.", 4.5, "2024-05-01", True, "007", "May"],
        [2, "4711", 3.0, None, None, None, "May"],
        [3, "Cats sleep.", None, None, None, "12", "June"],
    ]
    assert "in row 3" in result.stderr and "'Notes' (no column 'text'), 'Old' (hidden)" in result.stderr


def test_a_sheet_may_lack_a_header_and_a_missing_column_is_named():
    workbook(Sheet=[[1, "Dogs bark."]])
    assert records_of(succeed("parse", "a.xlsx", "--no-header", "--column", 2))[0]["column_2"] == "Dogs bark."
    assert "the columns are '1', 'Dogs bark.'" in refusal("parse", "a.xlsx")
    assert "not a readable .xlsx" in refusal("parse", save("b.xlsx", "text\nGo.\n"))


def test_values_keep_their_types_and_text_stays_text():
    values = ["=1+1", "007", "a\nb", 2.5, 7, True, dt.datetime(2024, 5, 1, 12, 30)]
    book = openpyxl.load_workbook(workbook(Sheet=[["text", *"abcdefg"], ["Dogs chase cats.", *values]]))
    book.active["B2"].data_type = "s"
    book.save("a.xlsx")
    succeed("triples", "a.xlsx", "-o", "b.xlsx")
    header, row = cells_of("b.xlsx")
    assert [cell.value for cell in row[:7]] == values
    assert row[0].data_type == "s" and row[[cell.value for cell in header].index("object")].value == "cats"
    succeed("triples", "a.xlsx", "-o", "c.xlsx", "--threads", 3)
    assert Path("b.xlsx").read_bytes() == Path("c.xlsx").read_bytes()


def test_a_long_key_keeps_its_digits():
    succeed(
        "triples", save("a.jsonl", '{"id": 1234567890123456789, "text": "Dogs chase cats."}'), "-o", "a.xlsx"
    )
    assert cells_of("a.xlsx")[1][0].value == "1234567890123456789"


def test_what_a_sheet_cannot_hold_is_refused():
    table = save("a.jsonl", json.dumps({"note": "a" * 40_000, "text": "Dogs chase cats."}))
    assert "'note' has more than the 32767 characters" in refusal("triples", table, "-o", "a.xlsx")
    assert "--explode" in refusal("parse", table, "-o", "a.xlsx")
    assert not Path("a.xlsx").exists()
