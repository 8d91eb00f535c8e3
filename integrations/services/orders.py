from abc import ABC, abstractmethod
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from core.formats.money import Currency
from core.formats.text import Identifier

Total = Annotated[Decimal, Field(ge=0, lt=10**12, allow_inf_nan=False)]
OrderStatus = Literal["paid", "shipped", "delivered", "canceled"]


class Order(BaseModel):
    """None means that the vendor did not say, or said something that is not mapped."""

    model_config = ConfigDict(frozen=True)

    order_id: Identifier
    """The vendor's own id, whichever spelling was asked for."""
    customer_id: Identifier
    currency: Currency
    paid: Total
    refunded: Total
    status: OrderStatus | None = None
    placed_at: AwareDatetime | None = None
    delivered_at: AwareDatetime | None = None
    biz_type_code: Identifier | None = None
    tags: tuple[Identifier, ...] | None = None
    payment_reference: Identifier | None = None
    """The payment provider's id of the payment that a refund goes back to."""


class OrderClient(ABC):
    @abstractmethod
    def get_order(self, order_id: str) -> Order:
        """Raises NotFound if there is none."""
