"""Each kind of case is worked to its end."""

import re

import pytest

from core.cases.models import Case
from core.outbox import delivery
from integrations.services import webhooks
from integrations.services.failures import NotNow
from tests.console.pages import act, buttons, case_of, dialog, difference, errors, stalled, text, url, waiting
from tests.support.shop import outcome
from workflows.engine import reversal
from workflows.engine.models import Effect


@pytest.fixture
def reversed_refund(shop):
    task = shop.ann.refund(shop.order(), "20.00")
    reversal.reversed_by_vendor(Effect.objects.get().key, evidence="The card was closed.")
    return task


def test_after_an_outage_the_stalled_tasks_are_tried_again_together(shop, courier):
    tasks = {name: stalled(shop, name)[1] for name in ("ann", "bob")}
    courier.fault("hold_stock", NotNow, times=4)
    other = shop.ann.start("resend", {"parcel": "P"})
    shop.wait(60, step=15)
    operator = shop.staff("operator")
    assert "could not be read from the vendor. (2)" in dialog(operator.get(url("case")), "try_all_again")
    page = act(operator, "case", None, "try_all_again", causes=["read_failed"])
    assert "2 tasks are being tried again." in text(page)
    assert [outcome(shop.agent(name).see(task)) for name, task in tasks.items()] == ["done", "done"]
    assert (shop.refunds(), case_of(other).cause) == (["20.00", "20.00"], "not_applied")


def test_a_case_is_claimed_given_away_and_released(shop):
    case, first, second = case_of(stalled(shop)[1]), shop.staff(), shop.staff("supervisor2")
    act(first, "case", case.pk, "claim")
    act(first, "case", case.pk, "reassign", to=second.user.pk)
    act(second, "case", case.pk, "release")
    story = "Opened .* Claimed by supervisor .* Given to supervisor2 by supervisor .* Released by supervisor2"
    assert re.search(story, text(first.get(url("case", case.pk))))


def test_a_follow_up_is_closed_with_a_note(shop, reversed_refund):
    case, staff = case_of(reversed_refund), shop.staff()
    assert "reversed a write that it had made. The card was closed." in text(staff.get(url("case")))
    assert "note" in errors(act(staff, "case", case.pk, "close"))
    page = act(staff, "case", case.pk, "close", note="Paid by bank transfer.")
    assert not buttons(page)
    for each in (page, staff.get(url("task", reversed_refund["id"]))):
        assert re.search("Case closed by supervisor .* Paid by bank transfer.", text(each))
    assert "This case is closed." in text(act(staff, "case", case.pk, "close", note="Again."))


def test_the_task_shows_what_the_customer_was_told_and_then_the_correction(shop, reversed_refund):
    shop.settle()
    page = text(shop.staff().get(url("task", reversed_refund["id"])))
    assert re.search("customer Sent .* Your refund of .* customer Sent .* A correction", page)


def test_a_case_that_a_task_waits_on_cannot_be_closed_by_a_note(shop):
    staff, case, review = shop.staff(), case_of(stalled(shop)[1]), case_of(waiting(shop, customer="bob")[1])
    assert "does not close this kind" in text(act(staff, "case", case.pk, "close", note="Done."))
    assert "no message waiting" in text(act(staff, "case", case.pk, "send_again"))
    assert act(staff, "case", review.pk, "close", note="Done.").status_code == 404
    assert Case.objects.filter(closed_at=None).count() == 2


def test_the_list_narrows_to_one_kind(shop, reversed_refund):
    stalled(shop, "bob")
    page = text(shop.staff().get(url("case"), {"kind": "follow_up"}))
    assert "All 2 Follow-up 1 Stalled 1" in page and "bob" not in page


def test_an_undelivered_message_is_sent_again(shop, monkeypatch):
    monkeypatch.setattr(delivery, "MAX_TRIES", 1)
    shop.sandbox.fault("notify", "error_before")
    shop.ann.refund(shop.order(), "20.00")
    case, staff = Case.objects.get(), shop.staff()
    assert "Could not be delivered Your refund of 20.00 CNY" in text(staff.get(url("case", case.pk)))
    act(staff, "case", case.pk, "send_again")
    shop.settle()
    assert len(shop.sandbox.effects(operation="notify")) == 1
    assert re.search("customer Sent .* Sent again by supervisor", text(staff.get(url("case", case.pk))))


def test_an_undelivered_webhook_leads_to_its_task_and_is_sent_again(shop, monkeypatch):
    keys = []

    def receive(key, event):
        keys.append(key)
        if len(keys) == 1:
            raise NotNow("no connection")

    monkeypatch.setattr(delivery, "MAX_TRIES", 1)
    monkeypatch.setattr(webhooks, "endpoint", lambda: True)
    monkeypatch.setattr(webhooks, "send", receive)
    task, staff = shop.ann.refund(shop.order(), "20.00"), shop.staff()
    case = Case.objects.get()
    assert url("task", task["id"]) in staff.get(url("case")).text
    assert "The webhook to the calling system could not be delivered." in text(staff.get(url("task", task["id"])))
    act(staff, "case", case.pk, "send_again")
    shop.settle()
    assert keys == [case.origin] * 2


def test_a_failing_reconciliation_is_listed_and_differences_keep_to_their_own_queue(shop):
    found, staff = difference(shop), shop.staff()
    shop.sandbox.fault("list_refunds", "error_before", times=50)
    shop.wait(4 * 86400, step=86400)
    page = text(staff.get(url("case")))
    assert "All 1 Reconciliation failed 1" in page and "list of refunds could not be read." in page
    case = Case.objects.exclude(pk=found.case_id).get()
    assert "See how far it has got" in text(staff.get(url("case", case.pk)))
