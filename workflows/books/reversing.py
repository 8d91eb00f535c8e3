"""Takes back a refund that the vendor says does not stand."""

from uuid import UUID, uuid5

from django.db import transaction
from django.db.models import Q

from core.outbox import delivery
from workflows.books import posting
from workflows.engine.announcing import WEBHOOK
from workflows.engine.reversal import reversed_by_vendor


@transaction.atomic
def reverse(key: UUID, task_id: UUID, *, evidence: str) -> bool:
    """Corrects the customer and posts the negative line. False if the engine cannot take it back yet."""
    delivery.withdraw(Q(origin=str(task_id)) & (Q(key=str(uuid5(task_id, "notify"))) | Q(kind=WEBHOOK)))
    if not reversed_by_vendor(key, evidence=evidence):
        transaction.set_rollback(True)
        return False
    posting.post(Q(key=key))
    return True
