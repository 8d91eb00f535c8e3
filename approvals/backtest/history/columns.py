"""The columns of a refund history, the headings that name them, and the facts that each one settles."""

import csv
import io
import re
import unicodedata
from typing import TYPE_CHECKING, NamedTuple

from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


class Column(NamedTuple):
    english: str
    chinese: str
    others: str
    """Further headings, with | between them."""
    holds: "StrOrPromise"
    settles: tuple[str, ...] = ()

    @property
    def heading(self) -> str:
        return self.chinese if (get_language() or "").startswith("zh") else self.english


REQUIRED = ("at", "order", "amount")
COLUMNS = {
    "at": Column(
        "Refund date",
        "退款时间",
        "refund time|refunded at|refunded on|requested at|request date|date|退款日期|申请时间|退款申请时间|日期",
        _("When the refund was asked for, such as 2026-03-22 14:05"),
    ),
    "order": Column("Order number", "订单号", "order|order id|order no|订单编号|订单id", _("The order's own number")),
    "amount": Column("Refund amount", "退款金额", "amount|refund|金额|退款额", _("More than zero, such as 59.00")),
    "currency": Column("Currency", "币种", "currency code|货币", _("Such as CNY. Without it, the policy's currency")),
    "customer": Column(
        "Customer",
        "客户",
        "customer id|customer number|buyer|buyer id|user id|客户id|客户编号|用户id|买家|买家id|会员号",
        _("Anything that tells customers apart. It is not kept"),
        ("customer_daily_total",),
    ),
    "placed_at": Column(
        "Order date",
        "下单时间",
        "order time|ordered at|placed at|下单日期|订单日期|订单时间|订单创建时间",
        _("When the order was placed"),
        ("days_since_order",),
    ),
    "delivered_at": Column(
        "Delivery date",
        "签收时间",
        "delivery time|delivered at|delivered on|签收日期|收货时间|送达时间",
        _("When the order was delivered"),
        ("days_since_delivery",),
    ),
    "paid": Column(
        "Order amount",
        "订单金额",
        "amount paid|order total|paid|实付金额|支付金额",
        _("What the customer paid for the order"),
        ("order_amount", "left_to_refund"),
    ),
    "biz_type_code": Column(
        "Business type", "业务类型", "biz type|biz type code", _("As the policy's lists spell it"), ("biz_type_code",)
    ),
    "product_tags": Column(
        "Product tags", "商品标签", "tags|product tag|标签", _("With commas between them"), ("product_tags",)
    ),
    "order_status": Column(
        "Order status", "订单状态", "", _("As it was when the refund was asked for"), ("order_status",)
    ),
    "payment_reference": Column(
        "Payment reference", "支付单号", "支付流水号", _("Only if a rule reads it"), ("payment_reference",)
    ),
}
UNIT = re.compile(r"\(([^()]*)\)\s*$")


def plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


BY_HEADING = {
    plain(heading): name
    for name, column in COLUMNS.items()
    for heading in (column.english, column.chinese, *column.others.split("|"))
    if heading
}


def named(heading: object) -> tuple[str | None, str]:
    """The column that a heading names, and its unit, as in "Refund amount (USD)"."""
    text = unicodedata.normalize("NFKC", str(heading))
    unit = UNIT.search(text)
    return BY_HEADING.get(plain(UNIT.sub("", text))), unit[1].strip() if unit else ""


def settling(fact: str) -> Column | None:
    return next((column for column in COLUMNS.values() if fact in column.settles), None)


def template() -> bytes:
    """Headings only, so that no example is ever replayed. The byte-order mark tells Excel that it is UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerow(column.heading for column in COLUMNS.values())
    return text.getvalue().encode("utf-8-sig")
