"""What a replay has counted so far."""

from decimal import Decimal

from pydantic import BaseModel

from approvals.backtest.asked import Sum
from approvals.rules.rows import STRICTNESS

UNKNOWN = "unknown"
# In place of a rule's id or a fact's name, which never start with "!".
ERASED, CRITIC, NO_TOOL = "!erased", "!critic", "!tool"


def is_looser(before: str, now: str) -> bool:
    return before in STRICTNESS and now in STRICTNESS and STRICTNESS.index(now) < STRICTNESS.index(before)


class Tally(BaseModel):
    requests: int = 0
    money: dict[str, Decimal] = {}

    def add(self, sums: list[Sum]) -> None:
        vars(self)["requests"] += 1  # Pydantic's own assignment would be a tenth of a replay's time.
        for each in sums:
            self.money[each["currency"]] = self.money.get(each["currency"], 0) + each["amount"]

    def __add__(self, other: "Tally") -> "Tally":
        both = {code: self.money.get(code, 0) + amount for code, amount in other.money.items()}
        return Tally(requests=self.requests + other.requests, money=self.money | both)


class Figures(BaseModel):
    moves: dict[str, Tally] = {}
    """By the outcome under the base, or with no base the real one, and under the draft, such as `review:allow`."""
    rejected: Tally = Tally()
    """Newly automatic, though a reviewer rejected or changed them."""
    approvers: dict[str, Tally] = {}
    """Reviewed under both versions, by whether the draft needs `fewer` or `more` approvers."""
    lacking: dict[str, int] = {}
    values: list[Decimal] = []
    """Of the chart's threshold: the draft's first."""
    current: Decimal | None = None
    automatic: dict[str, Tally] = {}
    """By which of `values` make a request automatic, such as `101`."""

    def total(self, then: str = "", now: str = "") -> Tally:
        chosen = (each for move, each in self.moves.items() if move.startswith(then) and move.endswith(now))
        return sum(chosen, Tally())

    def automatic_at(self, index: int) -> Tally:
        return sum((each for marks, each in self.automatic.items() if marks[index] == "1"), Tally())
