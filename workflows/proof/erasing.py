"""Takes a customer out of their tasks, and out of all that was decided for them."""

from typing import Any

from django.utils.translation import gettext as _

from approvals import erasure as approvals
from core.audit.erasure import ERASED, Erasing, erase_text
from workflows.engine.effects import late_results_chain
from workflows.engine.models import Effect, Step, Task
from workflows.engine.run import chain
from workflows.engine.states import ENDED

FINANCIAL = {"order_id", "amount"}


def objection(customer_id: str) -> str:
    is_open = Task.objects.filter(customer_id=customer_id).exclude(status__in=ENDED).exists()
    return _("This customer has a task that has not ended.") if is_open else ""


def _params(task: Task, sent: set[str]) -> dict[str, Any]:
    """Any argument may be the customer's own words, unless it is known not to be."""
    return {name: value if name in FINANCIAL | sent else ERASED for name, value in task.params.items()}


def erase(erasing: Erasing) -> int:
    tasks = list(Task.objects.filter(customer_id=erasing.customer_id).order_by("pk").select_for_update())
    ids, names = [task.pk for task in tasks], approvals.counters(erasing)
    effects = list(Effect.objects.filter(task__in=ids).select_related("record"))
    sent: dict[Any, set[str]] = {pk: set() for pk in ids}
    for effect in effects:
        sent[effect.task_id].update(*(write.arguments for write in effect.record.decision.proposal.writes))
        if effect.reservation:
            ceilings = effect.reservation["ceilings"]
            effect.reservation["ceilings"] = {names.get(owner, owner): each for owner, each in ceilings.items()}
    for task in tasks:
        task.customer_id, task.params = erasing.pseudonym, _params(task, sent[task.pk])
        task.outcome_message = task.outcome_message and ERASED
        # These digests could be matched by guessing the id. That of an Idempotency-Key stays, to refuse a replay.
        if task.request_key == task.identity and not task.rolls_back_id:
            task.request_key = None
        task.identity = task.request_digest = ""
    changed = ["customer_id", "params", "outcome_message", "request_key", "identity", "request_digest"]
    Task.objects.bulk_update(tasks, changed, batch_size=100)
    Effect.objects.bulk_update([each for each in effects if each.reservation], ["reservation"], batch_size=200)
    erase_text(Step.objects.filter(task__in=ids), "detail")
    erasing.chains.update(map(chain, ids), (late_results_chain(effect.key) for effect in effects))
    return len(tasks) + approvals.erase(erasing, ids)
