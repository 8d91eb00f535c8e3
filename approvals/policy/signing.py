"""Draft, submit, sign. A policy comes into force when two different people have signed its digest."""

from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext as _

from approvals.policy.document import PolicyDocument
from approvals.policy.lint import lint
from approvals.policy.models import Capacity, Policy, PolicyState, Signature
from core.audit.history import chain_of
from core.audit.trail import record
from core.errors import Conflict
from core.identity import roles
from core.identity.models import User
from core.versions.models import Version

DRAFT = "approvals.draft_policy"
PENDING = (PolicyState.DRAFT, PolicyState.SUBMITTED)

drafted = Signal()


def signing_permission(capacity: str) -> str:
    return f"approvals.sign_for_{capacity}"


def _lock(policy: Policy | None = None) -> Policy | None:
    """Makes policy changes take turns, reloads `policy`, and gives the one in force."""
    list(Policy.objects.select_for_update().filter(state__in=[*PENDING, PolicyState.IN_FORCE]).order_by("pk"))
    if policy:
        policy.refresh_from_db()
    return Policy.objects.filter(state=PolicyState.IN_FORCE).first()


def _save(policy: Policy, state: PolicyState, by: User | None, reason: str = "") -> None:
    policy.state = state
    policy._history_user, policy._change_reason = by, reason[:100]  # type: ignore[attr-defined]
    policy.save()


def _require_state(policy: Policy, *states: PolicyState) -> None:
    if policy.state not in states:
        raise Conflict(_("This version is now: %(state)s.") % {"state": policy.get_state_display()})


def _require_current(policy: Policy, in_force: Policy | None) -> None:
    if in_force and policy.base_id != in_force.pk:
        message = _("Version %(number)d came into force after this one was drafted. Draft the change again from it.")
        raise Conflict(message % {"number": in_force.number}, code="stale")


@transaction.atomic
def draft(document: PolicyDocument, *, note: str = "", edits: Policy | None = None, by: User | None) -> Policy:
    """`edits` is the version that the change was made from. If it was still pending, it is withdrawn."""
    if by:
        roles.require(by, DRAFT)
    document = lint(document.as_data())
    in_force = _lock(edits)
    if in_force and in_force.digest == document.digest:
        raise Conflict(_("This is the same as the policy in force."), code="unchanged")
    if edits and edits != in_force:
        _require_state(edits, *PENDING)
        _require_current(edits, in_force)
        _save(edits, PolicyState.WITHDRAWN, by)
    policy = Policy(version=Version.store("policy", document.as_data()), base=in_force, note=note, created_by=by)
    _save(policy, PolicyState.DRAFT, by)
    drafted.send(Policy, policy=policy)
    return policy


@transaction.atomic
def submit(policy: Policy, *, by: User) -> None:
    roles.require(by, DRAFT)
    in_force = _lock(policy)
    _require_state(policy, PolicyState.DRAFT)
    _require_current(policy, in_force)
    _save(policy, PolicyState.SUBMITTED, by)


@transaction.atomic
def withdraw(policy: Policy, *, reason: str, by: User) -> None:
    """Its author takes it back, or a signer declines it."""
    roles.require(by, DRAFT)
    _lock(policy)
    _require_state(policy, *PENDING)
    _save(policy, PolicyState.WITHDRAWN, by, reason)
    record(chain_of(policy), "policy.withdrawn", by.actor, {"reason": reason})


@transaction.atomic
def sign(policy: Policy, *, capacity: str, digest: str, by: User) -> None:
    roles.require(by, signing_permission(capacity))
    in_force = _lock(policy)
    _require_state(policy, PolicyState.SUBMITTED)
    _require_current(policy, in_force)
    if digest != policy.digest:
        raise Conflict(_("That is not the digest of this version."), code="stale")
    earlier = list(policy.signatures.all())
    for signature in earlier:
        if signature.signer_id == by.pk:
            raise Conflict(_("You have signed already. The other signature must be another person's."))
        if signature.capacity == capacity:
            raise Conflict(_("%(person)s has already given this signature.") % {"person": signature.signer})
    Signature.objects.create(policy=policy, capacity=capacity, signer=by, digest=digest)
    signed = {"capacity": capacity, "digest": digest, "document": policy.version.document}
    record(chain_of(policy), "policy.signed", by.actor, signed)
    if len(earlier) + 1 == len(Capacity):
        if in_force:
            _save(in_force, PolicyState.SUPERSEDED, by)
        policy.in_force_at = timezone.now()
        _save(policy, PolicyState.IN_FORCE, by)
