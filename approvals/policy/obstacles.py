"""Why a pending version can be neither submitted nor signed."""

from datetime import datetime

from django.utils.translation import gettext as _

from approvals.policy.models import Policy, PolicyState
from approvals.policy.schedule import Calendar


def outdated(policy: Policy, calendar: Calendar) -> str:
    """What it was made from is gone, which no edit can mend."""
    if (standing := calendar.standing) and policy.base_id != standing.pk:
        message = _("Version %(number)d came into force after this one was drafted. Draft the change again from it.")
        return message % {"number": standing.number}
    if policy.amends_id and not calendar.amended(policy):
        message = _(
            "Version %(number)d, which this one changes, has ended or been replaced. "
            "Withdraw this one, and draft it again if it is still needed."
        )
        return message % {"number": policy.amends_id}
    return ""


def overtaken(policy: Policy, calendar: Calendar) -> str:
    """Why it would undo another version without saying so, if it would."""
    if cause := outdated(policy, calendar):
        return cause
    for other in calendar.replaced(policy) if policy.state == PolicyState.SUBMITTED else ():
        if other.number not in policy.replaces:
            message = _("Version %(number)d was signed for the same time after this one was submitted. Draft it again.")
            return message % {"number": other.number}
    return ""


def too_late(policy: Policy, at: datetime) -> str:
    return _("Its end date has passed. Change the dates.") if policy.ends_at and policy.ends_at <= at else ""


def cancels_lasting(policy: Policy, calendar: Calendar) -> str:
    for other in calendar.replaced(policy) if policy.ends_at else ():
        if other.ends_at is None:
            message = _(
                "A version with an end date cannot replace version %(number)d, a lasting change that has not started. "
                "Draft yours again once that version has started, or stop that version first. "
                "Or draft yours from the policy in force, to end before that version starts."
            )
            return message % {"number": other.number}
    return ""
