"""The pause switch, and what people can say of an unknown outcome."""

from uuid import UUID

import pytest

from core.errors import Conflict, Forbidden
from integrations.services.backends import client
from integrations.services.refunds import RefundClient
from integrations.services.writes import Offer, Receipt
from tests.support.shop import outcome
from workflows.calls import resolving
from workflows.engine import pausing, road, store
from workflows.engine.models import Effect, Pause

PERSON = "WAITING_FOR_APPROVAL"


@pytest.mark.parametrize("tool", ["*", "create_refund"])
def test_a_pause_holds_writes_and_loses_none(shop, tool):
    operator = shop.staff("operator").user
    pausing.pause(tool, reason="The vendor is double-charging.", by=operator)
    automatic, reviewed = (shop.ann.refund(shop.order("400.00"), amount) for amount in ("59.00", "350.00"))
    assert outcome(shop.ann.refund(shop.order(), "500.00")) == "denied"
    assert shop.staff().decide(reviewed).status_code == 200
    shop.settle()
    shop.wait(30 * 86400, step=10 * 86400)
    assert [shop.ann.see(task)["status"] for task in (automatic, reviewed)] == [PERSON, PERSON]
    assert shop.sandbox.requests("refund") == shop.sandbox.requests("critic") == []

    pausing.resume(tool, reason="Fixed.", by=operator)
    assert [outcome(shop.ann.see(task)) for task in (automatic, reviewed)] == ["done", "done"]
    assert [(row.history_type, row.history_user) for row in Pause.history.all()] == [("-", operator), ("+", operator)]


def test_a_pause_of_one_tool_leaves_the_others(shop, courier):
    pausing.pause("print_label", reason="Out of paper.", by=None)
    shop.ann.start("resend", {"parcel": "P"})
    assert (outcome(shop.ann.refund(shop.order(), "59.00")), courier.operations("P")) == ("done", ["hold_stock"])


def test_a_pause_that_commits_after_the_claim_is_met_at_the_gate(shop):
    task = shop.ann.ask(shop.order(), "59.00")
    [run] = store.claim(1)
    pausing.pause(reason="Now.", by=None)
    road.drive(run)
    assert (shop.ann.see(task)["status"], shop.sandbox.requests("refund")) == (PERSON, [])
    assert shop.ann.post(f"tasks/{task['id']}/cancel").json()["status"] == "CANCELED"


def test_look_ups_go_on_during_a_pause(shop):
    shop.sandbox.fault("refund", "drop_after")
    task = shop.ann.refund(shop.order(), "59.00")
    pausing.pause(reason="Now.", by=None)
    shop.wait(6)
    assert outcome(shop.ann.see(task)) == "done"


@pytest.mark.parametrize("name", ["auditor", "business"])
def test_who_may_not_pause(shop, name):
    with pytest.raises(Forbidden):
        pausing.pause(reason="Now.", by=shop.staff(name).user)


@pytest.fixture
def in_doubt(shop, monkeypatch):
    """A refund of 1500.00, which two people approved, at a vendor that cannot be asked about it."""

    def make(fault):
        monkeypatch.setattr(client(RefundClient), "offer", Offer(landing_seconds=30))
        shop.sandbox.fault("refund", fault)
        task = shop.ann.refund(shop.order("4000.00"), "1500.00")
        for name in ("supervisor", "supervisor2"):
            shop.staff(name).decide(task)
        shop.wait(12, step=6)
        assert (shop.ann.see(task)["status"], Effect.objects.get().state) == (PERSON, "unknown")
        return task, UUID(task["id"]), Effect.objects.get().key

    return make


def test_it_happened(shop, in_doubt):
    task, task_id, key = in_doubt("drop_after")
    resolving.it_happened(task_id, key, reference="R-77", by=shop.staff().user)
    assert shop.ann.see(task)["effects"] == [{"tool": "create_refund", "state": "applied", "reference": "R-77"}]
    assert (shop.refunds(), len(shop.messages())) == (["1500.00"], 1)
    with pytest.raises(Conflict):
        resolving.it_did_not_happen(task_id, key, comment="No.", by=shop.staff("supervisor2").user)


def test_it_did_not_happen_is_approved_like_the_write_itself(shop, in_doubt):
    task, task_id, key = in_doubt("error_before")

    def rule_out(name):
        return resolving.it_did_not_happen(task_id, key, comment="Not there.", by=shop.staff(name).user)

    with pytest.raises(Conflict, match="may still reach"):
        rule_out("supervisor")
    shop.wait(30)
    with pytest.raises(Forbidden):
        rule_out("operator")
    assert rule_out("supervisor") == 1
    with pytest.raises(Conflict, match="another person"):
        rule_out("supervisor")
    shop.wait(100, step=10)
    assert shop.refunds() == []
    assert rule_out("supervisor2") == 0
    shop.wait(10, step=5)
    assert (outcome(shop.ann.see(task)), shop.refunds()) == ("done", ["1500.00"])


def test_people_who_are_wrong_are_overruled_by_the_last_look_up(shop, in_doubt, monkeypatch):
    task, task_id, key = in_doubt("drop_after")
    shop.wait(30)
    monkeypatch.setattr(client(RefundClient), "offer", Offer(look_up=True, landing_seconds=30))
    for name in ("supervisor", "supervisor2"):
        resolving.it_did_not_happen(task_id, key, comment="Not there.", by=shop.staff(name).user)
    shop.wait(10, step=5)
    assert (outcome(shop.ann.see(task)), shop.refunds()) == ("done", ["1500.00"])


@pytest.mark.parametrize("vendor", ["says that it is pending", "cannot be asked just now"])
def test_peoples_word_does_not_count_against_a_vendor_that(shop, in_doubt, monkeypatch, vendor):
    task, task_id, key = in_doubt("drop_after")
    shop.wait(30)
    refunds = client(RefundClient)
    monkeypatch.setattr(refunds, "offer", Offer(look_up=True, landing_seconds=30))
    with monkeypatch.context() as meanwhile:
        if vendor == "says that it is pending":
            meanwhile.setattr(refunds, "find_refund", lambda **_: Receipt(state="accepted", reference="R-1"))
        else:
            shop.sandbox.fault("find_refund", "error_before", times=5)
        for name in ("supervisor", "supervisor2"):
            resolving.it_did_not_happen(task_id, key, comment="Not there.", by=shop.staff(name).user)
        shop.wait(3000, step=1000)
        assert (shop.ann.see(task)["outcome"], len(shop.sandbox.requests("refund"))) == (None, 1)
    shop.wait(4000, step=1000)
    assert (outcome(shop.ann.see(task)), shop.refunds()) == ("done", ["1500.00"])
