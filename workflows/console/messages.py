"""Finds a task's messages in the outbox, and a message's task."""

from collections.abc import Sequence

from django.db.models import Q

from core.cases.models import Case
from core.outbox.models import OutboxMessage
from workflows.engine.endings import CUSTOMER_MESSAGE
from workflows.engine.models import Task


def by_key(key: str) -> OutboxMessage | None:
    return OutboxMessage.objects.filter(key=key).first()


def of(task: Task) -> list[OutboxMessage]:
    """What its customer is told, and any of its webhooks that was given up on."""
    shown = Q(kind=CUSTOMER_MESSAGE) | Q(due_at=None, sent_at=None)
    return list(OutboxMessage.objects.filter(shown, origin=str(task.id)).order_by("created_at"))


def tasks_by_message(cases: Sequence[Case]) -> dict[str, str]:
    return dict(OutboxMessage.objects.filter(key__in=[case.origin for case in cases]).values_list("key", "origin"))
