"""What a backtest found, as it is signed."""

from typing import Any

from approvals.policy.models import Policy


def for_signing(policy: Policy) -> dict[str, Any]:
    return {}


def lines(summary: dict[str, Any]) -> list[tuple[str, str]]:
    return []
