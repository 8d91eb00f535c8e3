"""When each signed version holds. `current.IN_FORCE` reads the dates; here the states and the records follow them."""

from datetime import datetime
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q
from pydantic import TypeAdapter

from approvals.policy import notices
from approvals.policy.models import LIVE, PENDING, Policy, PolicyState
from core.identity.models import User
from core.runtime.periodic import every
from core.runtime.sql import Moment, Statement, fetch

NOW = Statement("SELECT db_now(0) AS now")
DUE = Statement("""
SELECT number FROM approvals_policy
WHERE (state = 'scheduled' AND starts_at <= db_now(0)) OR (state = 'in_force' AND until <= db_now(0))
""")

_moment = TypeAdapter(Moment).validate_python


def now() -> datetime:
    return _moment(fetch(NOW)[0][0]["now"])


def standing() -> Policy | None:
    """The version with no end date: in force, or to return when a temporary one ends."""
    return Policy.objects.filter(state__in=[PolicyState.IN_FORCE, PolicyState.SET_ASIDE], ends_at=None).first()


def exceptions() -> list[Policy]:
    """The signed versions that are still to start, or still to end."""
    dated = Q(state=PolicyState.SCHEDULED) | Q(state=PolicyState.IN_FORCE, ends_at__isnull=False)
    return list(Policy.objects.filter(dated).order_by("number"))


class Calendar(NamedTuple):
    """What is signed at one moment, read once for any number of pending versions."""

    at: datetime
    standing: Policy | None
    exceptions: list[Policy]

    def overlapped(self, policy: Policy) -> list[Policy]:
        """The exceptions that would hold at some time when this one does, were it signed now."""
        start = max(policy.starts_at or self.at, self.at)
        return [
            other
            for other in self.exceptions
            if (other.until is None or start < other.until)
            and (policy.ends_at is None or (other.starts_at or self.at) < policy.ends_at)
        ]


def calendar(at: datetime | None = None) -> Calendar:
    return Calendar(at or now(), standing(), exceptions())


def lock() -> datetime:
    """Makes policy changes take turns until the transaction ends, brings the states up to date, and gives the time."""
    list(Policy.objects.select_for_update().filter(state__in=[*PENDING, *LIVE]).order_by("pk"))
    at = now()
    _follow(at)
    return at


@every(1)
def catch_up() -> None:
    if fetch(DUE)[0]:
        with transaction.atomic():
            lock()


def enter(policy: Policy, at: datetime, by: User) -> None:
    """Gives a version that now has both signatures its place, under the lock."""
    start = max(policy.starts_at or at, at)
    for other in calendar(at).overlapped(policy):
        if other.state == PolicyState.SCHEDULED:
            other.move(PolicyState.CALLED_OFF, by)
            notices.tell("called_off", {"number": other.number, "other": policy.number})
        else:
            other.until = start
            other.move(PolicyState.IN_FORCE, by)
    policy.until = policy.ends_at
    if start > at:
        policy.move(PolicyState.SCHEDULED, by)
    else:
        _start(policy, at, by)


def _follow(at: datetime) -> None:
    """In the order in which it happened, however long nobody looked."""
    for policy in Policy.objects.filter(state=PolicyState.SCHEDULED, starts_at__lte=at).order_by("starts_at"):
        assert policy.starts_at
        if ended := Policy.objects.filter(state=PolicyState.IN_FORCE, until__lt=policy.starts_at).first():
            _end(ended)
        _start(policy, policy.starts_at, None)
    if ended := Policy.objects.filter(state=PolicyState.IN_FORCE, until__lte=at).first():
        _end(ended)


def _start(policy: Policy, at: datetime, by: User | None) -> None:
    for earlier in Policy.objects.filter(state__in=[PolicyState.IN_FORCE, PolicyState.SET_ASIDE]):
        if earlier.ends_at:
            earlier.move(PolicyState.ENDED, by)
            notices.tell("ended", {"number": earlier.number, "other": policy.number})
        elif policy.ends_at is None:
            earlier.until = at
            earlier.move(PolicyState.SUPERSEDED, by)
        elif earlier.state == PolicyState.IN_FORCE:
            earlier.move(PolicyState.SET_ASIDE, by)
    policy.in_force_at = at
    policy.move(PolicyState.IN_FORCE, by)
    notices.tell("in_force", {"number": policy.number})


def _end(policy: Policy) -> None:
    policy.move(PolicyState.ENDED, None)
    if earlier := standing():
        earlier.move(PolicyState.IN_FORCE, None)
        notices.tell("ended", {"number": policy.number, "other": earlier.number})
