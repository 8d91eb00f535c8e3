"""The engine's codes in words for staff."""

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from approvals.reviews import presenting
from core.console.wording import humanised
from core.outbox.delivery import UNDELIVERED
from tools import registry
from workflows.definitions import catalog
from workflows.engine.endings import CUSTOMER_MESSAGE
from workflows.engine.models import Task
from workflows.engine.states import Wait

STEPS = {
    "check_params": _("Check the request"),
    "validate": _("Apply the rules"),
    "critic_check": _("Ask the critic"),
    "review": _("Review"),
    "person": _("Help from a person"),
    "notify": _("Write to the customer"),
}
OUTCOMES = {
    "done": _("Done"),
    "denied": _("Denied by the rules"),
    "rejected": _("Rejected by a supervisor"),
    "expired": _("Expired"),
    "not_found": _("Order not found"),
    "refused": _("Refused by the vendor"),
    "no_policy": _("No policy was in force"),
    "invalid": _("The request was not valid"),
    "canceled": _("Canceled"),
}
CODES = {
    "allow": _("The rules allow it."),
    "review": _("The rules ask for a supervisor."),
    "deny": _("The rules deny it."),
    "no_policy": _("No policy was in force."),
    "rejected": _("A supervisor rejected it."),
    "expired": _("Time ran out."),
    "approval_void": _("The facts changed after it was approved, so the approval no longer counts."),
    "try_again": _("It starts again from fresh facts."),
    "not_found": _("The vendor has no such record for this customer."),
    "invalid": _("The request was not valid."),
    "missing_input": _("The customer has not given all the details."),
    "keeps_failing": _("It failed again and again."),
    "over_budget": _("It has used up its budget of tool calls."),
    "read_failed": _("The facts could not be read from the vendor."),
    "subject_busy": _("Another write on the same order has not ended."),
    "not_applied": _("The vendor did not take the write, however often it was sent."),
    "partly_done": _("Some of its writes were made, and the rest cannot be."),
    "sender_lost": _("The worker that sent the write never reported back."),
    "unanswered": _("The vendor has not said whether the write was made."),
    "no_look_up": _("This vendor cannot be asked whether a write was made."),
    CUSTOMER_MESSAGE: _("The message to the customer could not be delivered."),
}
CASE_KINDS = {
    Wait.STALLED.value: _("Stalled"),
    Wait.MISSING_INPUT.value: _("Missing input"),
    Wait.UNKNOWN_OUTCOME.value: _("Unknown outcome"),
    UNDELIVERED: _("Undelivered message"),
}


def step(name: str) -> str:
    tool = registry.find(name)
    return str(STEPS.get(name) or (tool.label if tool else humanised(name)))


def detail(text: str) -> str:
    """A code is worded. Anything else is a vendor's own error, and is shown as it came."""
    return str(CODES.get(text) or OUTCOMES.get(text) or text)


def missing(names: str) -> str:
    labels = gettext(", ").join(presenting.param_label(name) for name in names.split(", "))
    return gettext("Missing: %(names)s.") % {"names": labels} if names else ""


def case_kind(kind: str) -> str:
    return str(CASE_KINDS.get(kind) or humanised(kind))


def case_detail(cause: str, text: str) -> str:
    return missing(text) if cause == "missing_input" else detail(text)


def request(task: Task) -> str:
    workflow = catalog.installed().get(task.workflow)
    words = {
        "action": step(workflow.tool) if workflow else humanised(task.workflow),
        "order": task.params.get("order_id"),
    }
    return gettext("%(action)s on order %(order)s") % words if words["order"] else str(words["action"])


def standing(task: Task) -> str:
    """How it ended, or what it waits for."""
    if task.outcome_code:
        return str(OUTCOMES.get(task.outcome_code) or humanised(task.outcome_code))
    return task.get_waiting_for_display()
