import csv
import re
from decimal import Decimal
from io import BytesIO, StringIO

from hypothesis import example, given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from core.formats import spreadsheets
from core.formats.spreadsheets import Table


def written(write, table):
    write(file := BytesIO(), table)
    return BytesIO(file.getvalue())


@settings(max_examples=60)
@given(st.lists(st.text("=+-@＝＋'\"\t\n ,;019eE.aZ退", min_size=1), min_size=1, max_size=10))
@example(["=SUM(A1)", " =1", "#N/A", "12345678901234567890", "1e5", "007", "2026-03-01"])
def test_text_comes_back_as_the_same_text(texts):
    table = Table("T", {"Text": 10}, [[text] for text in texts])
    cells = load_workbook(written(spreadsheets.write_xlsx, [table]))["T"]["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in texts]

    content = written(spreadsheets.write_csv, table).read().decode("utf-8-sig")
    fields = [row[0] for row in csv.reader(StringIO(content, newline=""))][1:]
    assert [field.removeprefix("'") for field in fields] == texts
    assert not any(re.match(r"\s*[=+\-@＝＋]|\d+(e\d+)?\Z", field) for field in fields)


def test_amounts_are_numbers_and_a_control_character_breaks_nothing():
    table = Table("T", {"A": 5, "B": 5, "C": 5}, [[Decimal("-59.10"), Decimal("700"), "a\x07"]])
    cells = load_workbook(written(spreadsheets.write_xlsx, [table]))["T"][2]
    assert [(cell.value, cell.number_format) for cell in cells] == [
        (-59.1, "#,##0.00"),
        (700, "#,##0"),
        ("a\ufffd", "@"),
    ]
    assert written(spreadsheets.write_csv, table).read().decode().endswith('-59.10,700,"a\ufffd"\r\n')


def test_a_table_too_long_for_a_sheet_goes_on_in_another(monkeypatch):
    monkeypatch.setattr(spreadsheets, "SHEET_ROWS", 3)
    book = load_workbook(written(spreadsheets.write_xlsx, [Table("T", {"N": 5}, [[n] for n in range(5)])]))
    assert [[value for (value,) in sheet.values] for sheet in book] == [["N", 0, 1], ["N", 2, 3], ["N", 4]]
