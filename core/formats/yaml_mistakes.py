"""Why a file is not YAML, in words for the person who typed it."""

import re

import yaml
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from core.errors import Problem

# The parser often stops a line or two after the mistake.
LINES_BACK = 3
USUAL = {
    r"\s*```": _("Remove the ``` lines around the text."),
    r" *\t": _("Indent with spaces, not tabs."),
    r"[ -]*([a-z0-9_-]+:)?[\u00a0\u3000]": _("This line has a no-break or full-width space. Type a plain space."),
    r"[ -]*[a-z0-9_-]+ *：": _("This line has a full-width colon. Type a plain colon and a space."),
    r"[ -]*[a-z0-9_-]+:[^\s]": _("Put a space after the colon."),
}


def of_syntax(error: yaml.MarkedYAMLError, source: bytes) -> Problem:
    lines = [line.decode("utf-8-sig", "replace") for line in source.splitlines()]
    stopped = min(error.problem_mark.line + 1 if error.problem_mark else 1, len(lines))
    if "nesting depth" in (error.problem or ""):
        return Problem((), gettext("It is nested too deeply."), stopped)
    for number in range(stopped, max(stopped - LINES_BACK, 0), -1):
        for pattern, advice in USUAL.items():
            if re.match(pattern, lines[number - 1]):
                return Problem((), str(advice), number)
    if error.context_mark and re.search("flow (sequence|mapping)|quoted scalar", error.context or ""):
        unclosed = gettext("A bracket or quote that opens here is not closed, or a comma is missing after it.")
        return Problem((), unclosed, error.context_mark.line + 1)
    message = gettext("This line cannot be read. Check its indentation and colon, and put text with : or # in quotes.")
    lacks_colon = error.context_mark if "simple key" in (error.context or "") else None
    return Problem((), message, lacks_colon.line + 1 if lacks_colon else stopped)


def of_encoding(error: yaml.reader.ReaderError, source: bytes) -> Problem:
    line = len((source[: error.position] + b".").splitlines())
    if "control characters" in error.reason:
        return Problem((), gettext("This line has a control character. Remove it, and save the file as UTF-8."), line)
    return Problem((), gettext("This is not UTF-8 text. Save the file as UTF-8."), line)
