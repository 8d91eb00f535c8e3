"""Closes a month. From then on nothing is posted to it, and the database refuses to change it."""

from django.utils import timezone
from django.utils.translation import gettext as _

from core.audit.history import chain_of
from core.audit.trail import record
from core.errors import Conflict, Invalid, Problem
from core.formats.masking import mask
from core.identity import roles
from core.identity.models import User
from workflows.books import opening, posting, register
from workflows.books.models import Period

CLOSE = "workflows.close_period"


def close(name: str, *, last_line: str, note: str = "", by: User) -> None:
    """`last_line` is the period's as the person saw it. A month that is not fully reconciled needs a `note`."""
    roles.require(by, CLOSE)
    posting.post()
    with opening.locked():
        period = Period.objects.get(month=name)
        [month] = register.months([period])
        if period.closed_at:
            raise Conflict(_("%(person)s has closed this already.") % {"person": period.closed_by})
        if not month.has_ended:
            raise Conflict(_("This month has not ended."))
        if earlier := Period.objects.filter(month__lt=name, closed_at=None).order_by("month").first():
            raise Conflict(_("Months are closed in order. Close %(month)s first.") % {"month": earlier})
        if period.last_line != last_line:
            raise Conflict(_("The figures have changed since you opened them. Look at them again."))
        if not month.is_reconciled and not note.strip():
            raise Invalid([Problem(("note",), _("It is not fully reconciled. Say why it is closed all the same."))])
        period.closed_at, period.closed_by, period.note = timezone.now(), by, mask(note.strip())
        period.time_zone, period.doubts = month.zone.key, month.doubts._asdict()
        period.totals = [total._asdict() for total in month.totals]
        period.save()
        closed = {field: getattr(period, field) for field in ("time_zone", "totals", "doubts", "note")}
        record(chain_of(period), "period.closed", by.actor, closed | {"last_line": last_line})
