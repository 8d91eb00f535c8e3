"""The daily cap on what one supervisor approves."""

from datetime import datetime, time, timedelta
from functools import partial
from zoneinfo import ZoneInfo

import pytest

from tests.support.shop import outcome, together


@pytest.fixture
def capped(shop):
    midnight = datetime.combine(datetime.now(ZoneInfo("Asia/Shanghai")), time(), ZoneInfo("Asia/Shanghai"))
    shop.clock.freeze(midnight + timedelta(days=1, hours=1))
    shop.sign(approver_daily_max="1500.00")
    return shop


def waiting(shop, amount, **order):
    return shop.ann.refund(shop.order("4000.00", **order), amount)


def page(staff, task):
    return staff.get(f"/admin/approvals/review/{task['review_id']}/change/").text


def test_the_cap_holds_to_the_cent_and_leaves_the_review_for_someone_else(capped):
    staff = capped.staff()
    first, over, exact = (waiting(capped, amount) for amount in ("900.00", "600.01", "600.00"))
    assert staff.decide(first).status_code == 200
    assert "Left of your daily cap: 600.00 CNY of 1,500.00 CNY" in page(staff, exact)
    refused = staff.decide(over)
    assert (refused.status_code, "over_approver_cap" in refused.text) == (422, True)
    assert "600.01 CNY is more than the 600.00 CNY left" in page(staff, over)
    assert staff.decide(exact).status_code == 200
    assert capped.staff("supervisor2").decide(over).status_code == 200
    capped.settle()
    assert sorted(capped.refunds()) == ["600.00", "600.01", "900.00"]


def test_an_edit_is_charged_its_new_amount_and_a_refused_one_changes_nothing(capped):
    staff, task = capped.staff(), waiting(capped, "700.00")
    staff.decide(waiting(capped, "1000.00"))
    before = staff.review(task)
    assert staff.decide(task, params={"amount": "500.01"}).status_code == 422
    assert staff.review(task) == before
    assert staff.decide(task, params={"amount": "500.00"}).status_code == 200
    capped.settle()
    assert sorted(capped.refunds()) == ["1000.00", "500.00"]


def test_approvals_at_the_same_moment_cannot_all_slip_under_it(capped):
    tasks = [waiting(capped, "700.00") for _ in range(5)]
    digests = [capped.staff().review(task)["digest"] for task in tasks]
    calls = [partial(capped.staff().decide, task, digest=digest) for task, digest in zip(tasks, digests, strict=True)]
    assert sorted(reply.status_code for reply in together(*calls)) == [200, 200, 422, 422, 422]
    capped.settle()
    assert capped.refunds() == ["700.00"] * 2


def test_a_new_cap_counts_the_whole_day_which_ends_at_the_policys_midnight(capped):
    uncapped = capped.changed()
    del uncapped["thresholds"]["approver_daily_max"]
    capped.sign(whole=uncapped)
    capped.staff().decide(waiting(capped, "1000.00"))
    capped.settle()
    capped.sign(approver_daily_max="1200.00")
    task, now = waiting(capped, "201.00"), datetime.now(ZoneInfo("Asia/Shanghai"))
    capped.clock.freeze(now + timedelta(hours=23, microseconds=-1))
    assert capped.staff().decide(task).status_code == 422
    capped.clock.freeze(now + timedelta(hours=23))
    assert capped.staff().decide(task).status_code == 200


@pytest.mark.parametrize("how", ["rejected", "canceled", "voided", "refused"])
def test_an_approval_that_pays_nothing_gives_its_amount_back(capped, how):
    staff, other = capped.staff(), capped.staff("supervisor2")
    large, small = waiting(capped, "1400.00"), waiting(capped, "300.00")
    assert [staff.decide(task).status_code for task in (large, small)] == [200, 422]
    if how == "rejected":
        other.decide(large, "reject")
    elif how == "canceled":
        capped.ann.post(f"tasks/{large['id']}/cancel")
    elif how == "voided":
        other.decide(large, params={"amount": "1100.00"})
    else:
        capped.sandbox.fault("refund", "refuse")
        other.decide(large)
    capped.settle()
    assert staff.decide(small).status_code == 200
    assert (outcome(capped.ann.see(small)), capped.refunds()) == ("done", ["300.00"])


@pytest.mark.parametrize("fault", ["error_before", "error_after"])
def test_a_write_in_doubt_keeps_its_amount_until_it_is_paid_and_after(capped, fault):
    staff, first, second = capped.staff(), waiting(capped, "900.00"), waiting(capped, "900.00")
    capped.sandbox.fault("refund", fault)
    staff.decide(first)
    capped.settle()
    for _ in range(4):
        assert staff.decide(second).status_code == 422
        capped.wait(35)
    assert (outcome(capped.ann.see(first)), capped.refunds()) == ("done", ["900.00"])


def test_each_currency_has_its_own_cap_and_one_without_cannot_be_approved(capped):
    yen = {"refund_one_approver_max": "20000", "approver_daily_max": "9000"}
    capped.sign(whole=capped.changed() | {"other_currencies": {"JPY": yen}})
    staff = capped.staff()
    amounts = [("1000.00", "CNY"), ("4000", "JPY"), ("4000", "JPY"), ("1001", "JPY"), ("1000", "JPY")]
    replies = [staff.decide(waiting(capped, amount, currency=currency)) for amount, currency in amounts]
    assert [reply.status_code for reply in replies] == [200, 200, 200, 422, 200]
    dollars = waiting(capped, "1.00", currency="USD")
    assert "has no cap in USD" in staff.decide(dollars).text
    assert staff.decide(dollars, "reject").status_code == 200
