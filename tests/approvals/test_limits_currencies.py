"""Limits in each currency, a window from delivery, and the signed words for a denied customer."""

from datetime import timedelta
from decimal import Decimal
from functools import partial

import pytest

from tests.support.shop import outcome, together
from workflows.engine import road, store

WAITS = "WAITING_FOR_APPROVAL"
NAMES = "refund_auto_max refund_one_approver_max refund_hard_max customer_daily_refund_max shop_daily_refund_max"
OTHERS = {
    "USD": dict(zip(NAMES.split(), ["30.00", "150.00", "700.00", "60.00", "90.00"], strict=True)),
    "JPY": dict(zip(NAMES.split(), ["4000", "20000", "100000", "8000", "12000"], strict=True)),
}
EACH_CURRENCY = pytest.mark.parametrize(("currency", "coin"), [("USD", Decimal("0.01")), ("JPY", Decimal(1))])


@pytest.fixture
def abroad(shop):
    shop.sign(whole=shop.changed() | {"other_currencies": OTHERS})
    return shop


def ask(shop, amount, currency, customer="ann"):
    return shop.agent(customer).ask(shop.order("200000", customer, currency=currency), str(amount))


def refund(shop, amount, currency, customer="ann"):
    return shop.agent(customer).see(ask(shop, amount, currency, customer))


@EACH_CURRENCY
def test_each_limit_holds_to_the_smallest_coin_of_its_currency(abroad, currency, coin):
    auto, one, hard = map(Decimal, list(OTHERS[currency].values())[:3])
    tasks = [refund(abroad, amount + more, currency) for amount in (auto, one, hard) for more in (0, coin)]
    assert list(map(outcome, tasks)) == ["done", WAITS, WAITS, WAITS, WAITS, "denied"]
    assert list(map(Decimal, abroad.refunds())) == [auto]
    staff = abroad.staff()
    assert ["within_one_approver_limit" in staff.failed_rules(task) for task in tasks[2:4]] == [False, True]
    assert f"at most {auto:,} {currency}" in staff.get(f"/admin/approvals/review/{tasks[1]['review_id']}/change/").text


@EACH_CURRENCY
def test_daily_totals_are_kept_apart_for_each_currency(abroad, currency, coin):
    auto, staff = OTHERS[currency]["refund_auto_max"], abroad.staff()
    assert [outcome(refund(abroad, auto, currency)) for _ in range(2)] == ["done", "done"]
    assert staff.failed_rules(refund(abroad, coin, currency)) == {"within_customer_daily_limit"}
    assert outcome(refund(abroad, auto, currency, "bob")) == "done"
    assert staff.failed_rules(refund(abroad, coin, currency, "bob")) == {"within_shop_daily_limit"}
    assert outcome(refund(abroad, "200.00", "CNY")) == "done"


def test_refunds_at_the_same_moment_stay_within_their_currencys_daily_limit(abroad):
    for number in range(5):
        ask(abroad, 4000, "JPY", f"customer-{number}")
    together(*(partial(road.drive, run) for run in store.claim(5)))
    abroad.settle()
    assert abroad.refunds() == ["4000.00"] * 3


def test_a_currency_with_no_signed_limit_goes_to_review(abroad):
    task, staff = refund(abroad, "0.01", "EUR"), abroad.staff()
    assert ("in_signed_currency" in staff.failed_rules(task), abroad.refunds()) == (True, [])
    assert "no limit is signed in EUR" in staff.get(f"/admin/approvals/review/{task['review_id']}/change/").text


def test_the_queue_groups_each_currency_under_its_own_limit(abroad):
    refund(abroad, "31.00", "USD"), refund(abroad, "201.00", "CNY")
    page = abroad.staff().get("/admin/approvals/review/?by=cause").text
    assert "(required: at most 30.00 USD)" in page and "(required: at most 200.00 CNY)" in page


def test_a_window_may_run_from_delivery(shop):
    rules = shop.changed()["rules"]["create_refund"]
    for rule in rules:
        if rule["id"] == "within_refund_window":
            rule["field"] = "days_since_delivery"
    shop.sign(rules={"create_refund": rules})
    now = shop.clock.freeze()
    edge = now - timedelta(days=7)

    def result(**order):
        return outcome(shop.ann.refund(shop.order(placed_at=now - timedelta(days=20), **order), "10.00"))

    assert result(delivered_at=edge) == "done"
    assert result(delivered_at=edge - timedelta(microseconds=1)) == WAITS
    assert result() == WAITS
    assert result(delivered_at=now, status="shipped") == WAITS
    assert result(delivered_at=now + timedelta(days=1)) == WAITS
    assert shop.refunds() == ["10.00"]


def test_a_denied_customer_is_told_the_signed_words_in_their_language(shop):
    def told(order, amount, language="en"):
        body = {"workflow": "small_refund", "params": {"order_id": order, "amount": amount, "reason": "Broken."}}
        task = shop.ann.post("tasks", body, **{"Accept-Language": language}).json()
        return shop.ann.see(task)["outcome"]["message"]

    rules = shop.changed()["rules"]["create_refund"]
    rules.append({"id": "not_brand", "field": "biz_type_code", "not_in": "blocked_biz_types", "otherwise": "deny"})
    wording = {
        "general": {"en": "Our terms rule this out.", "zh-hans": "条款不允许。"},
        "within_what_is_left": {"en": "You paid less than that.", "zh-hans": "超过了实付金额。"},
        "owned_by_customer": {"en": "No such order of yours.", "zh-hans": "您没有这个订单。"},
    }
    shop.sign(whole=shop.changed({"create_refund": rules}) | {"wording": wording})
    assert told(shop.order(biz_type_code="BRAND_WAREHOUSE"), "1.00").startswith("Our terms rule this out.")
    assert told(shop.order(), "101.00", "zh-hans").startswith("超过了实付金额。")
    assert told(shop.order("9000.00"), "6000.00").startswith("A refund of this size")
    assert told(shop.order(currency="JPY"), "1.50").startswith("That amount cannot be paid")
    assert told(shop.order(customer="bob"), "1.00") == told("ORD-NONE", "1.00")
    assert shop.messages()[-1].startswith("No such order of yours.")
    assert shop.refunds() == []
