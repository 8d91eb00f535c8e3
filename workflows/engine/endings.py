"""How a task ends, and what the customer is told: only ever a template, chosen by what really happened."""

from typing import Any

from django.utils import translation
from django.utils.translation import gettext_lazy as _

from approvals.limits import ledger
from approvals.limits.models import RequestState
from approvals.reviews import lifecycle
from approvals.reviews.models import ReviewState
from core.audit.trail import SYSTEM
from core.outbox import delivery
from integrations.services.backends import client
from integrations.services.messages import MessageClient
from workflows.engine import store, waiting
from workflows.engine.run import Run
from workflows.engine.states import Status, StepStatus, Wait

CUSTOMER_MESSAGE = "customer_message"
WHY = {
    "rejected": _("A supervisor looked at this request and could not approve it."),
    "expired": _("We could not complete this request in time."),
    "refused": _("The provider refused this request."),
    "no_policy": _("We cannot handle this kind of request yet."),
    "invalid": _("This request cannot be carried out as it was made."),
    "canceled": _("This request was canceled."),
}
FAILURE = _("%(why)s Nothing has been changed. If you would like, a member of our team can help.")


@delivery.sends(CUSTOMER_MESSAGE)
def send_to_customer(key: str, payload: dict[str, Any]) -> None:
    client(MessageClient).send(key=key, **payload)


def succeed(run: Run) -> None:
    with translation.override(run.task.language):
        message = " ".join(effect.tool.confirmation(effect.write) for effect in run.applied)
    _end(run, Status.SUCCEEDED, "done", message, SYSTEM)


def fail(run: Run, code: str, why: str = "", *, by: str = SYSTEM) -> None:
    if run.applied:
        waiting.ask_a_person(run, Wait.STALLED, "partly_done", code)
        return
    if run.task.review_id or run.effects:
        run.along.append(ledger.close(run.task.id, RequestState.DROPPED))
    if run.review and code != "refused":
        run.along += lifecycle.close(run.review, ReviewState.EXPIRED if code == "expired" else ReviewState.WITHDRAWN)
    with translation.override(run.task.language):
        message = FAILURE % {"why": why or WHY[code]}
    _end(run, Status.CANCELED if code == "canceled" else Status.FAILED, code, message, by)


def _end(run: Run, status: Status, code: str, message: str, by: str) -> None:
    task = run.task
    if run.open_effect:
        raise ValueError(f"Task {task.id} cannot end with an open effect.")
    waiting.wait_for(run, Wait.NOTHING, status)
    task.outcome_code, task.outcome_message = code, message
    order_id = None if code == "not_found" else task.params.get("order_id")
    payload = {"customer_id": task.customer_id, "text": message, "order_id": order_id}
    run.along.append(delivery.post(key=str(run.key("notify")), kind=CUSTOMER_MESSAGE, payload=payload))
    run.step("notify", StepStatus.SUCCEEDED)
    run.audit("task.ended", {"status": status, "outcome": code}, by=by)
    store.leave(run, None)
    delivery.queue.wake()
