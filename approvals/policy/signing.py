"""Draft, submit, sign. A policy comes into force when two different people have signed its terms."""

import json
from collections.abc import Collection
from datetime import datetime

from django.db import transaction
from django.dispatch import Signal
from django.utils.translation import gettext as _

from approvals.backtest.figures import UNKNOWN, Figures
from approvals.policy import examples, in_use, notices, obstacles, schedule
from approvals.policy.document import PolicyDocument
from approvals.policy.lint import lint
from approvals.policy.models import LIVE, PENDING, Capacity, Policy, PolicyState, Signature
from core.audit.history import chain_of
from core.audit.trail import SYSTEM, record
from core.errors import Conflict, Invalid, Problem
from core.formats.jsontext import canonical
from core.identity import roles
from core.identity.models import User
from core.versions.models import Version

DRAFT = "approvals.draft_policy"

drafted = Signal()
"""Sent with `policy`, inside the transaction that makes the draft."""


def signing_permission(capacity: str) -> str:
    return f"approvals.sign_for_{capacity}"


def counts(signature: Signature) -> bool:
    """Until the second is given, a signature is only as good as its signer's role."""
    if signature.void or signature.policy.state != PolicyState.SUBMITTED:
        return not signature.void
    return roles.may(signature.signer, signing_permission(signature.capacity))


def _lock(policy: Policy, *states: PolicyState) -> datetime:
    at = schedule.lock()
    policy.refresh_from_db()
    if policy.state not in states:
        raise Conflict(_("This version is now: %(state)s.") % {"state": policy.get_state_display()})
    return at


def _require_current(policy: Policy, at: datetime) -> None:
    calendar = schedule.calendar(at)
    if cause := obstacles.overtaken(policy, calendar):
        raise Conflict(cause, code="stale")
    if cause := obstacles.too_late(policy, at):
        raise Conflict(cause, code="too_late")
    if cause := obstacles.cancels_lasting(policy, calendar):
        raise Conflict(cause, code="overlap")


def _give_way(policy: Policy, by: User | None) -> None:
    """Withdraws a pending version, and with it its signatures, for the edit that takes its place."""
    if cause := obstacles.outdated(policy, schedule.calendar()):
        raise Conflict(cause, code="stale")
    policy.move(PolicyState.WITHDRAWN, by)


def _add(policy: Policy, by: User | None) -> Policy:
    policy.base, policy.created_by = schedule.standing(), by
    policy.move(PolicyState.DRAFT, by)
    drafted.send(Policy, policy=policy)
    return policy


def _new(document: PolicyDocument, note: str, calendar: schedule.Calendar) -> Policy:
    if calendar.standing and calendar.standing.digest == document.digest and not calendar.exceptions:
        raise Conflict(_("This is the same as the policy in force."), code="unchanged")
    return Policy(version=Version.store("policy", document.as_data()), note=note)


def _start_ahead(policy: Policy, at: datetime) -> datetime | None:
    return policy.starts_at if policy.starts_at and policy.starts_at > at else None


def _amended_through(source: Policy) -> int | None:
    """The signed version that a draft made from this one must replace."""
    if source.state in PENDING:
        return source.amends_id
    return source.pk if source in schedule.exceptions() else None


@transaction.atomic
def draft(document: PolicyDocument, *, note: str = "", edits: Policy | None = None, by: User | None) -> Policy:
    """`edits` is the version that the change was made from. If it was still pending, it is withdrawn."""
    if by:
        roles.require(by, DRAFT)
    document = lint(document.as_data())
    calendar = schedule.calendar(_lock(edits, *PENDING, *LIVE) if edits else schedule.lock())
    policy = _new(document, note, calendar)
    if edits and not (calendar.standing and calendar.standing.digest == edits.digest):
        # The dates go along, or an edit of a sale would make its limits permanent. Those of a stop do not.
        policy.starts_at, policy.ends_at = _start_ahead(edits, calendar.at), edits.until or edits.ends_at
        policy.amends_id, policy.takes_back = _amended_through(edits), edits.takes_back
    if edits and edits.state in PENDING:
        policy.amends_id = edits.amends_id
        _give_way(edits, by)
    return _add(policy, by)


@transaction.atomic
def revert(earlier: Policy, *, note: str = "", by: User) -> Policy:
    """A new draft with an earlier version's content and dates. An end that has passed must then be changed."""
    roles.require(by, DRAFT)
    calendar = schedule.calendar(schedule.lock())
    policy = _new(lint(earlier.document.as_data()), note, calendar)
    policy.starts_at, policy.ends_at = _start_ahead(earlier, calendar.at), earlier.ends_at
    policy.amends, policy.takes_back = calendar.amended(earlier), calendar.taken_back(earlier)
    return _add(policy, by)


@transaction.atomic
def call_off(policy: Policy, *, note: str = "", by: User) -> Policy:
    """A draft of the lasting policy for the time of a scheduled or temporary version, so that it replaces no other."""
    roles.require(by, DRAFT)
    at = _lock(policy, *LIVE)
    if (standing := schedule.standing()) is None or standing == policy:
        raise Conflict(_("There is no earlier policy to return to."))
    dates = {"starts_at": _start_ahead(policy, at), "ends_at": policy.until}
    return _add(Policy(version=standing.version, note=note, amends=policy, **dates), by)


