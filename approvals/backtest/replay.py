"""Takes past requests, in order, through a draft, its copies for the chart, and the version that it would replace."""

from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from approvals.backtest import varying
from approvals.backtest.asked import Asked, PastWrite, Sum
from approvals.backtest.counters import Change, Counters, Days, is_felt, totals_of
from approvals.backtest.figures import CRITIC, ERASED, NO_TOOL, UNKNOWN, Figures, Tally, is_looser
from approvals.backtest.judging import Finding, Judge, Varied, together
from approvals.policy.document import PolicyDocument
from core.audit.erasure import is_erased
from tools import registry

PAYMENTS_ARE_FELT = timedelta(days=7)
"""How long a payment that only one side made goes on changing what is left to refund."""
LONGEST_WINDOW_HOURS = 24 * 366
OBJECTION = Finding("review", "review", failed=(CRITIC,))


def _window(documents: list[PolicyDocument]) -> timedelta:
    """How long a request can make another a duplicate: its wait for a reviewer, and then the longest window."""
    hours = [
        Decimal(str(document.thresholds.get(str(condition.test[2]), 0)))
        for document in documents
        for _place, _tool, condition in document.conditions()
        if condition.field == "hours_since_earlier_request"
    ]
    longest = max(hours, default=0) + max(each.review_expiry_hours for each in documents)
    return timedelta(hours=float(min(longest, LONGEST_WINDOW_HOURS)))


def _day(asked: Asked, zone: ZoneInfo) -> date:
    return asked.day if asked.zone == zone.key else asked.at.astimezone(zone).date()


