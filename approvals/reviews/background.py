"""What else a supervisor should know of this customer and this order."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import Q

from approvals.limits.models import Request
from approvals.limits.outside import is_outside
from approvals.reviews import origins
from approvals.reviews.models import Answer, Review
from core.formats.money import Money

RECENT = 8


class Earlier(NamedTuple):
    at: datetime
    order: str
    money: Money
    state: str
    label: str
    link: str
    same_order: bool


def _subjects(review: Review) -> set[str]:
    return {write.subject for write in review.decision.proposal.writes}


def recent_refunds(review: Review) -> list[Earlier]:
    theirs = Q(customer_id=review.case.customer_id) | Q(subject__in=_subjects(review))
    requests = Request.objects.filter(theirs).exclude(origin=review.origin)
    return [
        Earlier(
            at=each.at,
            order=each.subject.partition(":")[2],
            money=Money.from_minor(each.minor, each.currency),
            state=each.state,
            label=each.get_state_display(),
            link="" if is_outside(each.origin) else origins.provider.link(each.origin),
            same_order=each.subject in _subjects(review),
        )
        for each in requests.exclude(currency="").order_by("-at")[:RECENT]
    ]


def rejections(review: Review) -> list[Answer]:
    """On the same order, however long ago: asking again is the easy way round a no."""
    refusals = Answer.objects.filter(approves=False, review__subject__in=_subjects(review)).exclude(review=review)
    return list(refusals.select_related("by", "review__record").order_by("-at")[:RECENT])
