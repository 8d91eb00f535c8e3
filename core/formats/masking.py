"""Hides contact details and account numbers in free text."""

import re

# Digit look-arounds stand in for \b, which finds no boundary between a Chinese character and a digit.
EMAIL = re.compile(r"(?<![A-Za-z0-9._%+-])([A-Za-z0-9._%+-])[A-Za-z0-9._%+-]*(@[A-Za-z0-9-]+\.[A-Za-z0-9.-]+)")
NUMBER = re.compile(
    r"""(?<!\d)(?:
        (?P<date> (?:19|20)\d\d-[01]\d-[0-3]\d (?!-?\d) )
        # After a hyphen, digits are part of a code such as ORD-2026-0322-099, unless they are a mobile number.
      | (?<![A-Za-z\d]-) \+?\(?\d (?: \)?[ \u00a0\u3000\uff0d-]?\d ){8,} [Xx]?
      | (?: 1[3-9]\d{9} | \d{3}\.\d{3}\.\d{4} ) (?!\d)
    )""",
    re.VERBOSE,
)


def _last_four(found: re.Match[str]) -> str:
    return found["date"] or "****" + re.sub(r"\W", "", found[0])[-4:]


def mask(text: str) -> str:
    """Email addresses keep their first letter and domain; phone, card and ID numbers their last four."""
    return NUMBER.sub(_last_four, EMAIL.sub(r"\1***\2", text))
