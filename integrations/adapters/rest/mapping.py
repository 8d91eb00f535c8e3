"""The shape of a mapping file. docs/connect.md describes each key."""

from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import Field, NonNegativeInt, PositiveInt, StringConstraints

from core.formats.money import Currency
from core.formats.text import Identifier
from integrations.adapters.rest.paths import Where
from integrations.adapters.rest.templates import HeaderName, HeaderText, Request, Section, UrlPath
from integrations.services.orders import OrderStatus
from integrations.services.writes import Offer
from integrations.transport.caller import STAGING_HEADER

Variable = Annotated[str, StringConstraints(pattern=r"^[A-Z_][A-Z0-9_]*$")]
State = Literal["applied", "accepted", "refused"]
Meaning = Literal["refused", "not_found", "not_now", "none"]


class OAuthSettings(Section):
    token_path: UrlPath | None = None
    token_url_env: Variable | None = None
    client_id_env: Variable
    client_secret_env: Variable
    scope: str = ""
    credentials_in: Literal["header", "body"] = "header"


class KeySettings(Section):
    secret_env: Variable
    header: HeaderName = "Authorization"
    prefix: HeaderText = ""


class AuthSettings(Section):
    oauth: OAuthSettings | None = None
    key: KeySettings | None = None


class MoneySettings(Section):
    units: Literal["major", "minor"]
    currency: Currency | None = None


class Envelope(Section):
    code: Where | None = None
    success: tuple[str, ...] = ()
    message: Where | None = None


class ErrorRule(Section):
    status: Annotated[int, Field(ge=200, le=599)] | None = None
    code: str | None = None
    means: Meaning

    def matches(self, status: int, code: str | None) -> bool:
        # A server error or redirect proves nothing by its code alone.
        right_status = status == self.status if self.status else status // 100 in (2, 4)
        return right_status and self.code in (None, code)


class Endpoint(Section):
    request: Request
    errors: tuple[ErrorRule, ...] = ()


class OrderFields(Section):
    order_id: Where
    customer_id: Where
    paid: Where
    refunded: Where
    currency: Where | None = None
    status: Where | None = None
    placed_at: Where | None = None
    delivered_at: Where | None = None
    biz_type_code: Where | None = None
    tags: Where | None = None
    payment_reference: Where | None = None


class GetOrder(Endpoint):
    fields: OrderFields


class Orders(Section):
    statuses: dict[str, OrderStatus] = {}
    get_order: GetOrder


class ReceiptFields(Section):
    reference: Where
    status: Where | None = None
    key: Where | None = None
    order_id: Where | None = None


class Refund(Endpoint):
    fields: ReceiptFields


class FindRefund(Refund):
    record: Where | None = None
    records: Where | None = None


class ListedFields(Section):
    reference: Where
    order_id: Where
    amount: Where
    status: Where
    created_at: Where
    currency: Where | None = None
    key: Where | None = None
    changed_at: Where | None = None


class Paging(Section):
    next_cursor: Where | None = None
    more: Where | None = None
    total: Where | None = None
    first_page: NonNegativeInt = 1


class ListRefunds(Endpoint):
    records: Where
    fields: ListedFields
    paging: Paging = Paging()
    time_pattern: str | None = None
    longest_days: PositiveInt | None = None


class Refunds(Section):
    offer: Offer = Offer()
    statuses: dict[str, State] = {}
    success_means: Literal["applied", "accepted"] | None = None
    refund: Refund
    find_refund: FindRefund | None = None
    list_refunds: ListRefunds | None = None


class Messages(Section):
    send: Endpoint


class Mapping(Section):
    name: Identifier
    simulated: bool = False
    base_url_env: Variable
    staging_header: HeaderName = STAGING_HEADER
    auth: AuthSettings = AuthSettings()
    money: MoneySettings | None = None
    time_zone: ZoneInfo | None = None
    time_format: Literal["iso", "unix_seconds", "unix_milliseconds"] = "iso"
    replies: Envelope = Envelope()
    orders: Orders | None = None
    refunds: Refunds | None = None
    messages: Messages | None = None

    @property
    def in_minor_units(self) -> bool:
        return self.money is not None and self.money.units == "minor"

    @property
    def only_currency(self) -> str | None:
        return self.money.currency if self.money else None
