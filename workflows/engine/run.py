"""A task in a worker's hands: what was loaded with it, and what is to ride along with its next commit."""

import time
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID, uuid5

from django.utils import timezone
from pydantic import BaseModel, Json

from approvals.decisions.decision import Decision
from approvals.decisions.permits import Approval
from approvals.limits.ledger import Reservation
from approvals.limits.standing import Standing
from approvals.policy.current import SignedPolicy
from approvals.reviews.models import Review, ReviewState
from core.audit.trail import SYSTEM, Personal, Trail
from core.runtime.sql import Moment, Row, Statement
from tools import registry
from tools.contract import WriteTool
from tools.writes import Write
from workflows.definitions.schema import Workflow
from workflows.engine.states import OPEN, TASK_TRANSITIONS, EffectState, Status, StepStatus, Wait, moved


class TaskState(BaseModel):
    id: UUID
    version: str
    customer_id: str
    caller: str
    params: Json[dict[str, Any]]
    language: str
    created_at: Moment
    deadline: Moment
    status: Status
    waiting_for: Wait
    review_id: UUID | None
    lease: int
    tries: int
    subjects: Json[list[str]]
    step_count: int
    tool_calls: int
    tokens: int
    outcome_code: str = ""
    outcome_message: str = ""
    waits_under_policy: int | None = None


@dataclass
class Attempt:
    """An effect in memory."""

    key: UUID
    decision: Decision
    review_id: UUID | None
    reservation: Reservation | None
    first_sent_at: datetime
    state: EffectState = EffectState.INTENDED
    reference: str = ""
    sends: int = 1
    look_ups: int = 0
    call_ended_at: datetime | None = None
    sender_lost: bool = False

    @property
    def write(self) -> Write:
        return self.decision.proposal.writes[0]

    @property
    def tool(self) -> WriteTool[Any]:
        return registry.writes[self.write.tool]


def chain(task_id: UUID) -> str:
    return f"task:{task_id}"


@dataclass(eq=False)
class Run:
    task: TaskState
    workflow: Workflow
    trail: Trail
    now: datetime
    """The database's clock when the task was claimed."""
    policy: SignedPolicy | None = None
    standing: Standing | None = None
    review: Review | None = None
    approval: Approval | None = None
    effects: dict[str, Attempt] = field(default_factory=dict)
    claimed: float = field(default_factory=time.monotonic)
    steps: list[Row] = field(default_factory=list)
    along: list[Statement] = field(default_factory=list)
    last: list[Statement] = field(default_factory=list)
    """Statements that lock the shop's total, which every automatic write needs."""

    def key(self, tool: str) -> UUID:
        return uuid5(self.task.id, tool)

    @property
    def open_effect(self) -> Attempt | None:
        return next((effect for effect in self.effects.values() if effect.state in OPEN), None)

    @property
    def applied(self) -> list[Attempt]:
        return [effect for effect in self.effects.values() if effect.state == EffectState.APPLIED]

    @property
    def expires_at(self) -> datetime:
        review = self.review
        waits = review and review.state == ReviewState.OPEN and review.case.deadline
        return waits or self.task.deadline

    @property
    def seconds_left(self) -> float:
        """Until it has surely expired."""
        return max((self.expires_at - timezone.now()).total_seconds(), 0) + 0.5

    def become(self, status: Status) -> None:
        self.task.status = moved(TASK_TRANSITIONS, self.task.status, status)

    def step(
        self,
        name: str,
        status: StepStatus,
        detail: str = "",
        *,
        seconds: float = 0,
        decision: Decision | None = None,
    ) -> None:
        self.steps.append(
            {
                "name": name,
                "status": status.value,
                "task_status": self.task.status.value,
                "started_at": timezone.now() - timedelta(seconds=seconds),
                "milliseconds": seconds * 1000.0,
                "detail": detail,
                "decision_id": decision and decision.id,
            }
        )

    def audit(self, kind: str, data: dict[str, Any], *, by: str = SYSTEM, words: dict[str, Any] | None = None) -> None:
        self.trail.add(kind, by, data, None if words is None else Personal(self.task.customer_id, words))
