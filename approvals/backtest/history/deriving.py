"""The facts that the engine would have recorded for each row of a refund history, had every one been paid."""

from collections import defaultdict
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from approvals.backtest.asked import Neighbour
from approvals.backtest.history.stored import Refund
from tools.facts import measured

DAY = timedelta(days=1)
NEIGHBOURS = 50
AGES = {"placed_at": "days_since_order", "delivered_at": "days_since_delivery"}
AS_GIVEN = ("biz_type_code", "product_tags", "order_status", "payment_reference")


def _days(since: datetime | None, at: datetime) -> str | None:
    """A refund's date without a time is midnight, which may be just before its order."""
    return None if since is None or since - at >= DAY else measured(max(at - since, timedelta()), DAY)


def refunds(rows: list[dict[str, Any]]) -> list[Refund]:
    """A column that the file lacks leaves its facts out. An empty cell gives a fact that is not known."""
    customers: dict[str | None, int] = {None: 0}
    on_order: dict[str, list[Neighbour]] = defaultdict(list)
    returned: dict[str, Decimal] = defaultdict(Decimal)
    found = []
    for row in sorted(rows, key=lambda row: (row["at"], row["row"])):
        at, order, amount = row["at"], row["order"], row["amount"]
        earlier = on_order[order][-NEIGHBOURS:]
        facts = {name: row[name] for name in AS_GIVEN if name in row} | {"order_refunded": str(returned[order])}
        facts |= {fact: _days(row[name], at) for name, fact in AGES.items() if name in row}
        seen = {
            "amount": str(amount),
            "has_earlier_request": bool(earlier),
            "hours_since_earlier_request": measured(at - earlier[-1].at, timedelta(hours=1)) if earlier else None,
            "shop_daily_total": str(amount),
        }
        if row.get("customer"):
            seen["customer_daily_total"] = str(amount)
        if row.get("paid") is not None:
            facts["order_amount"] = str(row["paid"])
            seen["left_to_refund"] = str(max(row["paid"] - returned[order], 0))
        customer = customers.setdefault(row.get("customer"), len(customers))
        own = {name: row[name] for name in ("row", "at", "order", "amount", "currency")}
        found.append(Refund(**own, customer=customer, facts=facts, seen=seen, earlier=earlier))
        on_order[order].append(Neighbour(str(row["row"]), at, amount))
        returned[order] += amount
    return found
