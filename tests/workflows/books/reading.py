"""What the tests of the books look at."""

from io import StringIO

from django.core.management import call_command

from approvals.limits.models import Request
from core.cases.models import Case
from workflows.books.models import Difference, Line

PERSON = "WAITING_FOR_APPROVAL"


def run(*command):
    said = StringIO()
    call_command(*command, stdout=said)
    return said.getvalue()


def kinds():
    return sorted(Difference.objects.values_list("kind", flat=True))


def open_cases():
    return sorted(Case.objects.filter(closed_at=None).values_list("kind", "cause"))


def lines():
    return [(line.kind, str(line.money)) for line in Line.objects.order_by("pk")]


def in_our_ledger(order):
    """The minor units that count against the order."""
    made = Request.objects.filter(subject=f"order:{order}", state__in=["made", "sending"])
    return sorted(made.values_list("minor", flat=True))


def last_reference(shop):
    return shop.sandbox.refunds()[-1]["reference"]
