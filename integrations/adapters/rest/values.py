"""A reply's values as our types. Each reader gives None for what it cannot read with certainty."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any, NamedTuple, TypeVar

from pydantic import TypeAdapter, ValidationError

from core.formats.money import Currency, exponent
from core.formats.text import Identifier
from integrations.adapters.rest.mapping import Mapping
from integrations.adapters.rest.templates import Section
from integrations.adapters.rest.vendor import Vendor
from integrations.services.orders import Total

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
TICKS = {"unix_seconds": timedelta(seconds=1), "unix_milliseconds": timedelta(milliseconds=1)}
DIGITS = re.compile(r"[0-9]+(\.[0-9]+)?")

T = TypeVar("T")

_identifier: TypeAdapter[str] = TypeAdapter(Identifier)
_currency: TypeAdapter[str] = TypeAdapter(Currency)
_total: TypeAdapter[Decimal] = TypeAdapter(Total)


class Fields(NamedTuple):
    """One record of a reply, with the paths of its fields."""

    vendor: Vendor
    paths: Section
    record: Any

    def optional(self, name: str, read: Callable[[Any], T | None]) -> T | None:
        path = getattr(self.paths, name)
        return read(path.find(self.record)) if path else None

    def required(self, name: str, read: Callable[[Any], T | None]) -> T:
        if (value := self.optional(name, read)) is None:
            raise self.vendor.unreadable(f"has no readable {name} at {getattr(self.paths, name)}")
        return value


def _valid(adapter: TypeAdapter[Any], value: Any) -> Any:
    try:
        return adapter.validate_python(value)
    except ValidationError:
        return None


def _number(value: Any) -> Decimal | None:
    if type(value) in (int, Decimal) or (isinstance(value, str) and DIGITS.fullmatch(value)):
        # The bound keeps the arithmetic that follows inside Decimal's precision.
        return number if 0 <= (number := Decimal(value)) < 10**16 else None
    return None


def identifier(value: Any) -> str | None:
    return _valid(_identifier, str(value) if type(value) is int else value)


def identifiers(value: Any) -> tuple[str, ...] | None:
    if not isinstance(value, list):
        return None
    readable = tuple(filter(None, map(identifier, value)))
    return readable if len(readable) == len(value) else None


def currency(value: Any) -> str | None:
    return _valid(_currency, value)


def amount(value: Any, currency: str, mapping: Mapping) -> Decimal | None:
    if (number := _number(value)) is None:
        return None
    places = exponent(currency)
    whole = number.quantize(Decimal(1).scaleb(0 if mapping.in_minor_units else -places))
    if whole != number:
        return None
    return _valid(_total, abs(whole.scaleb(-places) if mapping.in_minor_units else whole))


def moment(value: Any, mapping: Mapping) -> datetime | None:
    try:
        if mapping.time_format != "iso":
            ticks = _number(value)
            return EPOCH + int(ticks) * TICKS[mapping.time_format] if ticks else None
        written = datetime.fromisoformat(value)
        zone = written.tzinfo or mapping.time_zone
        return written.replace(tzinfo=zone).astimezone(UTC) if zone else None
    except (TypeError, ValueError, OverflowError):
        return None


def written(at: datetime, mapping: Mapping, pattern: str | None) -> str | int:
    """A time for a request, in the vendor's own form."""
    if mapping.time_format != "iso":
        return (at - EPOCH) // TICKS[mapping.time_format]
    local = at.astimezone(mapping.time_zone or UTC)
    return local.strftime(pattern) if pattern else local.isoformat(timespec="seconds")
