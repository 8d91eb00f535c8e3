"""A month of the register as a file. The rows are read and written a batch at a time."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from core.audit.history import chain_of
from core.audit.trail import record
from core.formats import spreadsheets
from core.formats.spreadsheets import Cell, Table
from core.identity.models import User
from workflows.books import dates, differences, register, wording
from workflows.books.models import Line, LineKind, Period
from workflows.books.register import Month
from workflows.books.sides import BATCH

Rows = Iterator[Sequence[Cell]]


def export(period: Period, extension: str, *, by: User) -> StreamingHttpResponse:
    """CSV holds the lines. A workbook also holds their totals, the month's standing and its differences."""
    [month], last_line = register.months([period]), period.last_line
    # Bounded, so that the totals are those of these very lines even while more are posted.
    lines = period.lines.filter(pk__lte=last_line)
    if extension == "csv":
        write = partial(spreadsheets.write_csv, table=_lines(month, lines))
    else:
        tables = [_lines(month, lines), _totals(month, lines), _standing(month), _differences(month)]
        write = partial(spreadsheets.write_xlsx, tables=tables)
    with timezone.override(month.zone):
        response = spreadsheets.download(f"refund-register-{period.month}.{extension}", write)
    record(chain_of(period), "period.exported", by.actor, {"format": extension, "last_line": last_line})
    return response


def _local(at: datetime | None, zone: ZoneInfo) -> datetime | None:
    return at and at.astimezone(zone)


def _lines(month: Month, lines: QuerySet[Line]) -> Table:
    def rows() -> Rows:
        after = 0
        while batch := list(lines.filter(pk__gt=after).order_by("pk")[:BATCH]):
            after = batch[-1].pk
            for line in batch:
                yield [
                    line.pk,
                    dates.first_day(line.period_id),
                    line.get_kind_display(),
                    line.order_id,
                    line.payment_reference,
                    line.vendor_reference,
                    line.currency,
                    line.money.amount,
                    wording.approvers(line),
                    line.policy_number,
                    *(_local(at, month.zone) for at in (line.requested_at, line.settled_at, line.posted_at)),
                    line.key,
                    str(line.task_id or ""),
                    line.policy_digest,
                ]

    columns = {
        _("Line"): 8,
        _("Month"): 12,
        _("Kind"): 20,
        _("Order"): 24,
        _("Payment reference"): 32,
        _("Vendor's reference"): 24,
        _("Currency"): 10,
        _("Amount"): 14,
        _("Approvers"): 26,
        _("Policy"): 8,
        _("Requested"): 20,
        _("Settled"): 20,
        _("Posted"): 20,
        _("Key"): 38,
        _("Task id"): 38,
        _("Policy digest"): 68,
    }
    return Table(_("Lines"), columns, rows())


def _totals(month: Month, lines: QuerySet[Line]) -> Table:
    columns = {_("Currency"): 10, _("Lines"): 8, **{str(label): 20 for label in LineKind.labels}, _("Net"): 16}
    rows: Rows = (
        [total.currency, total.lines, *(part.amount for part in total.parts.values()), total.net.amount]
        for total in register.totals(lines)[month.period.month]
    )
    return Table(_("Totals"), columns, rows)


def _standing(month: Month) -> Table:
    def rows() -> Rows:
        period = month.period
        yield [_("Month"), period.month]
        yield [_("Time zone"), month.zone.key]
        yield [_("State"), wording.standing(month)]
        yield [_("Reconciliation"), f"{wording.verdict(month)}. {wording.coverage(month.books)}"]
        yield from ([_("Still open"), text] for text in wording.doubts(month.doubts))
        if at_closing := month.doubts_at_closing:
            yield [_("Closed by"), str(period.closed_by)]
            yield [pgettext("when", "Closed"), _local(period.closed_at, month.zone)]
            yield [_("Note"), period.note]
            yield from ([_("Open at closing"), text] for text in wording.doubts(at_closing))
        yield [_("Exported"), _local(timezone.now(), month.zone)]

    return Table(_("State"), {_("Item"): 18, _("Value"): 100}, rows())


def _differences(month: Month) -> Table:
    def rows() -> Rows:
        for each in register.differences_of(month.period).order_by("case__opened_at").iterator(BATCH):
            row: list[Cell] = [str(each), each.order_id]
            for side in (differences.our_side(each), each.theirs):
                row += [side.reference, side.money.currency, side.money.amount] if side else [None] * 3
            times = [_local(at, month.zone) for at in (each.case.opened_at, each.case.closed_at)]
            yield [*row, *times, str(each.closed_by or ""), each.explanation]

    columns = {
        _("Difference"): 54,
        _("Order"): 24,
        _("Our reference"): 24,
        _("Our currency"): 14,
        _("Our amount"): 14,
        _("Vendor's reference"): 24,
        _("Vendor's currency"): 18,
        _("Vendor's amount"): 18,
        _("Found"): 20,
        pgettext("when", "Closed"): 20,
        _("Closed by"): 16,
        _("Explanation"): 60,
    }
    return Table(_("Differences"), columns, rows())
