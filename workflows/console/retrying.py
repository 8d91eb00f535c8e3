"""Tries many stalled tasks again, as after a vendor's outage."""

from contextlib import suppress
from uuid import UUID

from django import forms
from django.db.models import Count, QuerySet
from django.utils.translation import gettext as _

from core.cases.models import Case
from core.console.forms import ActionForm
from core.errors import Conflict
from core.identity.models import User
from workflows.books.restored_tasks import CAUSE as RESTORED
from workflows.calls import steering
from workflows.console import wording
from workflows.engine.states import Wait

AT_ONCE = 500


def stalled() -> QuerySet[Case]:
    return Case.objects.filter(kind=Wait.STALLED, closed_at=None)


def try_all_again(causes: list[str], *, by: User) -> int:
    """Oldest first, each in its own transaction. Gives how many; one that has moved on meanwhile is passed over."""
    count = 0
    for origin in stalled().filter(cause__in=causes).order_by("opened_at").values_list("origin", flat=True)[:AT_ONCE]:
        with suppress(Conflict):
            steering.try_again(UUID(origin), by=by)
            count += 1
    return count


class RetryAllForm(ActionForm):
    def prepare(self) -> None:
        counts = dict(stalled().order_by("cause").values_list("cause").annotate(Count("pk")))
        self.fields["causes"] = forms.MultipleChoiceField(
            label=_("Those that stalled because"),
            choices=[(cause, f"{wording.detail(cause)} ({count})") for cause, count in counts.items()],
            # After a restore, trying again takes someone who has checked that the task did not already pay.
            initial=[cause for cause in counts if cause != RESTORED],
            widget=forms.CheckboxSelectMultiple,
            error_messages={"invalid_choice": _("No task is stalled for that reason any more.")},
        )

    def explanation(self) -> list[str]:
        return [
            _("For each task the facts are read and the rules applied again. If they allow it, the write is sent."),
            _("The oldest go first, at most %(number)d at a time.") % {"number": AT_ONCE},
        ]
