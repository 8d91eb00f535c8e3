"""A reply's values as our types. Each reader gives None for what it cannot read with certainty."""

import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

from pydantic import TypeAdapter, ValidationError

from core.formats.money import Currency, exponent
from core.formats.text import Identifier
from integrations.adapters.rest.mapping import Mapping
from integrations.services.orders import Total

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
TICKS = {"unix_seconds": timedelta(seconds=1), "unix_milliseconds": timedelta(milliseconds=1)}
DIGITS = re.compile(r"[0-9]+(\.[0-9]+)?")

_identifier: TypeAdapter[str] = TypeAdapter(Identifier)
_currency: TypeAdapter[str] = TypeAdapter(Currency)
_total: TypeAdapter[Decimal] = TypeAdapter(Total)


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
