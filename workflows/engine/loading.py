"""Builds runs from task rows, with all that the engine will need of the database."""

from django.utils import timezone
from pydantic import TypeAdapter

from approvals.limits import standing
from approvals.limits.ledger import Reservation
from approvals.policy import current
from approvals.reviews import lifecycle
from core.audit.trail import Trail
from core.runtime.sql import Moment, Row, Statement, fetch, release
from workflows.definitions import catalog
from workflows.engine.models import Effect
from workflows.engine.run import Attempt, Run, TaskState, chain
from workflows.engine.states import EffectState

COLUMNS = f"{', '.join(name for name, each in TaskState.model_fields.items() if each.is_required())}, db_now(0) AS now"
HEADS = "SELECT name, length, head FROM core_chain WHERE name IN :names"

_moment = TypeAdapter(Moment).validate_python


def load(rows: list[Row]) -> list[Run]:
    if not rows:
        return []
    tasks = [TaskState(**row) for row in rows]
    heads, in_force = fetch(Statement(HEADS, {"names": [chain(task.id) for task in tasks]}), current.IN_FORCE)
    trails = {row["name"]: Trail(row["name"], row["length"], row["head"]) for row in heads}
    policy = current.from_rows(in_force)
    seen = (
        None
        if policy is None
        else standing.load(
            day=policy.day(timezone.now()),
            customer_ids=[task.customer_id for task in tasks],
            subjects=[subject for task in tasks for subject in task.subjects],
        )
    )
    now = _moment(rows[0]["now"])
    runs = [Run(task, catalog.version(task.version), trails[chain(task.id)], now, policy, seen) for task in tasks]
    _add_history([run for run in runs if run.task.lease > 1])
    release()
    return runs


def _add_history(runs: list[Run]) -> None:
    """A task on its first lease has no review and no effect, so the hot path skips this."""
    if not runs:
        return
    by_id = {run.task.id: run for run in runs}
    if reviewed := [run.task.review_id for run in runs if run.task.review_id]:
        for review in lifecycle.loaded().filter(pk__in=reviewed):
            by_id[review.origin].review, by_id[review.origin].approval = review, lifecycle.approval(review)
    for effect in Effect.objects.filter(task__in=by_id).select_related("record"):
        by_id[effect.task_id].effects[effect.tool] = Attempt(
            key=effect.key,
            decision=effect.record.decision,
            review_id=effect.review_id,
            reservation=effect.reservation and Reservation(**effect.reservation),
            first_sent_at=effect.first_sent_at,
            state=EffectState(effect.state),
            reference=effect.reference,
            sends=effect.sends,
            look_ups=effect.look_ups,
            call_ended_at=effect.call_ended_at,
            sender_lost=effect.sender_lost,
        )
