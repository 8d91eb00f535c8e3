from datetime import datetime
from typing import Any, Literal, cast
from uuid import UUID

from django.http import HttpResponse
from django.utils.translation import gettext as _
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework.request import Request

from approvals.critic.verdict import Verdict
from approvals.reviews import answering, explaining, origins
from approvals.reviews.models import Review, ReviewState
from approvals.rules.evaluation import Check, Limit
from core.audit.reads import log_read
from core.errors import Invalid, Problem
from core.formats.text import Prose
from core.identity.models import User
from tools.facts import Value
from workflows.api import bodies
from workflows.api.access import IsStaff
from workflows.api.base import ERRORS, View, reply


class CheckView(Check):
    tool: str
    actual: Value
    limit: Limit


class AnswerView(BaseModel):
    by: str
    decision: Literal["approve", "reject"]
    comment: str
    at: datetime
    void: bool


class ReviewView(BaseModel):
    id: UUID
    task_id: UUID
    status: ReviewState
    digest: str = Field(description="Give this back with a decision.")
    action: str
    customer_id: str
    params: dict[str, Any]
    reasons: list[str]
    checks: list[CheckView] = Field(description="Failures first.")
    critic: Verdict | None
    policy_version: int
    approvers_needed: int
    answers: list[AnswerView]
    expires_at: datetime | None


class ReviewDecision(bodies.Body):
    decision: Literal["approve", "reject"]
    digest: str
    comment: Prose | None = None
    params: dict[str, Any] | None = Field(None, description="Changes to approve in place of what was asked.")


def shown_to(request: Request, review: Review) -> ReviewView:
    what = f"review:{review.id}"
    log_read(by=cast(User, request.user), customer_id=review.case.customer_id, what=what, page=True)
    decision = review.decision
    checks = [
        CheckView(
            **dict(check),
            tool=write.tool,
            actual=check.comparisons[0].actual,
            limit=check.comparisons[0].limit,
        )
        for write, ruling in decision.each()
        for check in ruling.checks
    ]
    answers = [
        AnswerView(
            by=each.by.username,
            decision="approve" if each.approves else "reject",
            comment=each.comment,
            at=each.at,
            void=each.voided_at is not None,
        )
        for each in review.answers.all()
    ]
    return ReviewView(
        id=review.id,
        task_id=review.origin,
        status=review.status,
        digest=review.digest,
        action=str(review),
        customer_id=decision.proposal.customer_id,
        params=origins.provider.params(review.origin),
        reasons=explaining.reasons(decision),
        checks=sorted(checks, key=lambda check: check.outcome == "allow"),
        critic=decision.critic,
        policy_version=decision.policy_number,
        approvers_needed=decision.approvers,
        answers=answers,
        expires_at=review.case.deadline,
    )


class OneReview(View):
    permission_classes = [IsStaff]

    @extend_schema(operation_id="read_review", tags=["reviews"], responses={200: ReviewView, **ERRORS})
    def get(self, request: Request, id: UUID) -> HttpResponse:
        """What is asked, and what each rule and the critic made of it."""
        return reply(shown_to(request, answering.find(id)))


class Decide(View):
    permission_classes = [IsStaff]

    @extend_schema(
        operation_id="decide_review",
        tags=["reviews"],
        request=ReviewDecision,
        responses={200: ReviewView, **ERRORS},
    )
    def post(self, request: Request, id: UUID) -> HttpResponse:
        """For supervisors. 409 if it is decided, expired or stale; 422 if the rules deny the edit."""
        body = bodies.read(request, ReviewDecision)
        if body.params and body.decision == "reject":
            raise Invalid([Problem(("params",), _("Only an approval can change the parameters."))])
        review = answering.answer(
            id,
            approves=body.decision == "approve",
            digest=body.digest,
            comment=body.comment or "",
            changes=body.params,
            by=cast(User, request.user),
        )
        return reply(shown_to(request, review))
