"""A write happens once, and the customer hears only what is true, whatever the vendor or the broker does."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from kombu import Connection

from core.cases.models import Case
from core.runtime import worker
from core.runtime.queues import drain
from integrations.services.backends import client
from integrations.services.refunds import RefundClient
from integrations.services.writes import Offer
from tests.support.live import eventually
from tests.support.shop import outcome, together
from workflows.engine import road, store

PERSON = "WAITING_FOR_APPROVAL"


def states(task):
    return [effect["state"] for effect in task["effects"]]


@pytest.mark.parametrize("fault", ["drop_after", "error_after"])
def test_w1_applied_and_then_the_answer_is_lost(shop, fault):
    shop.sandbox.fault("refund", fault)
    task = shop.ann.refund(shop.order(), "59.00")
    assert (task["status"], states(task), shop.messages()) == ("RUNNING", ["unknown"], [])
    assert shop.ann.post(f"tasks/{task['id']}/cancel").status_code == 409

    shop.wait(4)
    assert shop.sandbox.requests("find_refund") == []
    shop.wait(1.1)
    task = shop.ann.see(task)
    assert (task["status"], states(task)) == ("SUCCEEDED", ["applied"])
    assert task["effects"][0]["reference"]
    assert shop.refunds() == ["59.00"]
    assert len(shop.sandbox.requests("refund")) == 1


def test_w2_applied_long_after_the_time_out(demo):
    agent = demo.agent()
    order = demo.order(agent)
    demo.sandbox.fault("refund", "delay", seconds=20, order_id=order)
    task = agent.refund(order, "59.00", wait=60)

    def asked(operation):
        return [request for request in demo.sandbox.requests(operation) if order in str(request["body"])]

    assert task["status"] == "SUCCEEDED"
    assert len(asked("find_refund")) == 2, "one that came too early and found nothing, and one that found it"
    assert len(asked("refund")) == 1
    assert demo.refunds(order) == ["59.00"]


def test_w3_a_wake_up_comes_five_times_at_once_and_again_later(shop):
    task = shop.ann.ask(shop.order(), "59.00")
    with worker.working():
        together(*[lambda: drain.delay("tasks")] * 5)
        eventually(lambda: shop.sandbox.effects(operation="notify"))
        for queue in ["tasks", "outbox"] * 5:
            drain.delay(queue)
        with Connection("memory://localhost") as broker:
            eventually(lambda: not broker.default_channel.queue_declare("countersign").message_count)
    assert outcome(shop.ann.see(task)) == "done"
    assert (len(shop.sandbox.requests("refund")), len(shop.messages())) == (1, 1)


def test_w3_five_workers_claim_at_once(shop):
    shop.ann.ask(shop.order(), "59.00")
    assert sorted(map(len, together(*[lambda: store.claim(10)] * 5))) == [0, 0, 0, 0, 1]


def test_w4_two_conversations_both_read_the_order_before_either_writes(shop):
    order = shop.order()
    tasks = [shop.ann.ask(order, "60.00") for _ in range(2)]
    together(*(lambda run=run: road.drive(run) for run in store.claim(2)))
    shop.wait(2, step=1)
    assert sorted(outcome(shop.ann.see(task)) for task in tasks) == ["denied", "done"]
    assert shop.refunds() == ["60.00"]


def test_w4_even_if_a_reviewer_approves_both(shop):
    order = shop.order(biz_type_code="BRAND_WAREHOUSE")
    tasks = [shop.ann.refund(order, "60.00") for _ in range(2)]
    assert [shop.staff().decide(task).status_code for task in tasks] == [200, 200]
    together(*(lambda run=run: road.drive(run) for run in store.claim(2)))
    shop.wait(2, step=1)
    assert sorted(outcome(shop.ann.see(task)) for task in tasks) == ["denied", "done"]
    assert shop.refunds() == ["60.00"]


def test_w4_even_if_the_order_system_has_not_heard_of_the_first(shop):
    order = shop.order()
    assert outcome(shop.ann.refund(order, "60.00")) == "done"
    shop.order(order_id=order, refunded="0.00")
    shop.clock.advance(hours=25)
    assert outcome(shop.ann.refund(order, "60.00")) == "denied"


def test_w4_many_conversations_on_the_running_product(demo):
    agent = demo.agent()
    order = demo.order(agent)
    with ThreadPoolExecutor(8) as threads:
        tasks = list(threads.map(lambda _: agent.refund(order, "60.00"), range(8)))
    assert sorted(map(outcome, tasks)) == ["denied"] * 7 + ["done"]
    assert demo.refunds(order) == ["60.00"]


def test_a_second_request_waits_while_the_first_is_unknown(shop):
    order = shop.order()
    shop.sandbox.fault("refund", "error_before")
    first, second = shop.ann.refund(order, "60.00"), shop.ann.refund(order, "50.00")
    assert (first["status"], second["status"], second["effects"]) == ("RUNNING", "RUNNING", [])
    shop.wait(70, step=1)
    assert [outcome(shop.ann.see(task)) for task in (first, second)] == ["done", "denied"]
    assert shop.refunds() == ["60.00"]


def test_a_second_request_goes_on_by_itself_however_long_the_first_took(shop):
    order = shop.order()
    shop.sandbox.fault("refund", "drop_after")
    shop.sandbox.fault("find_refund", "error_before", times=7)
    first, second = shop.ann.refund(order, "60.00"), shop.ann.refund(order, "30.00")
    shop.wait(300, step=10)
    assert Case.objects.get(origin=second["id"], closed_at=None).cause == "subject_busy"
    shop.wait(1500, step=100)
    assert (outcome(shop.ann.see(first)), shop.staff().failed_rules(shop.ann.see(second))) == (
        "done",
        {"not_a_duplicate"},
    )


def test_w6_the_refund_succeeds_and_its_notification_fails(shop):
    shop.sandbox.fault("notify", "error_before", times=2)
    shop.sandbox.fault("notify", "drop_after")
    task = shop.ann.refund(shop.order(), "59.00")
    assert (outcome(task), shop.sandbox.effects(operation="notify")) == ("done", [])
    shop.wait(20, step=1)
    assert shop.ann.see(task) == task
    assert shop.messages() == [task["outcome"]["message"]] * 4
    assert len(shop.sandbox.effects(operation="notify")) == 1
    assert len(shop.sandbox.requests("refund")) == 1


def test_a_message_that_never_gets_through_goes_to_a_person(shop):
    shop.sandbox.fault("notify", "error_before", times=100)
    task = shop.ann.refund(shop.order(), "59.00")
    shop.wait(20 * 4600, step=4600)
    assert (outcome(shop.ann.see(task)), len(shop.messages())) == ("done", 16)
    assert Case.objects.get(closed_at=None).kind == "undelivered"


@pytest.mark.parametrize("fault", [{"fault": "error_before"}, {"fault": "reply", "text": "<html>busy</html>"}])
def test_it_is_sent_again_only_after_the_first_can_no_longer_land(shop, fault):
    shop.sandbox.fault("refund", **fault)
    began = time.time()
    task = shop.ann.refund(shop.order(), "59.00")
    while len(shop.sandbox.requests("refund")) == 1:
        shop.wait(1)
        assert time.time() - began < 60
    assert time.time() - began > 30
    first, second = shop.sandbox.requests("refund")
    assert first == second, "the same key and the same body"
    assert (outcome(shop.ann.see(task)), shop.refunds()) == ("done", ["59.00"])


def test_while_look_ups_fail_nothing_is_sent_again_and_a_person_is_asked(shop):
    shop.sandbox.fault("refund", "drop_after")
    for operation in ("find_refund", "list_refunds"):
        shop.sandbox.fault(operation, "error_before", times=100)
    task = shop.ann.refund(shop.order(), "59.00")
    shop.wait(600, step=20)
    assert (shop.ann.see(task)["status"], shop.messages()) == (PERSON, [])
    assert Case.objects.get(closed_at=None).kind == "unknown_outcome"

    shop.wait(10 * 86400, step=86400)
    assert shop.ann.see(task)["status"] == PERSON, "no task ends with an open effect"
    shop.sandbox.clear_faults()
    shop.wait(1000)
    assert (outcome(shop.ann.see(task)), shop.refunds()) == ("done", ["59.00"])
    assert not Case.objects.filter(origin=task["id"], closed_at=None).exists()


def test_a_vendor_that_promises_nothing_is_never_sent_a_second(shop, monkeypatch):
    monkeypatch.setattr(client(RefundClient), "offer", Offer())
    shop.sandbox.fault("refund", "error_before")
    task = shop.ann.refund(shop.order(), "59.00")
    shop.wait(3000, step=100)
    assert (shop.ann.see(task)["status"], len(shop.sandbox.requests("refund"))) == (PERSON, 1)


@pytest.mark.parametrize(("window", "sends"), [(86400, 2), (60, 1)])
def test_a_vendor_that_drops_duplicates_is_sent_it_again_inside_its_window(shop, monkeypatch, window, sends):
    monkeypatch.setattr(client(RefundClient), "offer", Offer(drops_duplicates_seconds=window))
    shop.sandbox.fault("refund", "error_before")
    task = shop.ann.refund(shop.order(), "59.00")
    shop.wait(30, step=6)
    assert len(shop.sandbox.requests("refund")) == sends
    assert outcome(shop.ann.see(task)) == ("done" if sends == 2 else PERSON)


def test_a_refusal_of_the_second_send_says_nothing_of_the_first(shop, monkeypatch):
    monkeypatch.setattr(client(RefundClient), "offer", Offer(drops_duplicates_seconds=86400))
    shop.sandbox.fault("refund", "drop_after")
    shop.sandbox.fault("refund", "refuse", times=10)
    task = shop.ann.refund(shop.order(), "59.00")
    shop.wait(60, step=6)
    task = shop.ann.see(task)
    assert (task["status"], states(task), shop.messages()) == (PERSON, ["unknown"], [])


def test_the_vendor_refuses(shop):
    order = shop.order("900.00")
    shop.sandbox.fault("refund", "refuse", times=3)
    for _ in range(3):
        task = shop.ann.refund(order, "200.00")
        assert (task["status"], outcome(task), states(task)) == ("FAILED", "refused", ["refused"])
    assert outcome(shop.ann.refund(order, "200.00")) == "done", "the day's limit was given back each time"
    assert shop.refunds() == ["200.00"]
