"""Where a version stands on its way into force, and who can move it on."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import QuerySet

from approvals.policy import signing
from approvals.policy.current import in_force
from approvals.policy.models import Capacity, Policy, PolicyState, Signature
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
    return Policy.objects.select_related("created_by").prefetch_related("signatures__signer").order_by("-number")


def is_overtaken(policy: Policy) -> bool:
    """Whether another version came into force while this one was pending."""
    return policy.state in signing.PENDING and (current := in_force()) is not None and policy.base_id != current.number


def signatures(policy: Policy) -> list[tuple[Capacity, Signature | None]]:
    given = {signature.capacity: signature for signature in policy.signatures.all()}
    return [(capacity, given.get(capacity)) for capacity in Capacity]


def lacks(policy: Policy, capacity: str, user: User) -> bool:
    """Whether it lacks this signature, and the person has given no other."""
    taken = any(each.capacity == capacity or each.signer_id == user.pk for each in policy.signatures.all())
    return policy.state == PolicyState.SUBMITTED and not taken


def waiting_for(user: User) -> list[Policy]:
    """The versions that the person can sign, and their own drafts."""
    capacities = [each for each in Capacity if roles.may(user, signing.signing_permission(each))]
    current = in_force()
    pending = loaded().filter(state__in=signing.PENDING, base=current.number if current else None)
    return [
        policy
        for policy in pending
        if any(lacks(policy, each, user) for each in capacities)
        or (policy.state == PolicyState.DRAFT and policy.created_by_id == user.pk)
    ]


def compared_with(policy: Policy) -> Policy | None:
    """The version in force or, for one that has been in force itself, the one that it replaced."""
    return policy.base if policy.in_force_at else Policy.objects.filter(state=PolicyState.IN_FORCE).first()


def withdrawal(policy: Policy) -> Withdrawal | None:
    """From the audit log, since a history record keeps only 100 characters of the reason."""
    event = AuditEvent.objects.filter(chain=chain_of(policy), kind="policy.withdrawn").first()
    return Withdrawal(event.at, event.actor, loads(event.data)["reason"]) if event else None


def is_editable(policy: Policy, user: User) -> bool:
    """Whether a new draft can be made from it."""
    return policy.state in (*signing.PENDING, PolicyState.IN_FORCE) and not is_overtaken(policy)
