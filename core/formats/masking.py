"""Hides contact details and account numbers in free text."""

import re

# Digit look-arounds stand in for \b, which finds no boundary between a Chinese character and a digit.
EMAIL = re.compile(r"(?<![A-Za-z0-9._%+-])([A-Za-z0-9_%+-])[A-Za-z0-9._%+-]*(@[A-Za-z0-9-]+\.[A-Za-z0-9.-]+)")
LONG_NUMBER = re.compile(r"(?<!\d)(?<![A-Za-z]-)(?<!\d-)\+?\(?\d(?:\)?[ -]?\d){8,}[Xx]?")
DATE = re.compile(r"\d{4}-\d\d-\d\d(?: \d\d)?")


def _last_four(found: re.Match[str]) -> str:
    return found[0] if DATE.fullmatch(found[0]) else "****" + re.sub(r"[ ()-]", "", found[0])[-4:]


def mask(text: str) -> str:
    """Email addresses keep their first letter and domain; phone, card and ID numbers their last four."""
    return LONG_NUMBER.sub(_last_four, EMAIL.sub(r"\1***\2", text))
