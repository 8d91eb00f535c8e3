"""A history holds only refunds that were paid. An export's status column may show that it holds others."""

import re

from django.utils.translation import gettext as _

from approvals.backtest.history.columns import UNIT, plain

HEADING = re.compile(r"(refund|payout)?(status|state|result|outcome)|statusofrefund|(退款|售后|处理)?(状态|结果)")
PAID = re.compile(
    r"(refund)?(success|successful|succeeded|completed?|paid|refunded|processed|settled|done)"
    r"|(退款)?(成功|已?完成|已?到账)|已退款|退款完毕"
)


def is_heading(text: str) -> bool:
    return bool(HEADING.fullmatch(plain(UNIT.sub("", text))))


def doubtful(first_rows: dict[str, int]) -> tuple[str, str] | None:
    """Of a column's values, the first that does not say "paid", with the cause. A column left empty says nothing."""
    unpaid = [value for value in first_rows if not PAID.fullmatch(plain(value))]
    if not unpaid or not any(first_rows):
        return None
    cause = _("This does not say that the refund was paid. Keep only the refunds that were, and remove this column.")
    return unpaid[0], cause
