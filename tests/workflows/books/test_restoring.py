"""A real backup is restored, and the vendor remembers what the database no longer does."""

from datetime import UTC, datetime, timedelta
from uuid import UUID

import pytest
from django.core.management import CommandError

from approvals.limits.models import DailyTotal
from core.audit.verify import verify
from core.errors import Conflict
from core.runtime.queues import queues
from integrations.services.backends import client
from integrations.services.refunds import RefundClient
from integrations.services.writes import Offer
from tests.support.shop import outcome
from tests.workflows.books.reading import PERSON, in_our_ledger, kinds, last_reference, lines, open_cases, run
from workflows.calls import resolving, steering
from workflows.engine import pausing, road, store
from workflows.engine.models import Effect, Pause, Task

ISSUED = "Your refund of {} CNY for order ORD-1 has been issued."


def recover(shop, backup):
    """Restores, runs the command twice, and lets the workers and the writes go again."""
    shop.clock.advance(minutes=30)
    backup.restore()
    said = run("restored")
    with pytest.raises(Conflict, match="restored again"):
        pausing.resume(reason="Too soon.", by=None)
    shop.clock.advance(minutes=10)
    again = run("restored")
    assert ("New differences: 0" in again, "countersign resume" in again) == (True, True)
    assert Pause.objects.get().tool == "*"
    pausing.resume(reason="Checked.", by=None)
    shop.wait(120, step=20)
    verify()
    return said


def daily_totals():
    return dict(DailyTotal.objects.values_list("owner", "minor"))


@pytest.mark.parametrize("key", ["first", "another"])
def test_w9_a_request_repeated_after_a_restore_is_not_paid_again(shop, backup, key):
    order = shop.order("100.00")
    backup.take()
    assert outcome(shop.ann.refund(order, "30.00", key="first")) == "done"
    said = recover(shop, backup)
    assert ("New differences: 1" in said, "Run this command again after" in said, Task.objects.count()) == (
        True,
        True,
        0,
    )
    assert (kinds(), in_our_ledger(order), daily_totals()) == (["lost"], [3000], {"customer:ann": 3000, "shop": 3000})

    again = shop.ann.refund(order, "30.00", key=key)
    assert (again["status"], shop.staff().failed_rules(again)) == (PERSON, {"not_a_duplicate"})
    assert (shop.refunds(), lines()) == (["30.00"], [("outside", "30.00 CNY")])


@pytest.mark.parametrize("stage", ["created", "in review", "approved", "held by a pause", "to be retried"])
def test_w9_a_task_open_in_the_backup_and_paid_after_it(shop, backup, stage):
    amount = "350.00" if stage in ("in review", "approved") else "30.00"
    if stage == "held by a pause":
        pausing.pause(reason="Wait.", by=None)
    if stage == "to be retried":
        shop.sandbox.fault("refund", "error_before")
    task = shop.ann.ask(shop.order("1000.00"), amount, key="k")
    task = task if stage == "created" else shop.ann.see(task)
    if stage == "approved":
        shop.staff().decide(task)
    while stage == "to be retried" and Effect.objects.get().state != "not_applied":
        shop.wait(5)
    backup.take()

    if stage == "in review":
        shop.staff().decide(task)
    if stage == "held by a pause":
        pausing.resume(reason="Go.", by=None)
    shop.wait(20, step=10)
    assert outcome(shop.ann.see(task)) == "done"
    assert "the vendor has their refund: 1" in recover(shop, backup)

    again = shop.ann.refund("ORD-1", amount, key="k")
    assert (again["id"], outcome(again), [kind for kind, _ in open_cases()]) == (task["id"], "done", ["difference"])
    shop.wait(30 * 86400, step=10 * 86400)
    assert (shop.refunds(), len(in_our_ledger("ORD-1")), len(lines())) == ([amount], 1, 1)
    assert (set(shop.messages()), len(shop.sandbox.effects(operation="notify"))) == ({ISSUED.format(amount)}, 1)