@transaction.atomic
def set_dates(policy: Policy, *, starts_at: datetime | None, ends_at: datetime | None, by: User) -> Policy:
    """Gives the draft that has them, which is a new one if this version had been submitted."""
    roles.require(by, DRAFT)
    at = _lock(policy, *PENDING, *LIVE)
    if (starts_at, ends_at) == (policy.starts_at, policy.ends_at):
        raise Conflict(_("Nothing is changed."), code="unchanged")
    if starts_at and starts_at <= at:
        raise Invalid([Problem(("starts_at",), _("That time has passed. Leave it empty to start once it is signed."))])
    if ends_at and ends_at <= (starts_at or at):
        cause = _("The end must be after the start.") if starts_at else _("That time has passed.")
        raise Invalid([Problem(("ends_at",), cause)])
    if ends_at and schedule.standing() is None:
        raise Invalid([Problem(("ends_at",), _("A first policy cannot end, since no earlier one would return."))])
    if policy.state == PolicyState.DRAFT:
        policy.starts_at, policy.ends_at = starts_at, ends_at
        policy.move(PolicyState.DRAFT, by)
        return policy
    moved = Policy(version=policy.version, note=policy.note, starts_at=starts_at, ends_at=ends_at)
    moved.amends_id, moved.takes_back = _amended_through(policy), policy.takes_back
    if policy.state == PolicyState.SUBMITTED:
        _give_way(policy, by)
    return _add(moved, by)


@transaction.atomic
def submit(policy: Policy, *, by: User, replacing: Collection[int] = (), without_backtest: bool = False) -> None:
    """Fixes the terms. `replacing` names the scheduled or temporary versions that the person agrees to stop.

    A first policy whose backtest could tell nothing is refused, unless `without_backtest` gives the person's
    acknowledgement of that, which is then signed with the terms. It never skips a backtest."""
    # The backtest listens to this module, and so cannot be imported before it.
    from approvals.backtest import summary

    roles.require(by, DRAFT)
    at = _lock(policy, PolicyState.DRAFT)
    _require_current(policy, at)
    if failures := examples.failures(policy.document):
        message = _("It cannot be submitted while an example fails: %(failures)s")
        raise Conflict(message % {"failures": " ".join(failures)}, code="example_fails")
    replaces = [other.number for other in schedule.calendar(at).replaced(policy)]
    if unnamed := [number for number in replaces if number not in replacing]:
        message = _("Version %(number)d is signed for the same time. Agree to replace it, or change the dates.")
        raise Conflict(message % {"number": unnamed[0]}, code="overlap")
    found = json.loads(canonical(summary.for_signing(policy)))
    figures = Figures.model_validate(found)
    blind = policy.base_id is None and figures.total().requests == figures.total(now=UNKNOWN).requests
    if blind and not without_backtest:
        cause = _("Nothing has been backtested. Backtest a file of past refunds, or acknowledge that there is none.")
        if figures.total().requests:
            cause = _("The backtest could tell no request's outcome. Backtest a fuller file, or acknowledge this.")
        raise Invalid([Problem(("without_backtest",), cause)])
    policy.replaces, policy.backtest_summary, policy.without_backtest = replaces, found, blind
    policy.move(PolicyState.SUBMITTED, by)
    # The digest is of the terms as the database gives them back.
    policy.refresh_from_db()
    notices.tell("waiting", {"number": policy.number}, but=by)


@transaction.atomic
def withdraw(policy: Policy, *, reason: str, by: User) -> None:
    roles.require(by, DRAFT)
    _lock(policy, *PENDING)
    policy.move(PolicyState.WITHDRAWN, by, reason)
    record(chain_of(policy), "policy.withdrawn", by.actor, {"reason": reason})


@transaction.atomic
def decline(policy: Policy, *, reason: str, by: User) -> None:
    roles.require(by, DRAFT)
    _lock(policy, PolicyState.SUBMITTED)
    policy.move(PolicyState.DECLINED, by, reason)
    record(chain_of(policy), "policy.declined", by.actor, {"reason": reason})
    notices.tell("declined", {"number": policy.number, "person": str(by), "reason": reason}, but=by)


def _counting(policy: Policy) -> list[Signature]:
    """The signatures so far, after voiding any whose signer has lost the role."""
    given = list(policy.signatures.filter(void=False).select_related("signer"))
    for signature in given:
        if not counts(signature):
            signature.void = True
            signature.save(update_fields=["void"])
            voided = {"capacity": signature.capacity, "signer": signature.signer.actor}
            record(chain_of(policy), "policy.signature_voided", SYSTEM, voided)
    return [signature for signature in given if not signature.void]


@transaction.atomic
def sign(policy: Policy, *, capacity: str, digest: str, by: User) -> None:
    """`digest` is the version's `signing_digest`, as the person was shown it."""
    roles.require(by, signing_permission(capacity))
    at = _lock(policy, PolicyState.SUBMITTED)
    _require_current(policy, at)
    if digest != policy.signing_digest:
        raise Conflict(_("That is not the digest of this version."), code="stale")
    earlier = _counting(policy)
    for signature in earlier:
        if signature.signer_id == by.pk:
            raise Conflict(_("You have signed already. The other signature must be another person's."))
        if signature.capacity == capacity:
            raise Conflict(_("%(person)s has already given this signature.") % {"person": signature.signer})
    given = {"capacity": capacity, "digest": digest, "in_use": in_use.now()}
    Signature.objects.create(policy=policy, signer=by, **given)
    signed = given | {"terms": policy.terms, "document": policy.version.document}
    record(chain_of(policy), "policy.signed", by.actor, signed)
    if len(earlier) + 1 == len(Capacity):
        schedule.enter(policy, at, by)
