"""Money is a Decimal in code, a decimal string on the wire and whole minor units in a counter."""

import re
from decimal import Decimal
from typing import Annotated, Any

from django.utils.translation import gettext as _
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, StringConstraints, WithJsonSchema

from core.formats.text import narrow

# ISO 4217 exponents other than 2.
EXPONENTS = dict.fromkeys(
    re.findall(r"\w+", "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX VND VUV XAF XOF XPF"), 0
) | dict.fromkeys(re.findall(r"\w+", "BHD IQD JOD KWD LYD OMR TND"), 3)

CENT = Decimal("0.01")
TOO_LARGE = Decimal(10) ** 12
# Commas are read only beside a decimal point: alone, "1,500" is 1.5 in half the world.
WRITTEN = re.compile(r"-?([0-9]+(\.[0-9]{1,2})?|[1-9][0-9]{0,2}(,[0-9]{3})+\.[0-9]{1,2})")


def read_amount(value: Any) -> Decimal:
    """An amount as a person or model gave it, exactly, in hundredths."""
    if isinstance(value, str) and WRITTEN.fullmatch(text := narrow(value)):
        value = Decimal(text.replace(",", ""))
    if type(value) not in (int, Decimal) or not (amount := Decimal(value)).is_finite():
        raise ValueError(_("Write the amount in digits with at most two decimals, such as 59.00."))
    if amount < 0:
        raise ValueError(_("The amount cannot be negative."))
    if amount >= TOO_LARGE:
        raise ValueError(_("The amount has more than 12 digits."))
    if amount != (rounded := amount.quantize(CENT)):
        raise ValueError(_("The amount has more than two decimals."))
    return abs(rounded)


def _positive(amount: Decimal) -> Decimal:
    if not amount:
        raise ValueError(_("The amount must be more than zero."))
    return amount


Amount = Annotated[
    Decimal,
    BeforeValidator(read_amount),
    AfterValidator(_positive),
    WithJsonSchema({"type": ["string", "number"], "pattern": r"^[0-9]{1,12}(\.[0-9]{1,2})?$"}),
]
Currency = Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True, pattern=r"^[A-Za-z]{3}$")]


def exponent(currency: str) -> int:
    return EXPONENTS.get(currency, 2)


class Money(BaseModel):
    model_config = ConfigDict(frozen=True)

    amount: Decimal
    currency: Currency

    @classmethod
    def from_minor(cls, minor: int, currency: str) -> "Money":
        return cls(amount=Decimal(minor).scaleb(-exponent(currency)), currency=currency)

    @property
    def is_payable(self) -> bool:
        """Whether the currency has coins this small."""
        return self.amount.scaleb(exponent(self.currency)) % 1 == 0

    @property
    def minor(self) -> int:
        if not self.is_payable:
            raise ValueError(f"{self.amount} is not a whole number of {self.currency} minor units")
        return int(self.amount.scaleb(exponent(self.currency)))

    def __str__(self) -> str:
        digits = f"{self.amount:,.{exponent(self.currency)}f}" if self.is_payable else self.amount
        return f"{digits} {self.currency}"
