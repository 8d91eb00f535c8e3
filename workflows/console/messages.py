"""Finds a task's messages in the outbox, and a message's task."""

from collections.abc import Sequence
from uuid import UUID, uuid5

from django.db.models import Q

from core.cases.models import Case
from core.outbox.delivery import UNDELIVERED
from core.outbox.models import OutboxMessage
from workflows.engine.announcing import WEBHOOK
from workflows.engine.models import Task


def _keys(task_id: UUID, tool: str | None) -> list[str]:
    """Of the message that ends a task, and of the correction if the vendor reverses this tool's write."""
    return [str(uuid5(task_id, name)) for name in ("notify", f"reversed_{tool}")]


def by_key(key: str) -> OutboxMessage | None:
    return OutboxMessage.objects.filter(key=key).first()


def of(task: Task) -> list[OutboxMessage]:
    """What its customer is told, and any of its webhooks that was given up on."""
    told = [key for tool in [None, *task.effects.values_list("tool", flat=True)] for key in _keys(task.id, tool)]
    stuck = Case.objects.filter(kind=UNDELIVERED, closed_at=None, customer_id=task.customer_id).values("origin")
    own = Q(key__in=told) | Q(key__in=stuck, payload__event__data__id=str(task.id))
    return list(OutboxMessage.objects.filter(own).order_by("created_at"))


def tasks_by_message(cases: Sequence[Case]) -> dict[str, str]:
    """A webhook names its task. A message's key is a hash of its task's id, so that is found among its customer's."""
    ended = Task.objects.filter(customer_id__in={case.customer_id for case in cases}).exclude(ended_at=None)
    found = {key: str(pk) for pk, tool in ended.values_list("pk", "effects__tool") for key in _keys(pk, tool)}
    webhooks = OutboxMessage.objects.filter(key__in=[case.origin for case in cases], kind=WEBHOOK)
    found |= {each.key: each.payload["event"]["data"]["id"] for each in webhooks if "event" in each.payload}
    return {case.origin: found[case.origin] for case in cases if case.origin in found}
