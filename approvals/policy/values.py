"""One spelling for each threshold and example fact. Each function raises ValueError, in words for a signer."""

import re
import unicodedata
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext as _
from pydantic import TypeAdapter, ValidationError

from core.formats.money import read_amount
from core.formats.text import Identifier, narrow
from tools.facts import NUMERIC, Kind

MAX_WHOLE_NUMBER = 1_000_000
# Each of these makes an entry that looks right and matches nothing, so that a block list would block nothing.
SEPARATORS = re.compile("[,，、;；“”‘’]")

_identifier = TypeAdapter(Identifier).validate_python


def read_entry(given: Any) -> str:
    try:
        entry = unicodedata.normalize("NFC", _identifier(given))
    except ValidationError:
        raise ValueError(_("Each value is one line of 1 to 128 characters.")) from None
    if SEPARATORS.search(entry):
        message = _("%(entry)s holds a comma, semicolon or curly quote. Write a list as [a, b], with plain commas.")
        raise ValueError(message % {"entry": entry})
    if any(unicodedata.category(character) == "Cf" for character in entry):
        raise ValueError(_("%(entry)s holds an invisible character. Type it again.") % {"entry": ascii(entry)})
    return entry


def read_threshold(given: Any, kind: Kind) -> int | str | tuple[str, ...]:
    if (kind == "texts") != isinstance(given, tuple | list):
        raise ValueError(_("Give a list, such as [a, b].") if kind == "texts" else _("Give one value, not a list."))
    if kind == "money":
        return str(read_amount(given))
    if kind in NUMERIC:
        digits = narrow(str(given))
        if not (digits.isdecimal() and len(digits) < 10 and int(digits) <= MAX_WHOLE_NUMBER):
            raise ValueError(_("Give a whole number from 0 to 1000000, without a unit."))
        return int(digits)
    return tuple(dict.fromkeys(map(read_entry, given))) if kind == "texts" else read_entry(given)


def read_fact(given: Any, kind: Kind) -> bool | str | tuple[str, ...]:
    if kind == "flag":
        if (word := str(given).lower()) not in ("true", "false"):
            raise ValueError(_("Give true or false."))
        return word == "true"
    if kind in ("days", "hours"):
        if not re.fullmatch(r"[0-9]{1,7}(\.[0-9]{1,2})?", digits := narrow(str(given))):
            raise ValueError(_("Give a number without a unit, such as 3 or 7.5."))
        return f"{Decimal(digits).normalize():f}"
    value = read_threshold(given, kind)
    return str(value) if isinstance(value, int) else value
