"""The backtest's part of the policy screen."""

from django.http import HttpRequest

from approvals.policy.models import Policy
from core.console.base import ConsoleAdmin, Context


class Backtesting(ConsoleAdmin):
    def backtest_of(self, request: HttpRequest, policy: Policy) -> Context:
        return {}
