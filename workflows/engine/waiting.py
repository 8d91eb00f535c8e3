"""The ways in which a task lets go without ending."""

from datetime import timedelta
from typing import Any

from django.db import transaction

from approvals.decisions.decision import Decision
from approvals.limits import ledger
from approvals.reviews import lifecycle
from core.cases.actions import closing, open_case
from core.runtime.backoff import backoff
from core.runtime.queues import queues
from workflows.engine import store
from workflows.engine.run import Run
from workflows.engine.states import Status, StepStatus, Wait

QUEUE = "tasks"
OWN_CASES = {Wait.MISSING_INPUT, Wait.STALLED, Wait.UNKNOWN_OUTCOME}
TIME_TO_WRITE = timedelta(hours=1)


def wait_for(run: Run, what: Wait, status: Status = Status.WAITING_FOR_APPROVAL) -> None:
    """Closes the case of what the task waited for until now."""
    if run.task.waiting_for in OWN_CASES - {what}:
        run.along.append(closing(kind=run.task.waiting_for.value, origin=str(run.task.id)))
    run.task.waiting_for = what
    run.become(status)


def stop_waiting(run: Run) -> None:
    wait_for(run, Wait.NOTHING, Status.RUNNING)


def wake() -> None:
    queues[QUEUE].wake()


def look_again(run: Run) -> None:
    store.leave(run, 0)
    wake()


def go_on(run: Run) -> None:
    """After progress, or a person's word."""
    stop_waiting(run)
    run.task.tries = 0
    look_again(run)


def ask_a_person(run: Run, what: Wait, cause: str, detail: str = "", *, delay: float | None = None) -> None:
    """Without a `delay`, the task next wakes when it expires."""
    task = run.task
    if task.waiting_for != what:
        wait_for(run, what)
        run.step("person", StepStatus.WAITING, cause)
        run.audit("task.needs_person", {"kind": what, "cause": cause, "detail": detail})
    task.tries = 0
    with transaction.atomic():
        store.leave(run, run.seconds_left if delay is None else delay)
        case: dict[str, Any] = {"customer_id": task.customer_id, "cause": cause, "detail": detail}
        open_case(kind=what, origin=str(task.id), deadline=run.expires_at if delay is None else None, **case)


def retry(run: Run, *, tries: int, allowed: int, cause: str, detail: str) -> None:
    """Waits 2, 4, 8 s off the worker, and then asks a person."""
    if tries > allowed:
        ask_a_person(run, Wait.STALLED, cause, detail)
    else:
        store.leave(run, backoff(tries))


def for_review(run: Run, decision: Decision) -> None:
    assert run.policy and run.standing
    task = run.task
    wait_for(run, Wait.REVIEW)
    run.step("review", StepStatus.WAITING, lifecycle.cause(decision), decision=decision)
    run.along += ledger.waiting(decision.proposal.writes, origin=task.id, standing=run.standing)
    with transaction.atomic():
        store.keep(run)
        run.review = review = lifecycle.put_to_people(decision, expiry_hours=run.policy.document.review_expiry_hours)
        task.review_id, task.waits_under_policy, task.tries = review.id, run.policy.number, 0
        task.deadline = max(task.deadline, run.expires_at + TIME_TO_WRITE)
        run.audit("review.asked", {"review_id": review.id, "digest": review.digest, "approvers": decision.approvers})
        store.leave(run, run.seconds_left)
