"""The books' one row, and the lock under which lines are posted and months are closed."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Max, Min
from django.utils import timezone

from approvals.policy.models import Signature
from workflows.books import dates
from workflows.books.models import Books, Period

CHAIN = "books"
DAILY_AT = timedelta(hours=2)


def next_run(after: datetime) -> datetime:
    zone = dates.zone()
    return dates.start_of((after - DAILY_AT).astimezone(zone).date() + timedelta(days=1), zone) + DAILY_AT


def books() -> Books:
    """They open on the day of the first signature of a policy: what the vendor did before is not ours to explain."""
    if found := Books.objects.first():
        return found
    return open_on(Signature.objects.aggregate(first=Min("signed_at"))["first"] or timezone.now())


def open_on(day_of: datetime) -> Books:
    """It changes nothing if they are open already."""
    now, zone = timezone.now(), dates.zone()
    opened_at = dates.start_of(day_of.astimezone(zone).date(), zone)
    values = {"opened_at": opened_at, "reconciled_until": opened_at, "due_at": next_run(now + timedelta(days=1))}
    with transaction.atomic():
        add_months(opened_at)
        return Books.objects.get_or_create(pk=1, defaults=values)[0]


def add_months(opened_at: datetime) -> None:
    """A month without a refund is closed like any other, so it needs its row."""
    zone = dates.zone()
    months, current = [dates.month_of(opened_at, zone)], dates.month_of(timezone.now(), zone)
    while months[-1] < current:
        months.append(dates.following(months[-1]))
    Period.objects.bulk_create([Period(month=month) for month in months], ignore_conflicts=True)


class OpenMonths:
    """Says where things land. It is true only while the books are locked."""

    def __init__(self) -> None:
        self.zone = dates.zone()
        last_closed = Period.objects.exclude(closed_at=None).aggregate(last=Max("month"))["last"]
        self._first = dates.following(last_closed) if last_closed else ""
        self._periods: dict[str, Period] = {}

    def month_of(self, at: datetime) -> str:
        """A vendor's clock may be ahead of ours."""
        return dates.month_of(min(at, timezone.now()), self.zone)

    def period_for(self, at: datetime) -> Period:
        month = max(self.month_of(at), self._first)
        if month not in self._periods:
            self._periods[month] = Period.objects.get_or_create(month=month)[0]
        return self._periods[month]


@contextmanager
def locked() -> Iterator[OpenMonths]:
    row = Books.objects.filter(pk=books().pk)
    with transaction.atomic():
        row.select_for_update().get()
        yield OpenMonths()
