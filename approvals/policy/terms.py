"""A version's dates, base and next step in words, for its page, its dialogs and its sheet."""

from datetime import datetime
from zoneinfo import ZoneInfo

from django.utils.translation import gettext as _

from approvals.policy import progress
from approvals.policy.models import Capacity, Policy, PolicyState
from core.identity.models import User


def local(at: datetime, policy: Policy) -> str:
    return f"{at.astimezone(ZoneInfo(policy.document.time_zone)):%Y-%m-%d %H:%M} ({policy.document.time_zone})"


def dates(policy: Policy) -> list[tuple[str, str]]:
    start = local(policy.starts_at, policy) if policy.starts_at else _("As soon as both have signed")
    end = local(policy.ends_at, policy) if policy.ends_at else _("No end date")
    found = [(_("Starts"), start), (_("Ends"), end)]
    if policy.ends_at:
        found.append((_("Afterwards"), _("Version %(number)s returns") % {"number": policy.base_id}))
    base = _("Version %(number)s") % {"number": policy.base_id} if policy.base_id else _("Nothing: a first policy")
    return [*found, (_("Based on"), base)]


def taking_back(numbers: list[int]) -> list[str]:
    message = _("This is drafted from content older than version %(number)d, and takes back that version's changes.")
    return [message % {"number": number} for number in numbers]


def warnings(policy: Policy) -> list[str]:
    """What a signer agrees to beside the content and the dates."""
    found = taking_back(policy.takes_back)
    for other in progress.replaced(policy):
        if other.ends_at and policy.starts_at and other.ends_at <= policy.starts_at:
            message = _(
                "This replaces version %(number)d, which was signed to run until %(end)s. "
                "If that version has started, it ends as soon as both have signed this one. If not, it never starts."
            )
            found.append(message % {"number": other.number, "end": local(other.ends_at, other)})
        elif other.ends_at:
            message = _(
                "This replaces version %(number)d, which was signed to run until %(end)s. "
                "If that version has started, it ends when this one starts. If not, it never starts."
            )
            found.append(message % {"number": other.number, "end": local(other.ends_at, other)})
        else:
            message = _("This replaces version %(number)d, which was signed to start later. That version never starts.")
            found.append(message % {"number": other.number})
    if policy.without_backtest:
        found.append(
            _("This first policy was submitted with the acknowledgement that it has not been tried on past refunds.")
        )
    return found


def next_step(policy: Policy, user: User) -> str:
    """One or two sentences: what this version means now, and what anyone has to do."""
    match policy.state:
        case PolicyState.DRAFT:
            return _("This draft changes nothing yet. Check the changes and the backtest, then submit it.")
        case PolicyState.SUBMITTED if any(progress.lacks(policy, each, user) for each in Capacity):
            if policy.created_by_id == user.pk:
                return _("This version waits for your signature. Read the changes and the backtest, then sign.")
            return _("This version waits for your signature. Read the changes and the backtest, then sign or decline.")
        case PolicyState.SUBMITTED:
            lacking = _(", ").join(str(each.label) for each, given in progress.signatures(policy) if not given)
            return _("Nothing changes until both have signed. Still to sign: %(who)s.") % {"who": lacking}
        case PolicyState.SCHEDULED if policy.starts_at:
            return _("Both have signed. It starts by itself at %(start)s.") % {"start": local(policy.starts_at, policy)}
        case PolicyState.IN_FORCE if policy.until:
            return _("This version decides every request until %(end)s.") % {"end": local(policy.until, policy)}
        case PolicyState.IN_FORCE:
            return _("This version decides every request now. A change makes a draft, which both must sign.")
        case PolicyState.CALLED_OFF if policy.is_stop and policy.amends and not policy.amends.in_force_at:
            return _("This version called off version %(number)s, and has nothing more to do.") % {
                "number": policy.amends_id
            }
        case PolicyState.SET_ASIDE:
            return _("A temporary version is in force. This one returns by itself when that one ends.")
        case PolicyState.SUPERSEDED | PolicyState.ENDED if policy.until:
            return _("This version was in force until %(end)s.") % {"end": local(policy.until, policy)}
    return _("This version never came into force.")
