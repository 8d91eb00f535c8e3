"""Lists from spreadsheets."""

from datetime import date
from io import BytesIO

import pytest
from openpyxl import Workbook

from approvals.policy.editing import lists
from core.errors import Invalid


def read(rows, heading="Code"):
    if isinstance(rows, str):
        return lists.uploaded(BytesIO(rows.encode()), "list.csv", heading)
    book, file = Workbook(), BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return lists.uploaded(file, "list.xlsx", heading)


@pytest.mark.parametrize("text", ["010\r\n自营\r\n\r\n010\r\n", "010\t\t自营\r\n", "\t010\n\t自营\t"])
def test_a_pasted_column_or_row(text):
    assert lists.pasted(text) == ("010", "自营")


@pytest.mark.parametrize(
    ("text", "cause"),
    [("a\tb\nc\td", "several columns"), ("1.23457E+17", "shortened"), ('"a\nb"', "in quotes"), ("#N/A", "an error")],
)
def test_a_paste_that_is_not_a_list(text, cause):
    with pytest.raises(ValueError, match=cause):
        lists.pasted(text)


@pytest.mark.parametrize(
    ("rows", "heading"),
    [
        ("\ufeffBlocked types\n\nName,code \nOne,010\nNone,\nTwo,123456789012345678\n", "Code"),
        ("Name;Code\r\nOne;010\r\nTwo;123456789012345678", "Code"),
        ("010,123456789012345678", ""),
        ([["Blocked types"], [], ["Since", "Code"], [date(2026, 1, 2), "010"], [3, "123456789012345678"]], "Code"),
        ([[None, "010"], [None, "123456789012345678"]], ""),
    ],
)
def test_a_column_is_read_as_it_was_typed(rows, heading):
    assert read(rows, heading) == ("010", "123456789012345678")


@pytest.mark.parametrize(
    ("rows", "heading", "cause"),
    [
        ([["Code"], ["A"], [10]], "Code", "line 3: 10 is stored as a number"),
        ([["Code"], [date(2026, 3, 1)]], "Code", "line 2: 2026-03-01"),
        ("Code\n1-Mar", "Code", "line 2: 1-Mar is stored as a number, date"),
        ("Code\n1.23457E+17", "Code", "line 2: .*shortened"),
        ("Code\nA,B", "Code", "line 2: .*more cells"),
        ("Code\nA\nCode\nB", "Code", "line 3: .*twice"),
        ("Kind\nA", "Code", "No cell holds just the heading"),
        ("A,B\nC,D", "", "several columns"),
        ("Code\n", "Code", "no entries"),
        pytest.param("\n".join(f"A{number}" for number in range(5001)), "", "at most 5000", id="too many"),
    ],
)
def test_what_may_have_been_altered_is_refused(rows, heading, cause):
    with pytest.raises(Invalid, match=cause):
        read(rows, heading)
