from collections.abc import Callable
from typing import Any, TypeVar

from integrations.adapters.rest import values
from integrations.adapters.rest.mapping import Orders
from integrations.adapters.rest.vendor import Vendor
from integrations.services.orders import Order, OrderClient

T = TypeVar("T")


class RestOrders(OrderClient):
    def __init__(self, vendor: Vendor, section: Orders) -> None:
        self._vendor = vendor
        self._section = section

    def get_order(self, order_id: str) -> Order:
        mapping, endpoint = self._vendor.mapping, self._section.get_order
        fields = endpoint.fields
        data = self._vendor.call(endpoint, {"order_id": order_id}).data

        def optional(name: str, read: Callable[[Any], T | None]) -> T | None:
            path = getattr(fields, name)
            return read(path.find(data)) if path else None

        def required(name: str, read: Callable[[Any], T | None]) -> T:
            if (value := optional(name, read)) is None:
                raise self._vendor.unreadable(f"has no readable {name} at {getattr(fields, name)}")
            return value

        currency = (not fields.currency and mapping.only_currency) or required("currency", values.currency)
        status = fields.status.word(data) if fields.status else None
        return Order(
            order_id=required("order_id", values.identifier),
            customer_id=required("customer_id", values.identifier),
            currency=currency,
            paid=required("paid", lambda value: values.amount(value, currency, mapping)),
            refunded=required("refunded", lambda value: values.amount(value, currency, mapping)),
            status=None if status is None else self._section.statuses.get(status),
            placed_at=optional("placed_at", lambda value: values.moment(value, mapping)),
            biz_type_code=optional("biz_type_code", values.identifier),
            tags=optional("tags", values.identifiers),
        )
