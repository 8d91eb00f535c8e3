from abc import ABC, abstractmethod

from core.formats.money import Money
from integrations.services.failures import Refused
from integrations.services.writes import Offer, Receipt


class RefundClient(ABC):
    offer: Offer = Offer()

    @abstractmethod
    def refund(self, *, key: str, order_id: str, money: Money, reason: str) -> Receipt:
        """Sends once. Raises Refused, NotNow or Unknown."""

    @abstractmethod
    def find_refund(self, *, key: str, order_id: str) -> Receipt | None:
        """None only when the vendor has clearly said that it holds no refund under this key."""


def require_payable(money: Money) -> None:
    """A vendor might round such an amount, or read zero as "everything", so it is never sent."""
    if money.amount <= 0 or not money.is_payable:
        raise Refused(f"{money} is not an amount that can be paid, so nothing was sent")