class Replay:
    def __init__(
        self, draft: PolicyDocument, base: PolicyDocument | None, threshold: str, figures: Figures, counters: Counters
    ) -> None:
        documents = varying.documents(draft, threshold, figures.values)
        self.figures, self.counters = figures, counters
        self._judge, self._base = Judge(documents), Judge([base]) if base else None
        every = [*documents, base] if base else documents
        self._count, self._window = len(every), _window(every)
        self._base_zone = ZoneInfo((base or draft).time_zone)
        self._zone, self._day = ZoneInfo(draft.time_zone), date.min
        self._patterns: dict[tuple[str, tuple[str, ...]], tuple[Tally, Tally, tuple[str, ...], bool]] = {}

    def pass_time(self, at: datetime) -> None:
        self.counters.forget(at.astimezone(self._zone).date(), at)

    def take(self, asked: Asked) -> dict[str, Any] | None:
        """Counts the request. Gives its case, if its outcome would change or cannot be told."""
        days = Days(_day(asked, self._zone), _day(asked, self._base_zone))
        if days.draft > self._day:
            self._day = days.draft
            self.pass_time(asked.at)
        totals = [totals_of(write) for write, _seen in asked.writes]
        if asked.is_repeat:
            if not asked.fell_through:
                for (write, _seen), own in zip(asked.writes, totals, strict=True):
                    self.counters.took(asked.day, write, own)
            return None
        findings = self._find(asked, totals, days)
        told = tuple([each.least if each.least == each.most else UNKNOWN for each in findings])
        move, automatic, assumed, felt = self._patterns.get((asked.outcome, told)) or self._pattern(asked.outcome, told)
        sums = [write["money"] for write, _seen in asked.writes if write["money"]]
        move.add(sums)
        automatic.add(sums)
        self._move_counters(asked, totals, days, assumed, felt)
        before, now = told[-1] if self._base else asked.outcome, told[0]
        if before == now != UNKNOWN:
            if self._base and now == "review":
                self._count_approvers(findings[-1].approvers, findings[0].approvers, sums)
            return None
        if rejected := now == "allow" and (asked.review == "rejected" or asked.changed):
            self.figures.rejected.add(sums)
        causes = self._causes(asked, before, now, findings)
        return _case(asked, f"{before}:{now}", causes) | {"rejected": rejected}

    def _count_approvers(self, before: int, now: int, sums: list[Sum]) -> None:
        if now != before:
            self.figures.approvers.setdefault("fewer" if now < before else "more", Tally()).add(sums)

    def _find(self, asked: Asked, totals: list[dict[str, str]], days: Days) -> list[Finding]:
        if is_erased(asked.customer_id):
            return [Finding("allow", "deny", lacking=(ERASED,))] * self._count
        parts = [[OBJECTION] * self._count] if asked.objected else []
        for (write, seen), own in zip(asked.writes, totals, strict=True):
            if write["tool"] not in registry.writes:
                return [Finding("allow", "deny", lacking=(NO_TOOL,))] * self._count
            varied = self.counters.seen_by_each(asked, write, seen, own, days, self._count)
            parts.append(self._judge_each(write, seen, varied, asked.customer_id))
        return parts[0] if len(parts) == 1 else [together(each) for each in zip(*parts, strict=True)]

    def _judge_each(self, write: PastWrite, seen: dict[str, Any], varied: Varied, customer_id: str) -> list[Finding]:
        """The base may have other rules, and so has a judge of its own."""
        if not self._base:
            return self._judge.find(write, seen, varied, customer_id)
        drafts = self._judge.find(write, seen, {name: each[:-1] for name, each in varied.items()}, customer_id)
        return drafts + self._base.find(write, seen, {name: each[-1:] for name, each in varied.items()}, customer_id)

    def _pattern(self, then: str, told: tuple[str, ...]) -> tuple[Tally, Tally, tuple[str, ...], bool]:
        """Where such requests are counted, and how they go on. What cannot be told is taken to go as it did."""
        before, charted = (told[-1], told[:-1]) if self._base else (then, told)
        marks = "".join("1" if each == "allow" else "0" for each in charted)
        assumed = tuple(then if each == UNKNOWN else each for each in told)
        pattern = self._patterns[then, told] = (
            self.figures.moves.setdefault(f"{before}:{told[0]}", Tally()),
            self.figures.automatic.setdefault(marks, Tally()),
            assumed,
            any(is_felt(then, now) for now in assumed),
        )
        return pattern

    def _move_counters(
        self, asked: Asked, totals: list[dict[str, str]], days: Days, now: tuple[str, ...], felt: bool
    ) -> None:
        if asked.fell_through:
            return
        for (write, _seen), own in zip(asked.writes, totals, strict=True):
            if asked.outcome == "allow":
                self.counters.took(asked.day, write, own)
            self.counters.would(days, write, own, now)
            if felt:
                paid_alike = asked.review == "approved" and not asked.changed and "deny" not in now
                forget_at = asked.at + (self._window if paid_alike else max(self._window, PAYMENTS_ARE_FELT))
                amount = write["money"]["amount"] if write["money"] else Decimal(0)
                self.counters.remember(write, Change(asked.key, asked.at, amount, asked.outcome, now, forget_at))

    def _causes(self, asked: Asked, before: str, now: str, findings: list[Finding]) -> list[str]:
        draft, base = findings[0], findings[-1]
        if UNKNOWN in (before, now):
            lacking = list(dict.fromkeys((draft if now == UNKNOWN else base).lacking))
            for name in lacking:
                self.figures.lacking[name] = self.figures.lacking.get(name, 0) + 1
            return lacking
        if is_looser(before, now):
            return [rule for rule in (base.failed if self._base else asked.held_by()) if rule not in draft.failed]
        return list(draft.failed)


def _case(asked: Asked, move: str, causes: list[str]) -> dict[str, Any]:
    in_file = asked.outcome == "past"
    write = next((write for write, _seen in asked.writes if write["money"]), asked.writes[0][0])
    return {
        "move": move,
        "at": asked.at,
        "origin": None if in_file else UUID(asked.key),
        "row": int(asked.key) if in_file else None,
        "tool": write["tool"],
        "subject": write["subject"],
        "amount": str(write["money"]["amount"]) if write["money"] else "",
        "currency": write["money"]["currency"] if write["money"] else "",
        "causes": " ".join(dict.fromkeys(causes)),
    }
