"""Finds events by the labels of their chains, by customer and by time. Every way in has an index."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from core.audit import labels
from core.audit.models import AuditEvent, Label, PersonalData
from core.identity.models import User

FEW_CHAINS = 1000


def _within(events: QuerySet[AuditEvent], rows: QuerySet[Any]) -> QuerySet[AuditEvent]:
    """A rare term names its chains. A common one is soon met on the way back through time."""
    chains = list(rows.values_list("chain", flat=True)[: FEW_CHAINS + 1])
    if len(chains) <= FEW_CHAINS:
        return events.filter(chain__in=set(chains))
    return events.filter(Exists(rows.filter(chain=OuterRef("chain"))))


def find(
    *,
    terms: Iterable[str] = (),
    customer_id: str = "",
    person: User | None = None,
    start: datetime | None = None,
    end: datetime | None = None,
) -> QuerySet[AuditEvent]:
    """Newest first. Terms and people find only what has been sealed."""
    events = AuditEvent.objects.order_by("-at", "-number")
    if person:
        terms = [*terms, labels.term("person", person.pk)]
        events = events.filter(actor__startswith=f"staff:{person.pk}:")
    for term in terms:
        events = _within(events, Label.objects.filter(term=term))
    if customer_id:
        parts = PersonalData.objects.filter(customer_id=customer_id)
        # One person's reads share a chain, whichever customers they were about.
        others = PersonalData.objects.filter(chain=OuterRef("chain"), number=OuterRef("number"))
        events = _within(events, parts).exclude(Exists(others.exclude(customer_id__in=["", customer_id])))
    if start:
        events = events.filter(at__gte=start)
    return events.filter(at__lt=end) if end else events
