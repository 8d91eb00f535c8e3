import json

import pytest

from approvals.backtest import jobs, recorded, starting, summary, turns
from approvals.backtest.models import Backtest, BacktestCase
from approvals.decisions.models import DecisionRecord
from approvals.erasure import erase
from approvals.policy import signing
from core.audit.erasure import PSEUDONYM, Erasing
from core.errors import Conflict
from tests.approvals.backtest.drafts import address, business, draft, moves


def ask(shop, amount, customer="ann", **more):
    return shop.agent(customer).refund(shop.order("4000.00", customer, **more), amount)


def rewrite(task, change):
    record = DecisionRecord.objects.get(origin=task["id"])
    data = json.loads(record.text)
    change(data)
    DecisionRecord.objects.filter(pk=record.pk).update(text=json.dumps(data))


def test_a_signer_sees_what_a_higher_limit_costs_and_signs_for_it(shop):
    approved, rejected, _ = ask(shop, "250.00"), ask(shop, "240.00"), ask(shop, "100.00")
    shop.staff().decide(approved)
    shop.staff().decide(rejected, "reject")
    shop.settle()
    policy, signer = draft(shop, refund_auto_max="300"), shop.staff("business")
    assert "0% done" in signer.get(address(policy)).text

    # The two larger ones would have used up Ann's daily limit.
    assert moves(shop, policy) == {"review:allow": 2, "allow:review": 1}
    page = signer.get(address(policy)).text
    assert "490.00 CNY" in page and "1 request; 240.00 CNY" in page and "<polyline" in page
    cases = shop.staff("auditor").get(address(policy, "backtest_cases"), {"show": "rejected"}).text
    assert rejected["review_id"] in cases and "No longer held by: Amount" in cases and "250.00" not in cases
    assert rejected["review_id"] not in signer.get(address(policy, "backtest_cases")).text

    signing.submit(policy, by=business())
    assert ("Review → Automatic", "2 requests; 490.00 CNY") in summary.lines(policy.backtest_summary)
    again = signer.post(address(policy, "backtest"), {"first_day": "2020-01-01", "last_day": "2099-01-01"})
    assert "Waiting for signatures" in again.text and policy.backtests.count() == 1


def test_what_was_never_recorded_cannot_be_told_but_what_the_vendor_left_out_is_a_review(shop):
    old, blank, erased, objected = (ask(shop, "10.00", customer) for customer in "abcd")
    rewrite(old, lambda data: data["proposal"]["writes"][0]["facts"].pop("days_since_order"))
    rewrite(blank, lambda data: data["proposal"]["writes"][0]["facts"].update(days_since_order=None))
    rewrite(objected, lambda data: data["critic"].update(result="rejected"))
    erase(Erasing("c", f"{PSEUDONYM}1"), [erased["id"]])
    policy = draft(shop, refund_auto_max="300")

    assert moves(shop, policy) == {"unknown:unknown": 2, "review:review": 2}
    why = dict(summary.lines(summary.for_signing(policy)))["Why some cannot be told"]
    assert why == "The customer's data was erased: 1 request. “Age of the order” was not recorded for 1 request."


def test_money_that_the_draft_would_have_paid_is_no_longer_left_to_refund(shop):
    order = shop.order("300.00")
    shop.staff().decide(shop.ann.refund(order, "250.00"), "reject")
    shop.wait(2 * 86400)
    shop.ann.refund(order, "100.00")

    assert moves(shop, draft(shop, refund_auto_max="300")) == {"review:allow": 1, "allow:deny": 1}


def test_another_worker_carries_on_after_one_is_killed_and_counts_nothing_twice(shop, monkeypatch):
    for _ in range(5):
        ask(shop, "210.00")
    monkeypatch.setattr(recorded, "DECISIONS", recorded.DECISIONS.replace(f"LIMIT {recorded.BATCH}", "LIMIT 1"))
    monkeypatch.setattr(turns, "TURN_SECONDS", 0)
    monkeypatch.setattr(summary, "SMALL", 2)
    policy = draft(shop, refund_auto_max="300")
    pk = policy.backtests.get().pk
    turns.take_turn(turns.seize(pk, Backtest.objects.all()))
    stale = turns.seize(pk, Backtest.objects.all())
    with monkeypatch.context() as killed, pytest.raises(ZeroDivisionError):
        killed.setattr(turns.Turn, "_checkpoint", lambda *_: 1 / 0)
        turns.take_turn(stale)
    assert BacktestCase.objects.count() == 2 and jobs.queue.run_due() == 0
    with pytest.raises(Conflict, match="still running"):
        signing.submit(policy, by=business())

    shop.clock.advance(turns.LEASE_SECONDS + 1)

    assert moves(shop, policy) == {"review:allow": 2, "review:review": 3}
    turns.take_turn(stale)
    assert BacktestCase.objects.count() == 2


def test_another_period_takes_the_place_of_the_first(shop):
    ask(shop, "250.00")
    policy, signer = draft(shop, refund_auto_max="300"), shop.staff("business")
    shop.settle()
    backwards = signer.post(address(policy, "backtest"), {"first_day": "2020-02-01", "last_day": "2020-01-01"})
    assert "The last day cannot be before the first." in backwards.text

    signer.post(address(policy, "backtest"), {"first_day": "2020-01-01", "last_day": "2020-02-01"})

    assert "nothing to replay" in summary.lines(summary.for_signing(policy))[-1][1]
    shop.settle()
    assert not BacktestCase.objects.exists()


def test_shadow_mode_follows_live_requests_and_changes_nothing(shop):
    ask(shop, "260.00", "bob")
    policy, signer = shop.submit(refund_auto_max="300"), shop.staff("business")
    signer.post(address(policy, "start_shadow"))
    slow, task = ask(shop, "230.00"), ask(shop, "280.00")
    late = DecisionRecord.objects.get(origin=slow["id"])
    DecisionRecord.objects.filter(pk=late.pk).update(at=late.at.replace(year=2020))
    shop.wait(90)
    assert moves(shop, policy) == {"review:allow": 1} and shop.refunds() == []

    late.save()
    shop.staff().decide(slow, "reject")
    shop.wait(30)

    assert moves(shop, policy) == {"review:allow": 1, "review:review": 1}
    assert "1 request; 230.00 CNY" in signer.get(address(policy)).text
    assert shop.ann.see(task)["status"] == "WAITING_FOR_APPROVAL"
    signer.post(address(policy, "stop_shadow"))
    ask(shop, "10.00", "bob")
    shop.wait(90)
    assert moves(shop, policy) == {"review:allow": 1, "review:review": 1}
    assert not Backtest.objects.exclude(due_at=None).exists()


def test_shadow_mode_ends_with_its_draft(shop):
    policy = draft(shop, refund_auto_max="300")
    starting.start_shadow(policy, by=business())
    signing.withdraw(policy, reason="Not now.", by=business())

    shop.wait(120, step=40)

    assert not Backtest.objects.exclude(due_at=None).exists()
