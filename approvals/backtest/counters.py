"""How each document's counters have come to differ from the recorded ones. Old days and orders are forgotten."""

from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cache
from hashlib import blake2b
from typing import Any, NamedTuple

from django.utils.crypto import salted_hmac
from pydantic import BaseModel

from approvals.backtest.asked import Asked, PastWrite
from approvals.limits.standing import SHOP
from core.formats.money import exponent
from tools.facts import measured

HOUR = timedelta(hours=1)
ZERO = Decimal(0)


class Change(NamedTuple):
    """A request that some document would have treated otherwise."""

    key: str
    at: datetime
    amount: Decimal
    then: str
    now: tuple[str, ...]
    forget_at: datetime


class Days(NamedTuple):
    """A request's day in each version's time zone. The base is the last document. With none, the days are the same."""

    draft: date
    base: date


@cache
def _unit(currency: str) -> Decimal:
    return Decimal(1).scaleb(-exponent(currency))


@cache
def _secret() -> bytes:
    return salted_hmac(__name__, "customers", algorithm="sha256").digest()


def totals_of(write: PastWrite) -> dict[str, str]:
    """The names of the write's daily totals, each with a key that does not name the customer."""
    if not write["money"]:
        return {}
    counted = f"{write['tool']} {write['money']['currency']}"
    customer = blake2b(f"{counted} {write['owner']}".encode(), digest_size=9, key=_secret()).hexdigest()
    return {"customer_daily_total": customer, "shop_daily_total": f"{counted} {SHOP}"}


def _minor(write: PastWrite) -> int:
    assert write["money"]
    return int(write["money"]["amount"] / _unit(write["money"]["currency"]))


class Counters(BaseModel):
    taken: dict[date, dict[str, int]] = {}
    """What the replayed requests really took from each total, by the day on which it was counted."""
    would_take: dict[date, dict[str, list[int]]] = {}
    """The same under each document, by that document's own days."""
    changes: dict[str, list[Change]] = {}

    def took(self, day: date, write: PastWrite, totals: dict[str, str]) -> None:
        taken = self.taken.setdefault(day, {})
        for key in totals.values():
            taken[key] = taken.get(key, 0) + _minor(write)

    def would(self, days: Days, write: PastWrite, totals: dict[str, str], now: tuple[str, ...]) -> None:
        if days.draft == days.base:
            self._would(days.draft, write, totals, now)
        else:
            self._would(days.draft, write, totals, (*now[:-1], ""))
            self._would(days.base, write, totals, ("",) * (len(now) - 1) + now[-1:])

    def _would(self, day: date, write: PastWrite, totals: dict[str, str], now: tuple[str, ...]) -> None:
        if totals and "allow" in now:
            minor, taken = _minor(write), self.would_take.setdefault(day, {})
            more = [minor if outcome == "allow" else 0 for outcome in now]
            for key in totals.values():
                taken[key] = list(map(int.__add__, taken[key], more)) if key in taken else more

    def remember(self, write: PastWrite, change: Change) -> None:
        self.changes.setdefault(f"{write['tool']} {write['subject']}", []).append(change)

    def forget(self, day: date, at: datetime) -> None:
        """Yesterday stays, since it may still be today in another policy's time zone."""
        for days in (self.taken, self.would_take):
            for old in [each for each in days if (day - each).days > 1]:
                del days[old]
        kept = ((subject, [each for each in some if each.forget_at > at]) for subject, some in self.changes.items())
        self.changes = {subject: some for subject, some in kept if some}

    def seen_by_each(
        self, asked: Asked, write: PastWrite, seen: dict[str, Any], totals: dict[str, str], days: Days, count: int
    ) -> dict[str, list[Any]]:
        """The facts that the request would have met under each of `count` documents."""
        varied: dict[str, list[Any]] = {}
        if write["money"]:
            unit = _unit(write["money"]["currency"])
            taken, would_take = self.taken.get(asked.day, {}), self.would_take.get(days.draft, {})
            for name, key in totals.items():
                if seen.get(name):
                    others = Decimal(seen[name]) - unit * taken.get(key, 0)
                    ours = would_take.get(key)
                    varied[name] = [others + unit * minor for minor in ours] if ours else [others] * count
                    if days.base != days.draft:
                        varied[name][-1] = others + unit * self.would_take.get(days.base, {}).get(key, [0])[-1]
        if changes := self.changes.get(f"{write['tool']} {write['subject']}"):
            varied |= _on_the_subject(asked, write, seen, changes, count)
        return varied


def _on_the_subject(
    asked: Asked, write: PastWrite, seen: dict[str, Any], changes: list[Change], count: int
) -> dict[str, list[Any]]:
    neighbours, recorded = asked.neighbours(write), write["facts"] | seen
    by_difference: dict[tuple[str, ...], dict[str, Any]] = {}
    found = []
    for index in range(count):
        outcomes = tuple(change.now[index] for change in changes)
        if outcomes not in by_difference:
            moved = [(each, now) for each, now in zip(changes, outcomes, strict=True) if is_felt(each.then, now)]
            keys = {each.key for each, _now in moved}
            times = [each.at for each in neighbours if each.key not in keys]
            times += [each.at for each, now in moved if now != "deny"]
            hours = recorded.get("hours_since_earlier_request")
            if moved:
                hours = measured(max(asked.asked_at - max(times), timedelta()), HOUR) if times else None
            facts = {"has_earlier_request": hours is not None, "hours_since_earlier_request": hours and Decimal(hours)}
            more = sum((each.amount for each, now in moved if now == "allow"), ZERO)
            more -= sum((each.paid for each in neighbours if each.key in keys), ZERO)
            for name, difference in (("left_to_refund", -more), ("order_refunded", more)):
                if recorded.get(name):
                    facts[name] = max(Decimal(recorded[name]) + difference, ZERO)
            by_difference[outcomes] = facts
        found.append(by_difference[outcomes])
    return {name: [each[name] for each in found] for name in found[0]}


def is_felt(then: str, now: str) -> bool:
    """Whether later requests on the subject would notice. A reviewer is taken to approve what was really paid."""
    if then == "past":
        return now == "deny"
    return now != then and (then, now) != ("allow", "review")
