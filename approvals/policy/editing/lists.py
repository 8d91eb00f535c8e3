"""A list's entries from a spreadsheet, pasted or uploaded. What a spreadsheet may have altered is refused."""

import re
from collections.abc import Iterable, Iterator
from typing import IO, NoReturn

from django.utils.translation import gettext as _

from approvals.policy.values import SEPARATORS, read_entry
from approvals.rules.evaluation import comparable
from core.errors import Invalid, Problem
from core.formats import tables
from core.formats.tables import Cell, Row

MAX_ENTRIES = 5000
SHORTENED = re.compile(r"[0-9]([.,][0-9]+)?E\+[0-9]+", re.IGNORECASE)
NOT_A_VALUE = re.compile(r"""#+|#N/A|#[A-Z/0]+[!?]|[='"`].*""")
DATE = re.compile(
    r"[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{1,4}( [0-9:]+)?|([0-9]+年)?[0-9]+月[0-9]+日"
    r"|[0-9]{1,2}-(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(-[0-9]+)?"
    r"|(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)-[0-9]{2}"
)


def _entry(text: str) -> str:
    words = {"entry": text[:128]}
    if SHORTENED.fullmatch(text):
        raise ValueError(
            _("%(entry)s is a long number that a spreadsheet has shortened. Type it again as text.") % words
        )
    if NOT_A_VALUE.fullmatch(text):
        raise ValueError(_("%(entry)s is a formula, an error or in quotes. Give the value alone.") % words)
    if SEPARATORS.search(text):
        raise ValueError(_("Put each entry on a line of its own, without commas or quotes: %(entry)s") % words)
    return read_entry(text)


def _within_limit(entries: Iterable[str]) -> tuple[str, ...]:
    found: dict[str, None] = {}
    for entry in entries:
        found[entry] = None
        if len(found) > MAX_ENTRIES:
            raise ValueError(_("Give at most %(number)d entries.") % {"number": MAX_ENTRIES})
    return tuple(found)


def pasted(text: str) -> tuple[str, ...]:
    """A column, or one row with tabs. Raises ValueError."""
    rows = [[cell.strip() for cell in line.split("\t") if cell.strip()] for line in text.splitlines() if line.strip()]
    if len(rows) > 1 and any(len(row) > 1 for row in rows):
        raise ValueError(_("This has several rows and several columns. Paste one column, or one row."))
    return _within_limit(_entry(cell) for row in rows for cell in row)


def _refuse(message: str, line: int | None = None) -> NoReturn:
    raise Invalid([Problem((), message, line)]) from None


def _without_heading(rows: Iterator[Row]) -> Iterator[tuple[int, Cell]]:
    lines, columns = set(), set()
    for number, cells in rows:
        for column, cell in enumerate(cells):
            if cell is not None:
                lines.add(number)
                columns.add(column)
                if len(lines) > 1 and len(columns) > 1:
                    _refuse(_("The file has several columns. Give the heading of the one to read."), number)
                yield number, cell


def _under(heading: str, rows: Iterator[Row]) -> Iterator[tuple[int, Cell]]:
    wanted, column, width = comparable(heading, "text"), None, 0
    for number, cells in rows:
        matches = [place for place, cell in enumerate(cells) if comparable(str(cell or ""), "text") == wanted]
        if len(matches) > 1 or (column is not None and matches):
            _refuse(_("The heading “%(heading)s” is there twice. Keep only one.") % {"heading": heading}, number)
        if matches:
            column, width = matches[0], len(cells)
        elif column is not None and len(cells) > width:
            _refuse(_("This row has more cells than there are headings. An entry cannot hold a comma."), number)
        elif column is not None and column < len(cells) and cells[column] is not None:
            yield number, cells[column]
    if column is None:
        _refuse(_("No cell holds just the heading “%(heading)s”.") % {"heading": heading})


def _cell(number: int, cell: Cell) -> str:
    if not isinstance(cell, str) or DATE.fullmatch(cell):
        message = _(
            "%(entry)s is stored as a number, date or truth value, so it may have lost zeros or digits. "
            "Format the column as text and type it again, or paste the column under “Edit thresholds”."
        )
        _refuse(message % {"entry": cell}, number)
    try:
        return _entry(cell)
    except ValueError as error:
        _refuse(str(error), number)


def uploaded(file: IO[bytes], name: str, heading: str) -> tuple[str, ...]:
    """The column under `heading` or, without one, the file's only column or row. Raises Invalid."""
    rows = tables.rows(file, name)
    try:
        cells = _under(heading, rows) if heading else _without_heading(rows)
        entries = _within_limit(_cell(number, cell) for number, cell in cells)
    except ValueError as error:
        _refuse(str(error))
    return entries or _refuse(_("The file holds no entries."))
