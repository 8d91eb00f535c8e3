"""Takes past requests, in order, through a draft and through its copies for the chart."""

from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from approvals.backtest import varying
from approvals.backtest.asked import Asked
from approvals.backtest.counters import Change, Counters, is_felt, totals_of
from approvals.backtest.figures import CRITIC, ERASED, NO_TOOL, UNKNOWN, Figures, Tally
from approvals.backtest.judging import Finding, Judge, together
from approvals.policy.document import PolicyDocument
from approvals.rules.rows import STRICTNESS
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
    longest = max(hours, default=0) + documents[0].review_expiry_hours
    return timedelta(hours=float(min(longest, LONGEST_WINDOW_HOURS)))


class Replay:
    def __init__(self, draft: PolicyDocument, threshold: str, figures: Figures, counters: Counters) -> None:
        documents = varying.documents(draft, threshold, figures.values)
        self.figures, self.counters = figures, counters
        self._judge, self._count, self._window = Judge(documents), len(documents), _window(documents)
        self._zone, self._day = ZoneInfo(draft.time_zone), date.min
        self._patterns: dict[tuple[str, tuple[str, ...]], tuple[Tally, Tally, tuple[str, ...], bool]] = {}

    def pass_time(self, at: datetime) -> None:
        self.counters.forget(at.astimezone(self._zone).date(), at)

    def take(self, asked: Asked) -> dict[str, Any] | None:
        """Counts the request. Gives its case, if its outcome would change or cannot be told."""
        day = asked.day if asked.zone == self._zone.key else asked.at.astimezone(self._zone).date()
        if day > self._day:
            self._day = day
            self.pass_time(asked.at)
        totals = [totals_of(write) for write, _seen in asked.writes]
        if asked.is_repeat:
            if not asked.fell_through:
                for (write, _seen), own in zip(asked.writes, totals, strict=True):
                    self.counters.took(asked.day, write, own)
            return None
        findings = self._find(asked, totals, day)
        told = tuple([each.least if each.least == each.most else UNKNOWN for each in findings])
        move, automatic, assumed, felt = self._patterns.get((asked.outcome, told)) or self._pattern(asked.outcome, told)
        sums = [write["money"] for write, _seen in asked.writes if write["money"]]
        move.add(sums)
        automatic.add(sums)
        self._move_counters(asked, totals, day, assumed, felt)
        if told[0] == asked.outcome:
            return None
        if rejected := told[0] == "allow" and asked.review == "rejected":
            self.figures.rejected.add(sums)
        return self._case(asked, told[0], findings[0]) | {"rejected": rejected}

    def _find(self, asked: Asked, totals: list[dict[str, str]], day: date) -> list[Finding]:
        if is_erased(asked.customer_id):
            return [Finding("allow", "deny", lacking=(ERASED,))] * self._count
        parts = [[OBJECTION] * self._count] if asked.objected else []
        for (write, seen), own in zip(asked.writes, totals, strict=True):
            if write["tool"] not in registry.writes:
                return [Finding("allow", "deny", lacking=(NO_TOOL,))] * self._count
            varied = self.counters.seen_by_each(asked, write, seen, own, day, self._count)
            parts.append(self._judge.find(write, seen, varied, asked.customer_id))
        return parts[0] if len(parts) == 1 else [together(each) for each in zip(*parts, strict=True)]

    def _pattern(self, then: str, told: tuple[str, ...]) -> tuple[Tally, Tally, tuple[str, ...], bool]:
        """Where such requests are counted, and how they go on. What cannot be told is taken to go as it did."""
        marks = "".join("1" if each == "allow" else "0" for each in told)
        assumed = tuple(then if each == UNKNOWN else each for each in told)
        pattern = self._patterns[then, told] = (
            self.figures.moves.setdefault(f"{then}:{told[0]}", Tally()),
            self.figures.automatic.setdefault(marks, Tally()),
            assumed,
            any(is_felt(then, now) for now in assumed),
        )
        return pattern

    def _move_counters(
        self, asked: Asked, totals: list[dict[str, str]], day: date, now: tuple[str, ...], felt: bool
    ) -> None:
        if asked.fell_through:
            return
        for (write, _seen), own in zip(asked.writes, totals, strict=True):
            if asked.outcome == "allow":
                self.counters.took(asked.day, write, own)
            self.counters.would(day, write, own, now)
            if felt:
                paid_alike = asked.review == "approved" and "deny" not in now
                forget_at = asked.at + (self._window if paid_alike else max(self._window, PAYMENTS_ARE_FELT))
                amount = write["money"]["amount"] if write["money"] else Decimal(0)
                self.counters.remember(write, Change(asked.key, asked.at, amount, asked.outcome, now, forget_at))

    def _case(self, asked: Asked, now: str, finding: Finding) -> dict[str, Any]:
        in_file = asked.outcome == "past"
        causes = list(finding.failed)
        if now == UNKNOWN:
            causes = list(dict.fromkeys(finding.lacking))
            for name in causes:
                self.figures.lacking[name] = self.figures.lacking.get(name, 0) + 1
        elif not in_file and STRICTNESS.index(finding.least) < STRICTNESS.index(asked.outcome):
            causes = [rule for rule in asked.held_by() if rule not in finding.failed]
        write = next((write for write, _seen in asked.writes if write["money"]), asked.writes[0][0])
        return {
            "move": f"{asked.outcome}:{now}",
            "at": asked.at,
            "origin": None if in_file else UUID(asked.key),
            "row": int(asked.key) if in_file else None,
            "tool": write["tool"],
            "subject": write["subject"],
            "amount": str(write["money"]["amount"]) if write["money"] else "",
            "currency": write["money"]["currency"] if write["money"] else "",
            "causes": " ".join(dict.fromkeys(causes)),
        }
