from integrations.adapters.rest.mapping import Messages
from integrations.adapters.rest.vendor import Vendor
from integrations.services.messages import MessageClient


class RestMessages(MessageClient):
    def __init__(self, vendor: Vendor, section: Messages) -> None:
        self._vendor = vendor
        self._section = section

    def send(self, *, key: str, customer_id: str, text: str, order_id: str | None) -> None:
        values = {"key": key, "customer_id": customer_id, "text": text, "order_id": order_id}
        self._vendor.call(self._section.send, values)
