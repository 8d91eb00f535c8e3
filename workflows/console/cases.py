"""The open cases that are not reviews. Each is worked on its task's page."""

from collections.abc import Sequence
from typing import NamedTuple

from django.contrib import admin
from django.db.models import F, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from approvals.reviews.models import CASE_KIND
from core.cases.models import Case
from core.console.base import ConsoleAdmin, Context
from core.console.lists import HOME_SIZE, Item, Need, page_of
from core.identity import roles
from core.identity.models import User
from core.outbox.delivery import UNDELIVERED
from workflows.console import messages, wording


class Row(NamedTuple):
    case: Case
    kind: str
    cause: str
    detail: str
    link: str


def others() -> QuerySet[Case]:
    return (
        Case.objects.filter(closed_at=None)
        .exclude(kind=CASE_KIND)
        .order_by(F("deadline").asc(nulls_first=True), "opened_at")
    )


def rows(cases: Sequence[Case]) -> list[Row]:
    senders = messages.tasks_by_message(case for case in cases if case.kind == UNDELIVERED)
    found = []
    for case in cases:
        task_id = senders.get(case.origin) if case.kind == UNDELIVERED else case.origin
        link = reverse("admin:workflows_task_change", args=[task_id]) if task_id else ""
        detail = wording.case_detail(case.cause, case.detail)
        found.append(Row(case, wording.case_kind(case.kind), wording.detail(case.cause), detail, link))
    return found


@admin.register(Case)
class CaseAdmin(ConsoleAdmin):
    list_template = "workflows/cases.html"

    @property
    def title(self) -> str:
        return _("Other cases")

    def listing(self, request: HttpRequest) -> Context:
        page = page_of(request, others())
        return {"page": page, "rows": rows(page.rows)}

    def needs(self, user: User) -> Need | None:
        if not roles.may(user, "core.view_case"):
            return None
        items = [
            Item(f"{row.kind} · {row.case.customer_id}", row.link or self.url(), row.cause, row.case.deadline)
            for row in rows(list(others()[:HOME_SIZE]))
        ]
        return Need(self.title, self.url(), others().count(), items, _("Nothing is stuck."))
