from approvals.backtest import summary
from approvals.backtest.models import Backtest
from approvals.policy import signing
from approvals.policy.lint import lint
from core.identity.models import User


def business():
    return User.objects.get(username="business")


def draft(shop, rules=None, whole=None, **thresholds):
    return signing.draft(lint(whole or shop.changed(rules, **thresholds)), by=business())


def without_base(policy):
    """So that its backtests compare it with what really happened."""
    policy.base = None
    policy.save()
    return policy


def moves(shop, policy):
    """Of its latest backtest or shadow run, once the worker has done what is due."""
    shop.settle()
    found = summary.of(Backtest.objects.filter(policy=policy).latest("pk"))
    return {move: tally["requests"] for move, tally in found["moves"].items()}


def address(policy, page="change"):
    return f"/admin/approvals/policy/{policy.pk}/{page}/"
