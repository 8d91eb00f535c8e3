"""Every commit that changes a task. An automatic write takes four: submit, claim, gate and leave.

Each one after the claim names the lease's number, so a worker that has lost its task changes nothing.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from uuid import UUID

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from core.errors import Missing
from core.formats.jsontext import canonical
from core.runtime.sql import Statement, commit, fetch, insert
from workflows.engine.loading import COLUMNS, load
from workflows.engine.models import Step
from workflows.engine.run import Run
from workflows.engine.states import ENDED

LEASE_SECONDS = 15.0
LOST = "lease"
REPEAT = "repeat"

SUBMIT = """
INSERT INTO workflows_task (
  id, workflow, version, customer_id, caller, params, language, trace_id, created_at, deadline,
  request_key, request_digest, identity, status, waiting_for, subjects, step_count, due_at)
VALUES (
  :id, :workflow, :version, :customer_id, :caller, :params, :language, :trace_id, :created_at, :deadline,
  :request_key, :request_digest, :identity, :status, :waiting_for, :subjects, :step_count, db_now(:delay))
ON CONFLICT (request_key) DO NOTHING RETURNING 1
"""
DUE = "SELECT id FROM workflows_task WHERE due_at <= db_now(0) ORDER BY due_at LIMIT :count"
CLAIM = f"""
WITH due AS MATERIALIZED ({DUE} FOR UPDATE SKIP LOCKED)
UPDATE workflows_task SET lease = lease + 1, tries = tries + 1, due_at = db_now({LEASE_SECONDS}),
  status = CASE status WHEN 'CREATED' THEN 'RUNNING' ELSE status END, waits_under_policy = NULL
WHERE id IN (SELECT id FROM due) RETURNING {COLUMNS}
"""
SEIZE = f"UPDATE workflows_task SET lease = lease + 1 WHERE id = :id RETURNING {COLUMNS}"
SAVE = """
UPDATE workflows_task SET lease = :next_lease, due_at = db_now(:delay), status = :status, waiting_for = :waiting_for,
  outcome_code = :outcome_code, outcome_message = :outcome_message, ended_at = :ended_at, deadline = :deadline,
  review_id = :review_id, waits_under_policy = :waits_under_policy, tries = :tries, subjects = :subjects,
  step_count = :step_count, tool_calls = :tool_calls, tokens = :tokens
WHERE id = :id AND lease = :lease RETURNING 1
"""
SET_PARAMS = "UPDATE workflows_task SET params = :params, identity = :identity WHERE id = :id"
RENEW = f"UPDATE workflows_task SET due_at = db_now({LEASE_SECONDS}) WHERE id = :id AND lease = :lease"
GIVE_BACK = """
UPDATE workflows_task SET lease = lease + 1, tries = tries - 1, due_at = db_now(0) WHERE id = :id AND lease = :lease
"""
UNDER_OTHER_POLICY = "waits_under_policy < :number OR waits_under_policy > :number"
RECONSIDER = f"""
WITH stale AS MATERIALIZED (SELECT id FROM workflows_task WHERE {UNDER_OTHER_POLICY} LIMIT 200 FOR UPDATE SKIP LOCKED)
UPDATE workflows_task SET due_at = db_now(0), waits_under_policy = NULL WHERE id IN (SELECT id FROM stale)
"""


def _values(run: Run, delay: float | None) -> dict[str, Any]:
    task = run.task
    return dict(task) | {
        "delay": None if delay is None else float(delay),
        "status": task.status.value,
        "waiting_for": task.waiting_for.value,
        "subjects": canonical(task.subjects),
        "step_count": task.step_count + len(run.steps),
        "ended_at": timezone.now() if task.status in ENDED else None,
    }


def _commit(run: Run, task_row: Statement) -> None:
    """The task's row is locked first, and the shop's total last."""
    task = run.task
    steps = [step | {"task_id": task.id, "number": n} for n, step in enumerate(run.steps, task.step_count + 1)]
    if steps:
        steps[-1]["task_status"] = task.status.value
    statements = [
        task_row,
        *([insert(Step, *steps)] if steps else []),
        *run.trail.flush(),
        *run.along,
        *run.last,
    ]
    run.steps, run.along, run.last = [], [], []
    commit(*statements)
    task.step_count += len(steps)


def submit(run: Run, *, delay: float, **request: str) -> None:
    """Raises Unmet(REPEAT) if a task has its request key."""
    _commit(run, Statement(SUBMIT, _values(run, delay) | {"workflow": run.workflow.name} | request, REPEAT))


def is_due() -> bool:
    return any(fetch(Statement(DUE, {"count": 1})))


def claim(count: int) -> list[Run]:
    return load(commit(Statement(CLAIM, {"count": count}))[0])


def keep(run: Run) -> None:
    """Commits what the run has gathered, and keeps the task."""
    _commit(run, Statement(SAVE, _values(run, LEASE_SECONDS) | {"next_lease": run.task.lease}, LOST))


def leave(run: Run, delay: float | None) -> None:
    """Commits what the run has gathered, and lets go of the task until `delay` seconds have passed, or for good."""
    _commit(run, Statement(SAVE, _values(run, delay) | {"next_lease": run.task.lease + 1}, LOST))


def give_back(run: Run) -> None:
    """Drops what the run has gathered: something changed under it, so it must look again."""
    commit(Statement(GIVE_BACK, {"id": run.task.id, "lease": run.task.lease}))


def renew(run: Run) -> None:
    commit(Statement(RENEW, {"id": run.task.id, "lease": run.task.lease}))


@contextmanager
def seized(task_id: UUID) -> Iterator[Run]:
    """Takes a task from whichever worker has it, for a person's change. The block ends with `leave`, or raises."""
    with transaction.atomic():
        runs = load(commit(Statement(SEIZE, {"id": task_id}))[0])
        if not runs:
            raise Missing(_("There is no such task."))
        yield runs[0]


def reconsider(policy_number: int) -> None:
    """Makes due some of the tasks whose review was opened under another policy."""
    values = {"number": policy_number}
    if any(fetch(Statement(f"SELECT 1 FROM workflows_task WHERE {UNDER_OTHER_POLICY} LIMIT 1", values))):
        commit(Statement(RECONSIDER, values))


def peek(task_id: UUID) -> Run:
    """A run to read from, that holds no lease and must not be committed."""
    return load(fetch(Statement(f"SELECT {COLUMNS} FROM workflows_task WHERE id = :id", {"id": task_id}))[0])[0]
