"""django-simple-history's records as a list of changes in words."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

from django.utils.translation import gettext as _


class Change(NamedTuple):
    label: str
    old: str
    new: str


class Entry(NamedTuple):
    at: datetime
    by: str
    title: str
    changes: list[Change]


def entries(versions: Iterable[tuple[Any, dict[str, str]]]) -> list[Entry]:
    """Takes each record, oldest first, with its values by label. Gives the newest first."""
    found: list[Entry] = []
    before: dict[str, str] = {}
    for record, values in versions:
        changes = [
            Change(label, before.get(label, ""), new) for label, new in values.items() if before.get(label, "") != new
        ]
        reason = record.history_change_reason
        if changes or reason:
            # A reason is stored untranslated, and so is shown in each reader's language.
            title = _(reason) if reason else _("Changed") if before else _("Created")
            found.append(Entry(record.history_date, str(record.history_user or _("the system")), title, changes))
        before = values
    return found[::-1]
