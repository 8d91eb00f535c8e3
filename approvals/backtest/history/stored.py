"""A past refund with the facts that its file gives, and the stored ones as requests to replay."""

from datetime import date, datetime
from decimal import Decimal
from typing import Any

from django.db.models import QuerySet
from pydantic import BaseModel

from approvals.backtest.asked import Asked, Neighbour, PastWrite
from approvals.backtest.models import Backtest, PastRefund
from approvals.backtest.recorded import BATCH

TOOL = "create_refund"


class Refund(BaseModel):
    row: int
    at: datetime
    order: str
    customer: int
    amount: Decimal
    currency: str
    facts: dict[str, Any]
    seen: dict[str, Any]
    earlier: list[Neighbour]

    def asked(self) -> Asked:
        write = PastWrite(
            tool=TOOL,
            subject=f"order:{self.order}",
            owner=str(self.customer),
            facts=self.facts,
            money={"amount": self.amount, "currency": self.currency},
            balance={"paid": self.amount, "returned": 0},
        )
        # No total was really counted, so the day and its zone are left to the draft.
        when = (self.at, self.at, date.min, "")
        return Asked(str(self.row), *when, write["owner"], [(write, self.seen)], "past", list, lambda _: self.earlier)


class History:
    def __init__(self, backtest: Backtest) -> None:
        self.backtest = backtest

    def rows(self) -> QuerySet[PastRefund]:
        return PastRefund.objects.filter(backtest=self.backtest)

    def after(self, place: tuple[datetime, str] | None) -> tuple[list[Asked], int, tuple[datetime, str] | None]:
        following = self.rows().filter(place__gt=int(place[1]) if place else -1).order_by("place")
        rows = list(following.values_list("place", "text")[:BATCH])
        requests = [Refund.model_validate_json(text).asked() for _place, text in rows]
        return requests, len(rows), (requests[-1].at, str(rows[-1][0])) if rows else place
