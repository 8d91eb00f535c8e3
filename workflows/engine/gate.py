"""The one transaction before every send. If anything that the decision rests on has moved, it does not commit."""

from django.utils import timezone

from approvals.decisions import deciding, permits
from approvals.decisions.decision import Decision
from approvals.decisions.permits import Approval
from approvals.limits import ledger
from approvals.reviews import lifecycle
from approvals.reviews.models import ReviewState
from core.runtime.sql import Statement
from tools.permits import Permit
from workflows.engine import store, waiting
from workflows.engine.run import Attempt, Run

INTEND = """
INSERT INTO workflows_effect (key, task_id, tool, record_id, review_id, reservation, state, sends, first_sent_at)
VALUES (:key, :task_id, :tool, :record_id, :review_id, :reservation, 'intended', 1, :now)
ON CONFLICT (key) DO UPDATE SET state = 'intended', sends = workflows_effect.sends + 1, look_ups = 0,
  call_ended_at = NULL, record_id = excluded.record_id, review_id = excluded.review_id,
  reservation = excluded.reservation
WHERE workflows_effect.state = 'not_applied' RETURNING 1
"""
INTEND_AGAIN = """
UPDATE workflows_effect SET sends = sends + 1, call_ended_at = NULL WHERE key = :key AND state = 'unknown' RETURNING 1
"""


def pass_first(run: Run, decision: Decision, approval: Approval | None) -> tuple[Attempt, Permit]:
    """Checks the lease, the policy, the approval and the subject, reserves the limits and records the intent."""
    assert run.standing
    write = decision.proposal.writes[0]
    earlier = run.effects.get(write.tool)
    effect = Attempt(
        key=run.key(write.tool),
        decision=decision,
        review_id=approval and approval.review_id,
        reservation=None if approval else deciding.reservation(decision),
        first_sent_at=earlier.first_sent_at if earlier else timezone.now(),
        sends=earlier.sends + 1 if earlier else 1,
    )
    if run.review and not approval and (run.review.state == ReviewState.OPEN or not run.applied):
        run.along += lifecycle.close(run.review, ReviewState.WITHDRAWN)
    values = {
        "key": effect.key,
        "task_id": run.task.id,
        "tool": write.tool,
        "record_id": decision.id,
        "review_id": effect.review_id,
        "reservation": effect.reservation and effect.reservation.model_dump(mode="json"),
        "now": effect.first_sent_at,
    }
    customer, run.last = effect.reservation.take() if effect.reservation else ([], [])
    sending = ledger.sending(write, origin=run.task.id, standing=run.standing)
    run.along += [Statement(INTEND, values, "effect"), *customer, *sending]
    run.effects[write.tool] = effect
    waiting.stop_waiting(run)
    return effect, _pass(run, effect, approval)


def pass_again(run: Run, effect: Attempt) -> Permit:
    """For a vendor that drops duplicates. The first send's reservation and hold on the subject still stand."""
    effect.sends, effect.call_ended_at = effect.sends + 1, None
    run.along.append(Statement(INTEND_AGAIN, {"key": effect.key}, "effect"))
    return _pass(run, effect, run.approval if effect.review_id else None)


def _pass(run: Run, effect: Attempt, approval: Approval | None) -> Permit:
    assert run.policy
    permit = permits.permit(effect.decision, approval, key=str(effect.key))
    if approval:
        run.along.append(lifecycle.still_approved(approval))
    run.last.append(run.policy.still_in_force())
    run.task.tool_calls += 1
    intent = {
        "key": effect.key,
        "tool": effect.write.tool,
        "send": effect.sends,
        "decision_id": effect.decision.id,
        "review_id": effect.review_id,
        "approvers": approval.approvers if approval else [],
    }
    run.audit("effect.intended", intent)
    store.keep(run)
    return permit
