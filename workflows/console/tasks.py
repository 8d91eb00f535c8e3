from contextlib import suppress
from uuid import UUID

from django.contrib import admin
from django.db.models import Q
from django.http import HttpRequest
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from approvals.reviews import presenting
from core.console.actions import Done, action
from core.console.base import ConsoleAdmin, Context
from core.console.forms import ActionForm
from core.console.lists import page_of, search_term
from core.console.wording import humanised
from core.identity.models import User
from workflows.calls import steering
from workflows.console import cases, messages, timeline, wording
from workflows.engine.models import Task
from workflows.engine.states import ENDED, OPEN, Status, Wait


def _matching(term: str) -> Q:
    found = Q(customer_id=term) | Q(trace_id=term.lower()) | Q(params__order_id__iexact=term)
    with suppress(ValueError):
        found |= Q(pk=UUID(term))
    return found


def _can_end(task: Task, user: User) -> bool:
    return task.status not in ENDED and not task.effects.filter(state__in=OPEN).exists()


def _is_stalled(task: Task, user: User) -> bool:
    return task.waiting_for == Wait.STALLED


class CancelForm(ActionForm):
    def explanation(self) -> list[str]:
        return [_("The task ends, nothing more is sent to a vendor, and the customer is told. This cannot be undone.")]


class RetryForm(ActionForm):
    def explanation(self) -> list[str]:
        return [_("The facts are read and the rules applied again. If they allow it, the write is sent.")]


@admin.register(Task)
class TaskAdmin(ConsoleAdmin):
    list_template = "workflows/tasks.html"
    detail_template = "workflows/task.html"

    def heading(self, task: Task) -> str:
        return wording.request(task)

    def listing(self, request: HttpRequest) -> Context:
        tasks, term, status = Task.objects.order_by("-created_at"), search_term(request), request.GET.get("status")
        if term:
            tasks = tasks.filter(_matching(term))
        if status in Status.values:
            tasks = tasks.filter(status=status)
        page = page_of(request, tasks)
        rows = [(task, wording.request(task), wording.standing(task)) for task in page.rows]
        return {"page": page, "rows": rows, "term": term, "status": status, "statuses": Status.choices}

    def detail(self, request: HttpRequest, task: Task) -> Context:
        effects = task.effects.select_related("record")
        return {
            "task": task,
            "standing": wording.standing(task),
            "workflow": humanised(task.workflow),
            "params": {presenting.param_label(name): value for name, value in presenting.in_order(task.params).items()},
            "lines": timeline.lines(task),
            "effects": [(each, presenting.sentence(each.record.decision.proposal.writes[0])) for each in effects],
            "cases": cases.rows(list(cases.others().filter(origin=str(task.id)))),
            "customer_message": (message := messages.message_of(task)),
            "is_moving": task.status not in ENDED or bool(message and message.due_at),
        }

    @action(gettext_lazy("Try again"), "workflows.retry_task", form=RetryForm, when=_is_stalled, tone="primary")
    def try_again(self, form: RetryForm) -> Done:
        steering.try_again(form.subject.pk, by=form.user)
        return Done(_("The task is being tried again."))

    @action(gettext_lazy("Cancel the task"), "workflows.cancel_task", form=CancelForm, when=_can_end, tone="danger")
    def cancel(self, form: CancelForm) -> Done:
        steering.cancel(form.subject.pk, by=form.user)
        return Done(_("The task has ended."))
