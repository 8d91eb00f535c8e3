"""What the policy page and the sign-off sheet show of a version's signing."""

from decimal import Decimal
from typing import NamedTuple

from django.utils.translation import gettext as _

from approvals.policy import in_use, progress, setups, signing, terms
from approvals.policy.document import APPROVER_DAILY_MAX, PolicyDocument
from approvals.policy.models import Policy, PolicyState
from core.console.base import Context
from core.formats.money import Money
from core.identity.models import User


class Step(NamedTuple):
    label: str
    done: bool


def steps(policy: Policy) -> list[Step]:
    """Empty for a version that is no longer on its way."""
    if policy.state not in (PolicyState.DRAFT, PolicyState.SUBMITTED, PolicyState.SCHEDULED):
        return []
    [business, legal] = [given is not None for _capacity, given in progress.signatures(policy)]
    return [
        Step(_("Drafted"), True),
        Step(_("Submitted"), policy.state != PolicyState.DRAFT),
        Step(_("Business signs"), business),
        Step(_("Legal signs"), legal),
        Step(_("In force"), False),
    ]


def in_use_rows(policy: Policy) -> list[setups.Row]:
    """At its first signature, beside now."""
    given = [signature for _capacity, signature in progress.signatures(policy) if signature]
    now = in_use.now()
    return setups.rows(min(given, key=lambda each: each.signed_at).in_use if given else now, now)


def cap_warnings(document: PolicyDocument) -> list[str]:
    """A request between the cap and the hard maximum goes to review, where nobody may approve it."""
    message = _(
        "One supervisor may approve at most %(cap)s a day, but a request can be as large as %(maximum)s. "
        "Nobody can approve a request between the two."
    )
    found = []
    for currency in (document.currency, *document.other_currencies):
        if (given := document.thresholds_in(currency).get(APPROVER_DAILY_MAX)) is None:
            continue
        cap = Decimal(str(given))
        limits = (document.hard_maximum_in(currency, tool, "amount") for tool in document.rules)
        if (maximum := max(filter(None, limits), default=cap)) > cap:
            amounts = {"cap": Money(amount=cap, currency=currency), "maximum": Money(amount=maximum, currency=currency)}
            found.append(message % amounts)
    return found


def signing_context(policy: Policy, user: User) -> Context:
    return {
        "next_step": terms.next_step(policy, user),
        "obstacle": progress.obstacle(policy),
        "signing_warnings": [*terms.warnings(policy), *cap_warnings(policy.document)],
        "dates": terms.dates(policy),
        "signatures": progress.signatures(policy),
        "uncounted": [each for each in policy.signatures.all() if not signing.counts(each)],
        "withdrawal": progress.withdrawal(policy),
        "in_use": in_use_rows(policy),
        "scans": policy.scans.defer("content").select_related("by").order_by("pk"),
    }
