"""What the simulated vendors keep, and the requests that they take."""

from datetime import UTC, datetime
from decimal import Decimal
from typing import Annotated, NamedTuple, Self

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from core.formats.money import Currency, Money, read_amount
from core.formats.text import Identifier
from integrations.services.orders import OrderStatus

Figure = Annotated[Decimal, AfterValidator(read_amount)]


class OrderRecord(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    order_id: Identifier
    customer_id: Identifier
    amount: Figure
    currency: Currency = "CNY"
    refunded: Figure = Decimal("0.00")
    status: OrderStatus = "delivered"
    placed_at: AwareDatetime | None = Field(default_factory=lambda: datetime.now(UTC))
    biz_type_code: Identifier | None = "NORMAL"
    tags: tuple[Identifier, ...] | None = ("standard",)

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
    key: str

    @property
    def reference(self) -> str:
        return f"{self.operation[0].upper()}-{self.number:06d}"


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


class NotifyCall(Call):
    request_key: Identifier
    customer_id: Identifier
    text: str = Field(min_length=1)
    order_id: Identifier | None = None


class ChatCall(Call):
    model: str
    messages: list[dict[str, str]] = Field(min_length=1)
