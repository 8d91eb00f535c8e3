"""Finds a task's message to its customer in the outbox, and a message's task."""

from collections.abc import Iterable
from uuid import UUID, uuid5

from core.cases.models import Case
from core.outbox.models import OutboxMessage
from workflows.engine.models import Task


def _key(task_id: UUID) -> str:
    return str(uuid5(task_id, "notify"))


def message_of(task: Task) -> OutboxMessage | None:
    return OutboxMessage.objects.filter(key=_key(task.id)).first()


def tasks_by_message(cases: Iterable[Case]) -> dict[str, UUID]:
    """A message's key is a hash of its task's id, so the task is found among its customer's."""
    ended = Task.objects.filter(customer_id__in={case.customer_id for case in cases}).exclude(ended_at=None)
    return {_key(task_id): task_id for task_id in ended.values_list("pk", flat=True)}
