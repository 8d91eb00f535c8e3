from datetime import datetime
from decimal import Decimal

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel, Field

from core.errors import Missing
from core.formats.text import Identifier
from integrations.services.backends import client
from integrations.services.failures import NotFound
from integrations.services.orders import Order, OrderClient
from tools.contract import Arguments, Context, ReadTool
from tools.registry import register


class OrderArguments(Arguments):
    order_id: Identifier = Field(description="The order number, as the customer gives it.")


class OrderSummary(BaseModel):
    order_id: str
    status: str
    placed_at: datetime | None
    currency: str
    amount: Decimal
    refunded: Decimal
    refundable: Decimal


def own_order(order_id: str, context: Context) -> Order:
    """Another customer's order gets the very answer that a missing one does."""
    try:
        order = context.once(client(OrderClient).get_order, order_id)
    except NotFound:
        order = None
    if order is None or order.customer_id != context.customer_id:
        raise Missing(gettext("We could not find that order."))
    return order


@register
class QueryOrder(ReadTool[OrderArguments]):
    name = "query_order"
    label = _("Read the order")
    description = "Look up one of the customer's orders: its status, date, amount and what has been refunded."
    arguments = OrderArguments
    result = OrderSummary
    examples = [{"order_id": "ORD-2026-0322-099"}]
    priority = 100

    def read(self, arguments: OrderArguments, context: Context) -> OrderSummary:
        order = own_order(arguments.order_id, context)
        return OrderSummary(
            order_id=order.order_id,
            status=order.status or "unknown",
            placed_at=order.placed_at,
            currency=order.currency,
            amount=order.paid,
            refunded=order.refunded,
            refundable=order.paid - min(order.refunded, order.paid),
        )
