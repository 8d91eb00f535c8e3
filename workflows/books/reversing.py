"""Takes back a refund that the vendor says does not stand."""

from uuid import UUID, uuid5

from django.db import transaction
from django.db.models import Q

from core.outbox.models import OutboxMessage
from workflows.books import posting
from workflows.engine.announcing import WEBHOOK
from workflows.engine.reversal import reversed_by_vendor


def withdraw(messages: Q) -> int:
    """Stops messages that have not left yet and are no longer true. Gives their number."""
    return OutboxMessage.objects.filter(messages, due_at__isnull=False).update(due_at=None, error="withdrawn")


@transaction.atomic
def reverse(key: UUID, task_id: UUID, *, evidence: str) -> bool:
    """Corrects the customer and posts the negative line. False if the engine cannot take it back yet."""
    withdraw(Q(key=str(uuid5(task_id, "notify"))) | Q(kind=WEBHOOK, payload__event__data__id=str(task_id)))
    if not reversed_by_vendor(key, evidence=evidence):
        transaction.set_rollback(True)
        return False
    posting.post(Q(key=key))
    return True
