import pytest
from django.utils import timezone

from approvals.decisions.models import DecisionRecord
from approvals.decisions.permits import Approval, permit
from core.formats.money import Money
from integrations.services.failures import NotNow
from tools import registry
from tools.contract import Context
from tools.issuing import VALID_SECONDS, issue
from tools.permits import NotPermitted

tool = registry.writes["create_refund"]


@pytest.fixture
def write(shop):
    arguments = tool.parse({"order_id": shop.order(), "amount": "59.00", "reason": "It broke."})
    return tool.propose(arguments, Context("ann", timezone.now()))


def test_a_write_runs_with_its_own_permit(shop, write):
    assert tool.run(write, issue(write, key="k", decision_id="d")).state == "applied"
    assert shop.refunds() == ["59.00"]


@pytest.mark.parametrize(
    "change",
    [
        {"money": Money(amount="59.01", currency="CNY")},
        {"money": Money(amount="59.00", currency="USD")},
        {"arguments": {"order_id": "ORD-2", "amount": "59.00"}},
        {"claims": {"reason": "Something else."}},
    ],
)
def test_a_permit_is_for_its_exact_arguments(shop, write, change):
    with pytest.raises(NotPermitted):
        tool.run(write.model_copy(update=change), issue(write, key="k", decision_id="d"))
    assert shop.sandbox.requests("refund") == []


@pytest.mark.parametrize("change", [{"key": "another"}, {"expires": 9e9}, {"seal": ""}])
def test_a_permit_cannot_be_altered(shop, write, change):
    with pytest.raises(NotPermitted):
        tool.run(write, issue(write, key="k", decision_id="d")._replace(**change))
    assert shop.sandbox.requests("refund") == []


def test_a_permit_runs_out(shop, write):
    old = issue(write, key="k", decision_id="d")
    shop.clock.advance(VALID_SECONDS + 1)
    with pytest.raises(NotNow):
        tool.run(write, old)
    assert shop.sandbox.requests("refund") == []


def test_a_decision_gives_no_permit_without_the_critic_or_enough_people(shop):
    shop.ann.refund(shop.order(), "59.00")
    shop.ann.refund(shop.order("2000.00"), "1500.00")
    shop.ann.refund(shop.order(), "500.00")
    allowed, large, denied = (DecisionRecord.objects.get(outcome=each).decision for each in ("allow", "review", "deny"))
    assert permit(allowed, None, key="k")
    assert permit(large, Approval(None, large, ("one", "two")), key="k")
    for decision, approval in [
        (allowed.with_critic(None), None),
        (large, None),
        (large, Approval(None, large, ("one", "one"))),
        (large, Approval(None, allowed, ("one", "two"))),
        (denied, Approval(None, denied, ("one", "two"))),
    ]:
        with pytest.raises(NotPermitted):
            permit(decision, approval, key="k")
