"""A past request as a replay needs it. Plain dictionaries, since a whole Decision takes too long to build."""

from collections.abc import Callable, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any, NamedTuple

from typing_extensions import TypedDict


class Sum(TypedDict):
    amount: Decimal
    currency: str


class PastWrite(TypedDict):
    tool: str
    subject: str
    owner: str
    facts: dict[str, Any]
    money: Sum | None
    balance: Any


class Neighbour(NamedTuple):
    """An earlier request on the same subject, as it stood when a later one was decided."""

    key: str
    at: datetime
    paid: Decimal


class Asked(NamedTuple):
    key: str
    """Its origin, or its row in a file."""
    at: datetime
    asked_at: datetime
    day: date
    zone: str
    """The time zone in which `day` was counted."""
    customer_id: str
    writes: Sequence[tuple[PastWrite, dict[str, Any]]]
    """Each with the facts that our own records added."""
    outcome: str
    """What really happened: allow, review, deny, or past for a refund in a file."""
    held_by: Callable[[], list[str]]
    neighbours: Callable[[PastWrite], list[Neighbour]]
    review: str | None = None
    changed: bool = False
    """A reviewer edited it."""
    objected: bool = False
    fell_through: bool = False
    """It was let through, and then the vendor did not make it."""
    is_repeat: bool = False
    """A request that was counted before, and went ahead automatically only now."""