def test_w9_a_write_under_way_in_the_backup_is_found_by_look_up(shop, backup, monkeypatch):
    vendor = client(RefundClient)
    pay = vendor.refund
    monkeypatch.setattr(vendor, "refund", lambda **asked: backup.take() or pay(**asked))
    task = shop.ann.refund(shop.order(), "30.00")
    recover(shop, backup)
    assert (outcome(shop.ann.see(task)), shop.refunds(), open_cases()) == ("done", ["30.00"], [])
    assert (lines(), daily_totals()["shop"]) == ([("refund", "30.00 CNY")], 3000)


def test_w9_an_empty_look_up_after_a_restore_proves_nothing(shop, backup):
    shop.sandbox.fault("refund", "error_before")
    task = shop.ann.refund(shop.order(), "30.00")
    backup.take()
    recover(shop, backup)
    assert (shop.ann.see(task)["status"], open_cases()) == (PERSON, [("unknown_outcome", "restored")])
    assert len(shop.sandbox.requests("refund")) == 1


def test_w9_what_people_ruled_out_before_the_backup_is_not_sent_again(shop, backup, relist, monkeypatch):
    monkeypatch.setattr(client(RefundClient), "offer", Offer(landing_seconds=30))
    shop.sandbox.fault("refund", "error_before")
    task = shop.ann.refund(shop.order(), "30.00")
    shop.wait(40, step=10)
    resolving.it_did_not_happen(UUID(task["id"]), Effect.objects.get().key, comment="No.", by=shop.staff().user)
    backup.take()
    shop.wait(20, step=5)
    assert shop.refunds() == ["30.00"]
    relist(lambda refund: [refund.model_copy(update={"key": None})])
    recover(shop, backup)
    assert (shop.ann.see(task)["status"], shop.refunds()) == (PERSON, ["30.00"])


def test_w9_a_restored_approval_is_asked_for_again(shop, backup):
    task = shop.ann.refund(shop.order("1000.00"), "350.00")
    shop.staff().decide(task)
    backup.take()
    assert shop.ann.post(f"tasks/{task['id']}/cancel").json()["status"] == "CANCELED"
    assert "sent to people: 1" in recover(shop, backup)
    assert open_cases() == [("stalled", "restored")]
    steering.try_again(UUID(task["id"]), by=shop.staff().user)
    assert (shop.ann.see(task)["status"], shop.refunds()) == (PERSON, [])
    shop.staff().decide(task)
    assert (outcome(shop.ann.see(task)), shop.refunds()) == ("done", ["350.00"])


@pytest.mark.parametrize("doubt", ["pending", "no key"])
def test_w9_a_task_that_may_be_paid_is_neither_called_done_nor_undone(shop, backup, relist, doubt):
    task = shop.ann.ask(shop.order(), "30.00")
    backup.take()
    shop.settle()
    change = {"state": "accepted"} if doubt == "pending" else {"key": None}
    relist(lambda refund: [refund.model_copy(update=change)])
    recover(shop, backup)
    assert (outcome(shop.ann.see(task)), shop.refunds(), len(shop.messages())) == ("restored", ["30.00"], 1)
    assert ("follow_up", "restored") in open_cases()


def test_w9_a_restored_message_about_a_refund_since_reversed_is_not_sent(shop, backup):
    shop.ann.ask(shop.order(), "30.00")
    queues["tasks"].run_due()
    backup.take()
    shop.sandbox.settle(last_reference(shop), "reversed")
    recover(shop, backup)
    assert [message.split()[1] for message in shop.messages()] == ["correction:"]


def test_w9_the_later_writes_of_a_workflow_wait_for_a_person(shop, courier, backup, monkeypatch):
    shop.ann.start("resend", {"parcel": "P"})
    with monkeypatch.context() as patch:
        leave = store.leave
        patch.setattr(store, "leave", lambda run, delay: (run.effects and backup.take()) or leave(run, delay))
        while not Effect.objects.exists():
            road.drive(store.claim(1)[0])
    shop.settle()
    written = courier.operations("P")
    recover(shop, backup)
    shop.wait(30 * 86400, step=10 * 86400)
    assert (len(written), courier.operations("P"), Task.objects.get().waiting_for) == (3, written, "stalled")


