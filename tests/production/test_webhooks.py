from uuid import UUID

import pytest
from django.db import transaction
from standardwebhooks import WebhookVerificationError

from core.audit.models import AuditEvent
from core.cases.models import Case
from core.errors import Conflict, Forbidden, Missing
from core.outbox import delivery
from core.outbox.models import OutboxMessage
from core.runtime import worker
from integrations.services import backends, deadline, webhooks
from integrations.services.backends import client
from integrations.services.failures import Refused
from integrations.services.refunds import RefundClient
from integrations.services.writes import Offer
from integrations.transport.caller import Caller
from tests.production.receiver import Receiver, new_secret
from tests.support.live import eventually
from tests.support.shop import outcome
from workflows.calls import steering
from workflows.engine import announcing, pausing
from workflows.engine.models import Effect
from workflows.engine.reversal import reversed_by_vendor


@pytest.fixture
def receiver(shop, monkeypatch):
    receiver = Receiver()
    monkeypatch.setenv(webhooks.URL, receiver.url)
    monkeypatch.setenv(webhooks.SECRET, receiver.secret)
    backends.reset()
    yield receiver
    receiver.close()


def test_an_ended_task_is_one_signed_event(shop, receiver):
    task = shop.ann.refund(shop.order(), "59.00")
    shop.wait(60)
    [event] = receiver.events()
    assert (event["type"], event["timestamp"].endswith(("Z", "+00:00"))) == ("task.ended", True)
    assert event["data"] == {
        **{name: task[name] for name in ("id", "workflow", "status", "outcome", "trace_id", "review_id")},
        "customer_id": "ann",
        "waiting_for": None,
        "sequence": event["data"]["sequence"],
    }
    with pytest.raises(WebhookVerificationError):
        receiver.events(new_secret())


def test_with_no_url_nothing_is_kept_to_send(shop):
    shop.ann.refund(shop.order(), "59.00")
    assert list(OutboxMessage.objects.values_list("kind", flat=True)) == ["customer_message"]


def test_a_review_that_is_asked_again_is_announced_again(shop, receiver):
    order = shop.order("400.00")
    task = shop.ann.refund(order, "300.00")
    shop.order("400.00", order_id=order, refunded="50.00")
    for _ in range(2):
        assert shop.staff().decide(task).status_code == 200
        shop.settle()
    assert (receiver.story(), len(set(receiver.ids()))) == (["review", "review", "done"], 3)
    assert {event["data"]["review_id"] for event in receiver.events()} == {task["review_id"]}


def test_a_first_approval_or_a_new_policy_is_no_news_while_it_still_waits(shop, receiver):
    task = shop.ann.refund(shop.order("2000.00"), "1500.00")
    shop.staff().decide(task)
    shop.sign(refund_auto_max="100.00")
    shop.settle()
    assert receiver.story() == ["review"]
    shop.staff("supervisor2").decide(task, "reject")
    shop.settle()
    assert receiver.story() == ["review", "rejected"]


def test_waiting_for_input_then_for_a_person_then_canceled(shop, receiver):
    task = shop.ann.start("small_refund", {"order_id": shop.order()})
    shop.settle()
    for _ in range(steering.MAX_INCOMPLETE_ANSWERS):
        shop.ann.post(f"tasks/{task['id']}/input", {"params": {"reason": "It broke."}})
    shop.ann.post(f"tasks/{task['id']}/cancel")
    shop.settle()
    assert receiver.story() == ["input", "missing_input", "canceled"]


def test_held_by_a_pause_then_done_then_reversed_by_the_vendor(shop, receiver):
    pausing.pause(reason="An incident.", by=None)
    shop.ann.refund(shop.order(), "59.00")
    pausing.resume(reason="It is over.", by=None)
    shop.settle()
    reversed_by_vendor(Effect.objects.get().key, evidence="The card was closed.")
    shop.settle()
    assert receiver.story() == ["pause", "done", "reversed"]


def test_stalled(shop, receiver):
    shop.sandbox.fault("get_order", "error_before", times=4)
    shop.ann.refund(shop.order(), "59.00")
    shop.wait(40, step=10)
    assert receiver.story() == ["stalled"]


def test_an_unknown_outcome_is_announced_once_however_often_it_is_looked_at(shop, receiver, monkeypatch):
    monkeypatch.setattr(client(RefundClient), "offer", Offer())
    shop.sandbox.fault("refund", "error_after")
    shop.ann.refund(shop.order(), "59.00")
    shop.wait(100, step=20)
    assert receiver.story() == ["unknown_outcome"]


