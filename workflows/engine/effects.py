"""Sends a write that has passed the gate, and takes the task on from what became of it."""

import logging
import time
from typing import NamedTuple

from django.utils import timezone

from approvals.limits import ledger
from approvals.limits.models import RequestState
from core.audit.trail import SYSTEM, record
from core.runtime.sql import Statement, Unmet
from integrations.services.failures import NotNow, Refused, VendorFailure
from integrations.services.writes import Receipt
from tools.permits import Permit
from workflows.engine import endings, store, waiting
from workflows.engine.run import Attempt, Run
from workflows.engine.states import EFFECT_TRANSITIONS, OPEN, EffectState, StepStatus, moved

log = logging.getLogger(__name__)

FIRST_LOOK_SECONDS = 5

RECORD = """
UPDATE workflows_effect SET state = :state, reference = :reference, look_ups = :look_ups, sender_lost = :sender_lost,
  call_ended_at = coalesce(call_ended_at, db_now(0)), settled_at = :settled_at
WHERE key = :key AND state = :was RETURNING 1
"""
STEP_STATUS = {
    EffectState.APPLIED: StepStatus.SUCCEEDED,
    EffectState.REFUSED: StepStatus.FAILED,
    EffectState.NOT_APPLIED: StepStatus.FAILED,
}
REQUEST_STATE = {
    EffectState.APPLIED: RequestState.MADE,
    EffectState.REFUSED: RequestState.DROPPED,
    EffectState.NOT_APPLIED: RequestState.OPEN,
}


class Finding(NamedTuple):
    """What a send or a look-up showed."""

    state: EffectState
    reference: str = ""
    detail: str = ""
    seconds: float = 0

    @classmethod
    def of(cls, receipt: Receipt) -> "Finding":
        return cls(EffectState(receipt.state), receipt.reference)


def _call(effect: Attempt, permit: Permit) -> Finding:
    try:
        return Finding.of(effect.tool.run(effect.write, permit))
    except VendorFailure as failure:
        # A failure to send again says nothing about the first send.
        if effect.state == EffectState.INTENDED and isinstance(failure, Refused | NotNow):
            state = EffectState.REFUSED if isinstance(failure, Refused) else EffectState.NOT_APPLIED
            return Finding(state, detail=failure.detail)
        return Finding(EffectState.UNKNOWN, detail=failure.detail)
    except Exception as error:
        log.exception("Sending effect %s failed in our own code.", effect.key)
        return Finding(EffectState.UNKNOWN, detail=type(error).__name__)


def send(run: Run, effect: Attempt, permit: Permit) -> None:
    began = time.perf_counter()
    finding = _call(effect, permit)._replace(seconds=time.perf_counter() - began)
    try:
        note(run, effect, finding, "send")
        if effect.state in OPEN:
            run.task.tries = 0
            store.leave(run, FIRST_LOOK_SECONDS)
        else:
            carry_on(run, effect, finding.detail)
    except Unmet:
        late = {"task": run.task.id, "send": effect.sends, **finding._asdict()}
        record(f"effect:{effect.key}", "effect.late_result", SYSTEM, late)
        raise


def note(run: Run, effect: Attempt, finding: Finding, source: str) -> None:
    """Adds a finding to the run's next commit. Limits are given back only for what surely did not happen."""
    was, effect.state = effect.state, moved(EFFECT_TRANSITIONS, effect.state, finding.state)
    effect.reference = finding.reference or effect.reference
    values = {
        "key": effect.key,
        "was": was.value,
        "state": effect.state.value,
        "reference": effect.reference,
        "look_ups": effect.look_ups,
        "sender_lost": effect.sender_lost,
        "settled_at": timezone.now() if effect.state in (EffectState.APPLIED, EffectState.REFUSED) else None,
    }
    run.along.append(Statement(RECORD, values, "effect"))
    if effect.reservation and effect.state in (EffectState.REFUSED, EffectState.NOT_APPLIED):
        customer, run.last = effect.reservation.give_back()
        run.along += customer
    if effect.state in REQUEST_STATE:
        run.along.append(ledger.settle(run.task.id, effect.write.tool, REQUEST_STATE[effect.state]))
    status = STEP_STATUS.get(effect.state, StepStatus.WAITING)
    run.step(effect.write.tool, status, finding.detail, seconds=finding.seconds, decision=effect.decision)
    found = {"key": effect.key, "source": source, "reference": finding.reference, "detail": finding.detail}
    run.audit(f"effect.{effect.state}", found)


def carry_on(run: Run, effect: Attempt, detail: str) -> None:
    """From an effect that is no longer open."""
    if effect.state == EffectState.REFUSED:
        endings.fail(run, "refused")
    elif effect.state == EffectState.NOT_APPLIED:
        waiting.stop_waiting(run)
        run.task.tries = 0
        waiting.retry(run, tries=effect.sends, allowed=effect.tool.retries, cause="not_applied", detail=detail)
    elif len(run.applied) == len(run.workflow.writes):
        endings.succeed(run)
    else:
        waiting.go_on(run)
