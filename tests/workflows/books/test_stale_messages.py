"""Once a refund is reversed, the message that called it issued never leaves."""

import pytest

from core.cases.models import Case
from core.errors import Conflict
from core.outbox import delivery
from core.outbox.models import OutboxMessage
from core.runtime.queues import queues
from workflows.books import reversing
from workflows.engine.models import Effect


def reverse():
    effect = Effect.objects.get()
    assert reversing.reverse(effect.key, effect.task_id, evidence="R-1")


def delivered(shop):
    sent = {effect["key"] for effect in shop.sandbox.effects(operation="notify")}
    return [each["body"]["text"][:12] for each in shop.sandbox.requests("notify") if each["body"]["requestKey"] in sent]


def test_one_that_was_given_up_on(shop):
    shop.sandbox.fault("notify", "refuse", times=16)
    shop.ann.refund(shop.order(), "59.00")
    shop.wait(16 * 4600, step=4600)
    key = Case.objects.get(kind="undelivered", closed_at=None).origin
    reverse()
    with pytest.raises(Conflict, match="stopped being true"):
        delivery.send_again(key, by=shop.staff().user)
    shop.settle()
    assert (delivered(shop), Case.objects.get(kind="undelivered").closed_at is None) == (["A correction"], False)


def test_one_that_was_under_way_and_then_failed(shop):
    shop.ann.ask(shop.order(), "59.00")
    queues["tasks"].run_due()
    [under_way] = delivery.queue._claim(1)
    reverse()
    shop.sandbox.fault("notify", "error_before")
    delivery.queue._run(under_way)
    shop.wait(100, step=20)
    assert (delivered(shop), OutboxMessage.objects.filter(due_at__isnull=False).count()) == (["A correction"], 0)
