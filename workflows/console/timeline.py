"""A task's steps, with the decisions and people's answers between them, in order of time."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.utils.translation import gettext as _

from approvals.decisions.decision import Decision
from approvals.decisions.models import DecisionRecord
from approvals.reviews import explaining, presenting
from approvals.reviews.models import Answer
from core.audit.models import AuditEvent
from core.audit.trail import SYSTEM
from core.console.wording import actor
from tools import registry
from workflows.console import wording
from workflows.engine.models import Step, Task
from workflows.engine.run import chain
from workflows.engine.states import StepStatus


@dataclass(frozen=True)
class Line:
    at: datetime
    title: str
    state: str
    label: str
    text: str = ""
    quote: str = ""
    seconds: float = 0
    findings: dict[str, Any] | None = None


def _text(step: Step, decision: Decision | None) -> str:
    if step.name == "check_params":
        return wording.missing(step.detail)
    if step.name == "critic_check":
        return str(explaining.VERDICTS.get(step.detail, ""))
    if step.name == "review" and step.status == StepStatus.WAITING:
        return presenting.why(decision) if decision else ""
    if step.name == "review" and step.status == StepStatus.SKIPPED:
        return _("The rules now allow it, so it no longer needs a review.")
    if step.name in registry.writes and decision and step.detail == "not_found":
        return _("Asked the vendor, which has no record of this write.")
    return wording.detail(step.detail)


def _steps(task: Task) -> Iterator[Line]:
    decisions = {record.id: record.decision for record in DecisionRecord.objects.filter(origin=task.id)}
    for step in task.steps.all():
        decision = decisions.get(step.decision_id) if step.decision_id else None
        yield Line(
            at=step.started_at,
            title=wording.step(step.name),
            state=step.status,
            label=_("Queued") if step.name == "notify" else step.get_status_display(),
            text=_text(step, decision),
            quote=presenting.critic_reason(decision) if decision and step.name == "critic_check" else "",
            seconds=step.milliseconds / 1000,
            findings=presenting.findings(decision) if decision and step.name == "validate" else None,
        )


def _answers(task: Task) -> Iterator[Line]:
    for answer in Answer.objects.filter(review__origin=task.id).select_related("by"):
        label = _("Edited and approved") if answer.edited else _("Approved") if answer.approves else _("Rejected")
        yield Line(
            at=answer.at,
            title=_("Answer from %(person)s") % {"person": answer.by},
            state="void" if answer.voided_at else "approved" if answer.approves else "rejected",
            label=label,
            text=_("This approval no longer counts.") if answer.voided_at else "",
            quote=answer.comment,
        )


def _interventions(task: Task) -> Iterator[Line]:
    """Steps name nobody, so who canceled or retried comes from the audit log."""
    events = AuditEvent.objects.filter(chain=chain(task.id), kind__in=["task.retried", "task.ended"])
    for event in events.exclude(actor=SYSTEM).order_by("number"):
        title = _("Tried again by %(person)s") if event.kind == "task.retried" else _("Canceled by %(person)s")
        yield Line(at=event.at, title=title % {"person": actor(event.actor)}, state="", label="")


def lines(task: Task) -> list[Line]:
    return list(heapq.merge(_steps(task), _answers(task), _interventions(task), key=lambda line: line.at))