@pytest.mark.parametrize("status", [302, 404, 500])
def test_a_retry_has_the_same_id_and_body_and_a_fresh_signature(shop, receiver, status):
    receiver.status = status
    shop.ann.refund(shop.order(), "59.00")
    receiver.status = 204
    shop.wait(1200, step=600)
    (first, first_headers), (second, second_headers) = receiver.requests
    assert (first, first_headers["webhook-id"]) == (second, second_headers["webhook-id"])
    assert int(second_headers["webhook-timestamp"]) >= int(first_headers["webhook-timestamp"]) + 600
    assert len(shop.messages()) == 1


def test_during_a_rotation_either_secret_verifies(shop, receiver, monkeypatch):
    newer = new_secret()
    monkeypatch.setenv(webhooks.SECRET, f"{newer} {receiver.secret}")
    shop.ann.refund(shop.order(), "59.00")
    assert receiver.events(newer) == receiver.events(receiver.secret) != []


def test_a_change_that_is_rolled_back_is_not_announced(shop, receiver):
    task = shop.ann.refund(shop.order("400.00"), "300.00")
    with transaction.atomic():
        steering.cancel(UUID(task["id"]), by=shop.staff().user)
        assert OutboxMessage.objects.filter(kind="webhook").count() == 2
        transaction.set_rollback(True)
    assert (outcome(shop.ann.see(task)), receiver.story()) == ("WAITING_FOR_APPROVAL", ["review"])


def test_a_receiver_that_hangs_holds_up_no_task_and_no_customers_message(shop, receiver, settings, monkeypatch):
    settings.WORKER_CONCURRENCY = 2
    monkeypatch.setattr(webhooks, "Caller", lambda headers: Caller(headers, seconds=10 * deadline.DEFAULT_SECONDS))
    receiver.answering.clear()
    with worker.working():
        try:
            for _ in range(6):
                shop.ann.ask(shop.order(), "9.00")
            eventually(lambda: len(shop.messages()) == 6 and len(receiver.requests) == 2)
        finally:
            receiver.answering.set()
        eventually(lambda: len(receiver.requests) == 6)
    assert (receiver.story(), shop.refunds()) == (["done"] * 6, ["9.00"] * 6)


def test_a_receiver_that_stays_down_opens_a_case_and_a_person_sends_it_again(shop, receiver, monkeypatch):
    gone = Receiver()
    gone.close()
    monkeypatch.setenv(webhooks.URL, gone.url)
    assert (outcome(shop.ann.refund(shop.order(), "59.00")), len(shop.messages())) == ("done", 1)
    key, supervisor = OutboxMessage.objects.get(kind="webhook").key, shop.staff().user
    with pytest.raises(Conflict, match="still being tried"):
        delivery.send_again(key, by=supervisor)
    for _ in range(delivery.MAX_TRIES):
        shop.clock.advance(hours=2)
        announcing.queue.run_due()
    case = Case.objects.get(kind=delivery.UNDELIVERED, closed_at=None)
    assert (case.origin, case.cause, case.customer_id) == (key, "webhook", "ann")

    monkeypatch.setenv(webhooks.URL, receiver.url)
    backends.reset()
    with pytest.raises(Forbidden):
        delivery.send_again(key, by=shop.staff("auditor").user)
    with pytest.raises(Missing):
        delivery.send_again("another", by=supervisor)
    delivery.send_again(key, by=supervisor)
    shop.settle()
    assert (receiver.ids(), receiver.story()) == ([key], ["done"])
    assert not Case.objects.filter(kind=delivery.UNDELIVERED, closed_at=None).exists()
    assert AuditEvent.objects.get(kind="message.sent_again").actor == supervisor.actor
    with pytest.raises(Conflict, match="has been delivered"):
        delivery.send_again(key, by=supervisor)


def test_a_task_that_cannot_be_undone_is_announced_as_inconsistent(shop, courier, receiver):
    courier.fault("book_courier", Refused)
    courier.fault("undo_print_label", Refused)
    shop.ann.see(shop.ann.start("resend", {"parcel": "P"}))
    assert receiver.story() == ["inconsistent"]


def test_an_erased_message_is_not_sent_again(shop, receiver):
    shop.ann.refund(shop.order(), "59.00")
    given_up = OutboxMessage.objects.filter(kind="webhook")
    given_up.update(sent_at=None, payload={"customer_id": "a pseudonym"})
    with pytest.raises(Conflict, match="was erased"):
        delivery.send_again(given_up.get().key, by=shop.staff().user)
