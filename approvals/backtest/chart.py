"""The automatic share and money against one threshold's value, as coordinates for an SVG and rows for its table."""

from decimal import Decimal
from typing import Any

from django.utils.translation import gettext as _

from approvals.backtest import wording
from approvals.backtest.figures import Figures
from approvals.backtest.models import Backtest
from approvals.backtest.varying import round_step
from approvals.policy import presenting
from approvals.rules.wording import value
from core.formats.money import Money

LEFT, RIGHT, TOP, BOTTOM = 52, 306, 36, 166
GRID = 4


def _short(number: Decimal) -> str:
    """For an axis. The table has the exact figures."""
    size, suffix = (10**6, "M") if number >= 10**6 else (10**3, "k") if number >= 10**5 else (1, "")
    return f"{(number / size).normalize():,f}{suffix}"


def _panel(title: str, xs: list[int], heights: list[Decimal], step: Decimal, unit: str) -> dict[str, Any]:
    def y(height: Decimal) -> int:
        return BOTTOM - round((BOTTOM - TOP) * height / (step * GRID))

    return {
        "title": title,
        "points": [(x, y(height)) for x, height in zip(xs, heights, strict=True)],
        "grid": [(y(step * n), _short(step * n) + unit) for n in range(GRID + 1)],
    }


def of(backtest: Backtest, figures: Figures) -> dict[str, Any] | None:
    whole = figures.total().requests
    if not (backtest.threshold and whole):
        return None
    document, values = backtest.policy.document, sorted(figures.values)
    kind, currency = document.kinds[backtest.threshold], document.currency
    tallies = [figures.automatic_at(figures.values.index(each)) for each in values]
    money = [each.money.get(currency, Decimal(0)) for each in tallies]

    def x(number: Decimal) -> int:
        return LEFT + round((RIGHT - LEFT) * number / values[-1])

    marked = [("draft", _("This version"), figures.values[0], 12), ("current", _("Current value"), figures.current, 26)]
    xs, shares = [x(each) for each in values], [Decimal(100 * each.requests) / whole for each in tallies]
    return {
        "label": presenting.values(document)[f"thresholds.{backtest.threshold}"].label,
        "panels": [
            _panel(_("Share of requests that are automatic"), xs, shares, Decimal(25), "%"),
            _panel(
                _("Money paid automatically (%(currency)s)") % {"currency": currency},
                xs,
                money,
                round_step(max(money) / GRID),
                "",
            ),
        ],
        "ticks": [(x(values[-1] * n / 5), _short(values[-1] * n / 5)) for n in range(6)],
        "marks": [(style, text, x(number), y) for style, text, number, y in marked if number is not None],
        "rows": [
            {
                "value": value(f"{number:f}", kind, currency),
                "marks": [text for _style, text, at, _y in marked if at == number],
                "share": wording.percent(tally, figures),
                "requests": f"{tally.requests:,}",
                "money": wording.amounts(tally) or [str(Money(amount=Decimal(0), currency=currency))],
            }
            for number, tally in zip(values, tallies, strict=True)
        ],
    }
