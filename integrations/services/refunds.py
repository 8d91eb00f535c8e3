from abc import ABC, abstractmethod
from datetime import datetime
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict

from core.formats.money import Money
from core.formats.text import Identifier
from integrations.services.failures import Refused
from integrations.services.writes import Offer, Receipt


class CannotList(Refused):
    """The backend has no way to list refunds, which is not the same as having none."""


class VendorRefund(BaseModel):
    """A refund as the vendor's own records show it, whoever made it."""

    model_config = ConfigDict(frozen=True)

    reference: Identifier
    key: Identifier | None
    order_id: Identifier
    money: Money
    state: Literal["applied", "accepted", "refused"]
    """One that failed or was reversed after it had been applied is refused too."""
    at: AwareDatetime
    """When the vendor created it, on the vendor's clock."""
    changed_at: AwareDatetime | None = None
    """When it reached its state, if the vendor says."""


class RefundClient(ABC):
    offer: Offer = Offer()

    @abstractmethod
    def refund(self, *, key: str, order_id: str, money: Money, reason: str) -> Receipt:
        """Sends once. Raises Refused, NotNow or Unknown."""

    @abstractmethod
    def find_refund(self, *, key: str, order_id: str) -> Receipt | None:
        """None only when the vendor has clearly said that it holds no refund under this key."""

    def list_refunds(self, since: datetime, until: datetime) -> list[VendorRefund]:
        """Every refund created from `since` to just before `until`, each once. Gives them all, or raises."""
        raise CannotList("the refund backend cannot list refunds")


def require_payable(money: Money) -> None:
    """A vendor might round such an amount, or read zero as "everything", so it is never sent."""
    if money.amount <= 0 or not money.is_payable:
        raise Refused(f"{money} is not an amount that can be paid, so nothing was sent")
