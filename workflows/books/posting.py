"""Gives our own refunds their lines in the register. They are found by state, so none is missed or posted twice."""

from collections import defaultdict
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet

from approvals.reviews.models import Answer
from workflows.books import opening, sides
from workflows.books.models import Difference, Kind, Line, LineKind
from workflows.engine.models import Effect
from workflows.engine.states import EffectState

LATE_COMMITS = timedelta(minutes=2)
STATES = {
    LineKind.REFUND: [EffectState.APPLIED, EffectState.REVERSED],
    LineKind.REVERSAL: [EffectState.REVERSED],
}


def recent() -> Q:
    """Spares a look at every effect there is. The daily reconciliation and the closing of a month look at all."""
    newest = Line.objects.filter(kind=LineKind.REFUND).order_by("-settled_at").values_list("settled_at", flat=True)
    return Q(settled_at__gte=at - LATE_COMMITS) if (at := newest.first()) else Q()


def unposted(among: Q, kind: LineKind = LineKind.REFUND) -> QuerySet[Effect]:
    posted = Line.objects.filter(effect_key=OuterRef("key"), kind=kind)
    return sides.refund_effects().filter(among, ~Exists(posted), state__in=STATES[kind])


def post(among: Q | None = None) -> None:
    for kind in STATES:
        keys = unposted(among or Q(), kind).order_by("settled_at").values_list("key", flat=True)
        for batch in sides.batches(keys):
            with opening.locked() as months:
                effects = unposted(Q(key__in=batch), kind).select_related("record", "task").order_by("settled_at")
                Line.objects.bulk_create(_lines(list(effects), kind, months))


def _lines(effects: list[Effect], kind: LineKind, months: opening.OpenMonths) -> list[Line]:
    approvals = defaultdict(list)
    reviews = [effect.review_id for effect in effects if effect.review_id]
    for answer in Answer.objects.filter(review__in=reviews, approves=True).select_related("by"):
        approvals[answer.review_id].append(answer)
    is_reversal = kind == LineKind.REVERSAL
    reversed_at = _vendors_dates(effects) if is_reversal else {}
    lines = []
    for effect in effects:
        assert effect.settled_at and effect.minor is not None
        decision, at = effect.record.decision, effect.settled_at
        answers = approvals[effect.review_id] if effect.review_id else []
        approvers = [answer.by.username for answer in answers if not answer.voided_at or answer.voided_at > at]
        if is_reversal:
            at = max(at, reversed_at.get(effect.key) or effect.taken_back_at or at)
        lines.append(
            Line(
                period=months.period_for(at),
                kind=kind,
                effect_key=effect.key,
                task_id=effect.task_id,
                key=str(effect.key),
                order_id=sides.order_of(effect.subject),
                payment_reference=str(decision.proposal.writes[0].facts.get("payment_reference") or ""),
                vendor_reference=effect.reference,
                currency=effect.currency,
                minor=-effect.minor if is_reversal else effect.minor,
                approvers=approvers,
                policy_number=decision.policy_number,
                policy_digest=decision.policy_digest,
                requested_at=effect.task.created_at,
                settled_at=at,
            )
        )
    return lines


def _vendors_dates(effects: list[Effect]) -> dict[UUID | None, datetime | None]:
    """A reversal belongs to the day that the vendor gives, which may be before the day that we found it."""
    found = Difference.objects.filter(kind=Kind.REVERSED, effect_key__in=[effect.key for effect in effects])
    return dict(found.values_list("effect_key", "theirs__changed_at"))
