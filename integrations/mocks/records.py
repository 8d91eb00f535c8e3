"""What the simulated vendors keep, and the requests that they take."""

from datetime import UTC, datetime
from decimal import Decimal
from hashlib import sha256
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from core.formats.money import Currency, Money, read_amount
from core.formats.text import Identifier
from integrations.services.orders import OrderStatus

Figure = Annotated[Decimal, AfterValidator(read_amount)]
RefundState = Literal["pending", "applied", "failed", "reversed"]


def _payment_of(order: dict[str, Any]) -> str:
    return f"PAY-{sha256(order.get('order_id', '').encode()).hexdigest()[:10].upper()}"


class OrderRecord(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    order_id: Identifier
    customer_id: Identifier
    amount: Figure
    currency: Currency = "CNY"
    refunded: Figure = Decimal("0.00")
    status: OrderStatus = "delivered"
    placed_at: AwareDatetime | None = Field(default_factory=lambda: datetime.now(UTC))
    delivered_at: AwareDatetime | None = None
    biz_type_code: Identifier | None = "NORMAL"
    tags: tuple[Identifier, ...] | None = ("standard",)
    payment_reference: Identifier | None = Field(default_factory=_payment_of)

    @model_validator(mode="after")
    def _whole_coins(self) -> Self:
        for figure in (self.amount, self.refunded):
            if not Money(amount=figure, currency=self.currency).is_payable:
                raise ValueError(f"{self.currency} has no coins small enough for {figure}.")
        return self


class Entry(NamedTuple):
    """An applied write, as the ledger holds it."""

    number: int
    operation: str
    order_id: str | None
    amount: str | None
    key: str | None

    @property
    def reference(self) -> str:
        return f"{self.operation[0].upper()}-{self.number:06d}"


class RefundRecord(NamedTuple):
    """A refund in any state. It enters the ledger when it is applied."""

    number: int
    order_id: str
    amount: Decimal
    currency: str
    key: str | None
    state: RefundState
    at: datetime
    changed_at: datetime
    settles_at: datetime | None

    @property
    def reference(self) -> str:
        return f"R-{self.number:06d}"

    def shown(self) -> dict[str, Any]:
        """As the control API gives it."""
        return {
            "reference": self.reference,
            "order_id": self.order_id,
            "amount": str(self.amount),
            "currency": self.currency,
            "key": self.key,
            "state": self.state,
            "at": self.at.isoformat(),
        }


class DashboardRefund(BaseModel):
    model_config = ConfigDict(extra="forbid")

    order_id: Identifier
    amount: Annotated[Figure, Field(gt=0)]
    at: AwareDatetime | None = None
    pending: bool = Field(default=False, strict=True)


class Settlement(BaseModel):
    model_config = ConfigDict(extra="forbid")

    reference: Identifier
    state: Literal["applied", "failed", "reversed"]


class Call(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class OrderCall(Call):
    order_id: str


class KeyedCall(Call):
    request_key: Identifier
    order_id: Identifier


class RefundCall(KeyedCall):
    amount: Annotated[Figure, Field(gt=0)]
    currency: Currency


class ListCall(Call):
    created_from: AwareDatetime
    created_before: AwareDatetime
    cursor: int = Field(default=0, ge=0, lt=10**15)


class NotifyCall(Call):
    request_key: Identifier
    customer_id: Identifier
    text: str = Field(min_length=1)
    order_id: Identifier | None = None


class ChatCall(Call):
    model: str
    messages: list[dict[str, str]] = Field(min_length=1)
