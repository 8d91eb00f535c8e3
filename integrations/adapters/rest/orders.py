from integrations.adapters.rest import values
from integrations.adapters.rest.mapping import Orders
from integrations.adapters.rest.vendor import Vendor
from integrations.services.orders import Order, OrderClient


class RestOrders(OrderClient):
    def __init__(self, vendor: Vendor, section: Orders) -> None:
        self._vendor = vendor
        self._section = section

    def get_order(self, order_id: str) -> Order:
        mapping, endpoint = self._vendor.mapping, self._section.get_order
        fields = endpoint.fields
        data = self._vendor.call(endpoint, {"order_id": order_id}).data
        read = values.Fields(self._vendor, fields, data)
        currency = (not fields.currency and mapping.only_currency) or read.required("currency", values.currency)
        status = fields.status.word(data) if fields.status else None
        return Order(
            order_id=read.required("order_id", values.identifier),
            customer_id=read.required("customer_id", values.identifier),
            currency=currency,
            paid=read.required("paid", lambda value: values.amount(value, currency, mapping)),
            refunded=read.required("refunded", lambda value: values.amount(value, currency, mapping)),
            status=None if status is None else self._section.statuses.get(status),
            placed_at=read.optional("placed_at", lambda value: values.moment(value, mapping)),
            delivered_at=read.optional("delivered_at", lambda value: values.moment(value, mapping)),
            biz_type_code=read.optional("biz_type_code", values.identifier),
            tags=read.optional("tags", values.identifiers),
            payment_reference=read.optional("payment_reference", values.identifier),
        )