def test_w9_a_vendor_that_cannot_be_listed_leaves_writes_paused_and_tasks_held(shop, backup):
    shop.settle()
    task = shop.ann.ask(shop.order(), "30.00")
    backup.take()
    shop.settle()
    shop.clock.advance(days=3)
    backup.restore()
    shop.sandbox.fault("list_refunds", "error_before")
    with pytest.raises(CommandError, match=r"NOT been taken in: .*HTTP 500.*\nAll writes stay paused"):
        run("restored")
    assert (Pause.objects.get().tool, open_cases()) == ("*", [("stalled", "restored")])

    shop.settle()
    assert (kinds(), daily_totals()) == (["lost"], {})
    run("restored")
    assert (outcome(shop.ann.see(task)), shop.refunds(), daily_totals()["shop"]) == ("done", ["30.00"], 3000)


def test_since_reaches_further_back_and_cannot_be_in_the_future(shop):
    shop.sandbox.dashboard_refund(shop.order(), "30.00", at=datetime.now(UTC) - timedelta(days=5))
    with pytest.raises(CommandError, match="must be in the past"):
        run("restored", "--since", "2999-01-01")
    assert "New differences: 0" in run("restored")
    assert "New differences: 1" in run("restored", "--since", str(datetime.now(UTC).date() - timedelta(days=7)))


def test_a_task_that_was_already_stalled_now_warns_of_the_restore(shop, backup):
    shop.sandbox.fault("get_order", "error_before", times=4)
    shop.ann.refund(shop.order(), "30.00")
    shop.wait(40, step=10)
    backup.take()
    recover(shop, backup)
    assert open_cases() == [("stalled", "restored")]


def test_w9_a_list_that_lags_is_read_again_before_anything_can_be_written(shop, backup, relist):
    task = shop.ann.ask(shop.order(), "30.00")
    backup.take()
    shop.settle()
    relist(lambda refund: [refund] if datetime.now(UTC) - refund.at > timedelta(minutes=5) else [])
    backup.restore()
    assert "New differences: 0" in run("restored")
    assert shop.ann.post(f"tasks/{task['id']}/cancel").status_code == 409
    steering.try_again(UUID(task["id"]), by=shop.staff().user)
    shop.wait(660, step=60)
    with pytest.raises(CommandError, match="restored again"):
        run("resume", "--reason", "It said nothing was new.")
    run("restored")
    run("resume", "--reason", "Checked.")
    assert (outcome(shop.ann.see(task)), shop.refunds()) == ("done", ["30.00"])


def test_w9_a_write_under_way_at_a_vendor_without_look_up_is_found_in_its_list(shop, backup, monkeypatch):
    vendor = client(RefundClient)
    pay = vendor.refund
    monkeypatch.setattr(vendor, "offer", Offer())
    monkeypatch.setattr(vendor, "refund", lambda **asked: backup.take() or pay(**asked))
    task = shop.ann.refund(shop.order(), "30.00")
    recover(shop, backup)
    assert (outcome(shop.ann.see(task)), shop.refunds(), open_cases()) == ("done", ["30.00"], [])


def test_canceling_a_restored_task_undoes_nothing_and_claims_nothing(shop, courier, backup):
    task = shop.ann.start("resend", {"parcel": "P"})
    road.drive(store.claim(1)[0])
    backup.take()
    shop.settle()
    written = courier.operations("P")
    recover(shop, backup)
    assert shop.ann.post(f"tasks/{task['id']}/cancel").status_code == 409
    steering.cancel(UUID(task["id"]), by=shop.staff().user)
    message = shop.ann.see(task)["outcome"]["message"]
    assert (courier.operations("P"), "undone" in message, "Nothing has" in message) == (written, False, False)


def test_a_restore_whose_vendor_cannot_be_listed_is_finished_only_on_someones_word(shop):
    shop.sandbox.fault("list_refunds", "error_before")
    for words in (["restored"], ["resume", "--reason", "Impatient."]):
        with pytest.raises(CommandError):
            run(*words)
    run("restored", "--checked-by-hand", "Compared with the vendor's dashboard.")
    assert "Nothing is paused" in run("resume", "--reason", "Checked.")
