"""What the demo's customers asked for in the last 30 days, and what a supervisor would say. The same every time."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import count
from random import Random
from typing import Any, NamedTuple

DAYS = 30
SEED = 7
CUSTOMERS = ["C-2044", "C-3170", "C-4023", "C-5208", *(f"C-{number}" for number in range(6011, 9000, 29))]
REASONS = [
    ("en", "It arrived with a cracked lid."),
    ("en", "The colour is not the one in the photo."),
    ("en", "One item was missing from the parcel."),
    ("en", "It stopped working on the second day."),
    ("en", "I was sent the wrong size."),
    ("zh-hans", "收到时包装破损，商品有划痕。"),
    ("zh-hans", "尺码偏小，穿不了。"),
    ("zh-hans", "少发了一件。"),
]
APPROVED = ["The photos show the fault.", "The warehouse confirms it.", "A regular customer, and a fair claim."]


class Kind(NamedTuple):
    """A sort of request."""

    times: int
    yuan: tuple[int, int]
    rejected_one_in: int = 0
    rejection: str = ""
    hours_old: tuple[int, int] = (60, 160)
    order: dict[str, Any] = {}


ORDINARY = Kind(62, (15, 200))
ASKED_TWICE = Kind(7, (25, 160), 2, "The first refund already covers this.")
ONE_OF_THREE = Kind(2, (170, 199), 2, "A third refund in a day, and no photos.")
PARTLY_REFUNDED = Kind(4, (60, 190))
KINDS = [
    ORDINARY,
    ASKED_TWICE,
    ONE_OF_THREE,
    PARTLY_REFUNDED,
    Kind(24, (201, 300), 8, "The photos show no damage."),
    Kind(15, (301, 400), 4, "The item has been used, and is not faulty."),
    Kind(8, (401, 1000), 3, "Nothing has been sent back."),
    Kind(3, (1100, 3200), 3, "The serial number is not one that we sold."),
    Kind(3, (5200, 8800)),
    Kind(11, (30, 190), 3, "Too long after the order.", hours_old=(175, 380)),
    Kind(5, (60, 190), 3, "The brand handles its own refunds.", order={"biz_type_code": "BRAND_WAREHOUSE"}),
    Kind(4, (80, 190), 4, "The seal is broken.", order={"tags": ["standard", "electronics"]}),
]


class Request(NamedTuple):
    at: datetime
    order: dict[str, Any]
    amount: str
    language: str
    reason: str
    answered_at: datetime
    approves: bool
    comment: str


def _order(kind: Kind, yuan: int, at: datetime, number: int, customer: str, random: Random) -> dict[str, Any]:
    placed_at = at - timedelta(hours=random.uniform(*kind.hours_old))
    paid = yuan * 3 if kind is ASKED_TWICE else yuan + random.choice([0, 0, 30, 120])
    return {
        "order_id": f"ORD-{placed_at:%Y-%m%d}-{number}",
        "customer_id": customer,
        "amount": f"{paid}.00",
        "refunded": f"{paid - yuan // 2}.00" if kind is PARTLY_REFUNDED else "0.00",
        "placed_at": placed_at,
        "delivered_at": placed_at + timedelta(hours=random.uniform(22, 58)),
        "tags": [random.choice(["standard", "apparel", "home"])],
    } | kind.order


def _of_kind(kind: Kind, today: datetime, numbers: Iterator[int], random: Random) -> Iterator[Request]:
    for time in range(1, kind.times + 1):
        # Within the working day, so that every answer comes before midnight.
        at = today - timedelta(days=random.randint(1, DAYS)) + timedelta(hours=random.uniform(8, 18))
        customer, order = random.choice(CUSTOMERS), None
        approves = not kind.rejected_one_in or time % kind.rejected_one_in > 0
        for _ in range(2 if kind is ASKED_TWICE else 3 if kind is ONE_OF_THREE else 1):
            if order is None or kind is ONE_OF_THREE:
                yuan = random.randint(*kind.yuan)
                order = _order(kind, yuan, at, next(numbers), customer, random)
            answered_at = at + timedelta(minutes=random.uniform(4, 150))
            comment = random.choice(APPROVED) if approves else kind.rejection
            yield Request(at, order, f"{yuan}.00", *random.choice(REASONS), answered_at, approves, comment)
            at += timedelta(minutes=random.uniform(10, 60))


def requests(today: datetime) -> list[Request]:
    """`today` is the midnight before which they were all asked and answered."""
    random, numbers = Random(SEED), count(501)
    return [request for kind in KINDS for request in _of_kind(kind, today, numbers, random)]
