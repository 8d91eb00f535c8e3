"""Where a version stands on its way into force, and who can move it on."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from django.db.models import QuerySet

from approvals.policy import obstacles, schedule, signing
from approvals.policy.models import LIVE, PENDING, Capacity, Policy, PolicyState, Signature
from core.audit.history import chain_of
from core.audit.models import AuditEvent
from core.formats.jsontext import loads
from core.identity import roles
from core.identity.models import User


class Withdrawal(NamedTuple):
    at: datetime
    actor: str
    reason: str


def loaded() -> QuerySet[Policy]:
    """With states that are true now, even if no worker runs."""
    schedule.catch_up()
    return Policy.objects.select_related("created_by").prefetch_related("signatures__signer").order_by("-number")


def listed(policies: Iterable[Policy]) -> list[Policy]:
    """With the roles of all their signers read at once, since a signature counts only while its signer has one."""
    policies = list(policies)
    roles.load([signature.signer for policy in policies for signature in policy.signatures.all()])
    return policies


def is_overtaken(policy: Policy) -> bool:
    """Whether what it was made from gave way to another version, or ended, while this one was pending."""
    return policy.state in PENDING and bool(obstacles.outdated(policy, schedule.calendar()))


def obstacle(policy: Policy, calendar: schedule.Calendar | None = None) -> str:
    """Why a pending version can go no further as it is."""
    if policy.state not in PENDING:
        return ""
    calendar = calendar or schedule.calendar()
    return (
        obstacles.overtaken(policy, calendar)
        or obstacles.too_late(policy, calendar.at)
        or obstacles.cancels_lasting(policy, calendar)
    )


def signatures(policy: Policy) -> list[tuple[Capacity, Signature | None]]:
    given = {signature.capacity: signature for signature in policy.signatures.all() if signing.counts(signature)}
    return [(capacity, given.get(capacity)) for capacity in Capacity]


def lacks(policy: Policy, capacity: str, user: User) -> bool:
    """Whether it lacks this signature, and the person has given no other."""
    if policy.state != PolicyState.SUBMITTED or not roles.may(user, signing.signing_permission(capacity)):
        return False
    return not any(given and (each == capacity or given.signer_id == user.pk) for each, given in signatures(policy))


def waiting_for(user: User) -> list[Policy]:
    """The versions that the person can sign, and their own drafts."""
    policies, calendar = loaded(), schedule.calendar()
    return [
        policy
        for policy in listed(policies.filter(state__in=PENDING, base=calendar.standing))
        if (any(lacks(policy, each, user) for each in Capacity) and not obstacle(policy, calendar))
        or (policy.state == PolicyState.DRAFT and policy.created_by_id == user.pk)
    ]


def compared_with(policy: Policy) -> Policy | None:
    """Never a temporary version, against which limits that would outlast it would look unchanged."""
    return schedule.standing() if policy.state in PENDING else policy.base


def replaced(policy: Policy) -> list[Policy]:
    """The scheduled or temporary versions that it stops or, for a draft, would stop."""
    if policy.state == PolicyState.DRAFT:
        return schedule.calendar().replaced(policy)
    return list(Policy.objects.filter(number__in=policy.replaces).order_by("number"))


def withdrawal(policy: Policy) -> Withdrawal | None:
    """From the audit log, since a history record keeps only 100 characters of the reason."""
    event = AuditEvent.objects.filter(chain=chain_of(policy), kind__in=["policy.withdrawn", "policy.declined"]).first()
    return Withdrawal(event.at, event.actor, loads(event.data)["reason"]) if event else None


def is_editable(policy: Policy, user: User) -> bool:
    """Whether a new draft can be made from it."""
    return policy.state in (*PENDING, *LIVE) and not is_overtaken(policy)
