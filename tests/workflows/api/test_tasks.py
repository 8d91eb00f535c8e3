"""Reading a task, giving it what it lacks, and canceling it."""

import pytest

from core.cases.models import Case
from tests.support.shop import outcome
from tests.workflows.api.replies import error, refund


def open_cases():
    return list(Case.objects.filter(closed_at=None).values_list("kind", flat=True))


def test_a_paid_refund_as_its_customer_sees_it(shop):
    order, trace = shop.order(), "4bf92f3577b34da6a3ce929d0e0e4736"
    started = shop.ann.post("tools/create_refund", refund(order), traceparent=f"00-{trace}-00f067aa0ba902b7-01").json()
    assert (started["success"], started["data"]["status"], started["data"]["outcome"]) == (True, "CREATED", None)
    steps = ["check_params", "query_order", "validate", "critic_check", "create_refund", "notify"]
    assert shop.ann.see(started["data"]) == {
        "id": started["data"]["id"],
        "workflow": "small_refund",
        "status": "SUCCEEDED",
        "trace_id": trace,
        "review_id": None,
        "outcome": {"code": "done", "message": f"Your refund of 59.00 CNY for order {order} has been issued."},
        "steps": [{"name": name, "status": "succeeded"} for name in steps],
        "effects": [{"tool": "create_refund", "state": "applied", "reference": "R-000001"}],
        "missing": [],
        "repeat": False,
    }
    assert shop.refunds(order) == ["59.00"]


def test_missing_parameters_are_given_one_at_a_time(shop):
    task = shop.ann.start("small_refund", {"order_id": shop.order(), "amount": None})
    assert (outcome(shop.ann.see(task)), task["missing"]) == ("WAITING_FOR_INPUT", ["amount", "reason"])
    path = f"tasks/{task['id']}/input"
    assert shop.ann.post(path, {"params": {"amount": "59.00"}}).json()["missing"] == ["reason"]
    assert shop.ann.post(path, {"reason": "It broke."}).json()["missing"] == []
    assert error(shop.ann.post(path, {"amount": "99.00"})) == (409, "conflict")
    assert outcome(shop.ann.see(task)) == "done"
    assert shop.refunds() == ["59.00"]


@pytest.mark.parametrize("customer", ["is silent", "answers three times without it"])
def test_a_person_is_asked_if_parameters_stay_missing(shop, customer):
    task = shop.ann.start("small_refund", {"order_id": shop.order()})
    path = f"tasks/{task['id']}/input"
    if customer == "is silent":
        shop.wait(29 * 60)
        assert open_cases() == []
        shop.wait(61)
    else:
        for _ in range(3):
            assert open_cases() == []
            shop.ann.post(path, {"reason": "Just refund it."})
    assert (outcome(shop.ann.see(task)), open_cases()) == ("WAITING_FOR_APPROVAL", ["missing_input"])

    shop.ann.post(path, {"amount": "59.00", "reason": "It broke."})
    assert (outcome(shop.ann.see(task)), open_cases()) == ("done", [])
    assert shop.refunds() == ["59.00"]


def test_a_task_is_canceled_before_it_runs_or_while_it_waits(shop):
    reviewed = shop.ann.refund(shop.order("400.00"), "350.00")
    digest = shop.staff().review(reviewed)["digest"]
    for task in (shop.ann.ask(shop.order(), "59.00"), shop.ann.start("small_refund", {}), reviewed):
        first, again = (shop.ann.post(f"tasks/{task['id']}/cancel").json() for _ in range(2))
        assert (first["status"], outcome(first)) == ("CANCELED", "canceled")
        assert first == again == shop.ann.see(task)
    assert error(shop.staff().decide(reviewed, digest=digest)) == (409, "decided")
    assert (shop.refunds(), open_cases()) == ([], [])


def test_a_refund_that_is_paid_or_may_be_cannot_be_canceled(shop):
    paid = shop.ann.refund(shop.order(), "1.00")
    assert error(shop.ann.post(f"tasks/{paid['id']}/cancel")) == (409, "ended")
    shop.sandbox.fault("refund", "drop_after")
    unknown = shop.ann.refund(shop.order(), "2.00")
    assert error(shop.ann.post(f"tasks/{unknown['id']}/cancel")) == (409, "write_under_way")
    shop.wait(10)
    assert outcome(shop.ann.see(unknown)) == "done"
    assert shop.refunds() == ["1.00", "2.00"]


def test_the_outcome_is_in_the_language_that_the_request_came_in(shop):
    for language, words in {
        "zh-CN,zh;q=0.9": "这个金额的退款无法在这里办理。",
        "fr": "cannot be arranged here",
    }.items():
        body = refund(shop.order("9000.00"), "6000.00")
        task = shop.ann.post("tools/create_refund", body, **{"Accept-Language": language}).json()["data"]
        assert words in shop.ann.see(task)["outcome"]["message"]
        assert words in shop.messages()[-1]


def test_a_review_shows_staff_each_check_with_failures_first(shop):
    task = shop.ann.refund(shop.order("400.00"), "350.00")
    review = shop.staff("auditor").review(task)
    first = review["checks"][0]
    assert (first["rule"], first["actual"], first["limit"]) == ("within_auto_limit", "350.00", "200.00")
    assert review["reasons"] == ["Amount: 350.00 CNY (required: at most 200.00 CNY)"]
    assert error(shop.staff().decide(task, "maybe")) == (400, "invalid")
    assert error(shop.staff().decide(task, "reject", params={"amount": "1.00"})) == (400, "invalid")
    assert error(shop.staff().decide(task, params={"amount": "NaN"})) == (400, "invalid")
    assert shop.staff().review(task) == review
