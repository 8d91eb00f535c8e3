"""A decision as the rows and labels that the review and task pages show."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, pgettext

from approvals.decisions.decision import Decision, Ruling
from approvals.reviews import explaining
from approvals.rules import wording
from approvals.rules.evaluation import Check, Comparison
from core.console.wording import humanised
from tools import registry
from tools.writes import Write

PARAMS = {"amount": gettext_lazy("Amount"), "order_id": gettext_lazy("Order"), "reason": gettext_lazy("Reason")}
ORDER_STATUSES = {
    "paid": gettext_lazy("Paid"),
    "shipped": gettext_lazy("Shipped"),
    "delivered": gettext_lazy("Delivered"),
    "canceled": gettext_lazy("Canceled"),
}
FAILURES_FIRST = ("deny", "review", "passed", "not_applicable")


class CheckRow(NamedTuple):
    state: str
    verdict: str
    comparisons: list[tuple[str, str, str]]
    """Label, actual value and requirement. Any one of several is enough."""


def param_label(name: str) -> str:
    return str(PARAMS.get(name) or humanised(name))


def in_order(params: Mapping[str, Any]) -> dict[str, Any]:
    return {name: params[name] for name in [*PARAMS, *sorted(params)] if name in params}


def sentence(write: Write) -> str:
    return registry.writes[write.tool].sentence(write) if write.tool in registry.writes else humanised(write.tool)


def consequences(decision: Decision) -> list[str]:
    tools = (registry.writes.get(write.tool) for write in decision.proposal.writes)
    return [str(tool.consequence) for tool in tools if tool]


def _currency(write: Write) -> str:
    return write.money.currency if write.money else "XXX"


def _verdict(check: Check) -> str:
    if check.outcome == "allow":
        return _("Passed") if check.result == "passed" else _("Does not apply")
    if check.outcome == "deny":
        return _("Denied")
    if check.result == "unknown":
        return _("Not known")
    return _("Needs two people") if check.approvers > 1 else pgettext("a check", "Failed")


def _compared(comparison: Comparison, write: Write) -> tuple[str, str, str]:
    fields = explaining.fields(write)
    label, actual, required = wording.compared(comparison, fields, _currency(write))
    if write.money and comparison.limit is None and comparison.operand not in fields:
        required = _("no limit is signed in %(currency)s") % {"currency": write.money.currency}
    return label, actual, required


def check_row(check: Check, write: Write) -> CheckRow:
    # Where a rule's `when` settled the matter, that is the comparison worth showing.
    deciding = [each for each in check.when if not each.holds] or check.comparisons
    compared = [_compared(each, write) for each in deciding]
    if check.result == "not_applicable":
        compared = [(label, actual, "—") for label, actual, _required in compared]
    return CheckRow(check.result if check.outcome == "allow" else check.outcome, _verdict(check), compared)


def checks(decision: Decision) -> list[CheckRow]:
    rows = (check_row(check, write) for write, ruling in decision.each() for check in ruling.checks)
    return sorted(rows, key=lambda row: FAILURES_FIRST.index(row.state))


def cause(decision: Decision) -> str:
    """A heading for all the reviews that the same rule stopped."""
    for write, ruling in decision.each():
        for check in ruling.failed:
            label, _actual, required = check_row(check, write).comparisons[0]
            return _("%(label)s (required: %(required)s)") % {"label": label, "required": required}
    return critic(decision) if decision.critic else _("Edited by a supervisor")


def why(decision: Decision) -> str:
    """The first reason that it stopped, for a list."""
    first, *others = explaining.reasons(decision) or [_("Edited by a supervisor")]
    return _("%(reason)s, and %(number)d more") % {"reason": first, "number": len(others)} if others else first


def critic(decision: Decision) -> str:
    if decision.critic:
        return str(explaining.VERDICTS[decision.critic.result])
    return _("The critic was not asked. It sees only what would otherwise go ahead without a person.")


def critic_reason(decision: Decision) -> str:
    reason = decision.critic.reason if decision.critic else ""
    return _("The task has used up its budget of model tokens.") if reason == "over_budget" else reason


def _facts(write: Write, ruling: Ruling) -> dict[str, str]:
    fields = explaining.fields(write)
    known = dict(write.facts)
    if (status := known.get("order_status")) in ORDER_STATUSES:
        known["order_status"] = str(ORDER_STATUSES[str(status)])
    if "left_to_refund" in ruling.seen:
        known["left_to_refund"] = ruling.seen["left_to_refund"]
    described = ((wording.fact(name, fields), value) for name, value in known.items())
    return {str(fact.label): wording.value(value, fact.kind, _currency(write)) for fact, value in described}


def facts(decision: Decision) -> list[dict[str, str]]:
    """One table for each write."""
    return [_facts(write, ruling) for write, ruling in decision.each()]


def claims(decision: Decision) -> list[tuple[str, str]]:
    said = ((param_label(name), text) for write in decision.proposal.writes for name, text in write.claims.items())
    return list(dict.fromkeys(said))


def findings(decision: Decision) -> dict[str, Any]:
    """Rows for `approvals/checks.html`, and the critic's verdict."""
    rows = checks(decision)
    return {
        "decision": decision,
        "failed": [row for row in rows if row.state in ("deny", "review")],
        "passed": [row for row in rows if row.state not in ("deny", "review")],
        "critic": critic(decision),
        "critic_reason": critic_reason(decision),
    }
