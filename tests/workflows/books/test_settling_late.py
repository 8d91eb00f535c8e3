"""A vendor that accepts a refund, and settles or fails it later."""

import pytest

from approvals.limits.models import DailyTotal
from tests.support.shop import outcome
from tests.workflows.books.reading import PERSON, in_our_ledger, kinds, last_reference, lines, open_cases


@pytest.fixture
def accepted(shop):
    def ask(**options):
        shop.sandbox.fault("refund", "pending", **options)
        task = shop.ann.refund(shop.order(), "59.00")
        shop.wait(120, step=20)
        task = shop.ann.see(task)
        assert (task["outcome"], task["effects"][0]["state"]) == (None, "accepted")
        assert (shop.refunds(), shop.messages(), lines(), open_cases()) == ([], [], [], [])
        return task

    return ask


def test_it_settles_by_itself_and_only_then_is_the_customer_told(shop, accepted):
    task = accepted(seconds=3600)
    assert shop.ann.post(f"tasks/{task['id']}/cancel").status_code == 409
    shop.wait(4800, step=600)
    assert (outcome(shop.ann.see(task)), shop.refunds(), lines()) == ("done", ["59.00"], [("refund", "59.00 CNY")])
    assert shop.messages() == ["Your refund of 59.00 CNY for order ORD-1 has been issued."]
    assert len(shop.sandbox.requests("refund")) == 1


def test_it_fails_later_and_the_limits_are_given_back(shop, accepted):
    task = accepted()
    shop.sandbox.settle(last_reference(shop), "failed")
    shop.wait(1000)
    [message] = shop.messages()
    assert (outcome(shop.ann.see(task)), "Nothing has been changed" in message) == ("refused", True)
    assert (in_our_ledger("ORD-1"), {total.minor for total in DailyTotal.objects.all()}) == ([], {0})
    shop.wait(3 * 86400, step=86400)
    assert (kinds(), lines(), len(shop.sandbox.requests("refund"))) == ([], [], 1)


def test_a_look_up_that_fails_or_finds_nothing_does_not_undo_an_acceptance(shop, accepted):
    task = accepted()
    shop.sandbox.fault("find_refund", "error_before")
    shop.sandbox.fault("find_refund", "reply", text='{"code": 1005}', times=3)
    shop.wait(5000, step=1000)
    assert (shop.ann.see(task)["effects"][0]["state"], len(shop.sandbox.requests("refund"))) == ("accepted", 1)


@pytest.mark.parametrize(("end", "code"), [("applied", "done"), ("failed", "refused")])
def test_it_stays_unsettled_for_days_and_goes_to_a_person(shop, accepted, end, code):
    task = accepted()
    shop.wait(2 * 86400, step=43200)
    assert open_cases() == []
    shop.wait(10 * 86400, step=86400)
    assert (shop.ann.see(task)["status"], shop.messages()) == (PERSON, [])
    assert open_cases() == [("unknown_outcome", "unsettled")]

    shop.sandbox.settle(last_reference(shop), end)
    shop.wait(1000)
    shop.wait(2 * 86400, step=86400)
    assert (outcome(shop.ann.see(task)), len(shop.messages()), open_cases()) == (code, 1, [])
    assert len(shop.sandbox.requests("refund")) == 1
