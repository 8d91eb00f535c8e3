"""The one place where a permit is issued."""

from typing import NamedTuple
from uuid import UUID

from approvals.decisions.decision import Decision
from tools.issuing import issue
from tools.permits import NotPermitted, Permit
from tools.writes import Write


class Approval(NamedTuple):
    """People's consent to a decision."""

    review_id: UUID
    decision: Decision
    approvers: tuple[str, ...]

    def covers(self, decision: Decision) -> bool:
        """Whether, with the facts read again, each remaining write is still what they approved."""
        unchanged = decision.is_within(self.decision)
        return unchanged and decision.by_rules != "deny" and len(set(self.approvers)) >= decision.approvers


def permit(decision: Decision, approval: Approval | None, *, key: str) -> Permit:
    """For the decision's first write."""
    if not (approval.covers(decision) if approval else decision.outcome == "allow"):
        raise NotPermitted(f"Decision {decision.id} does not allow a write.")
    return issue(decision.proposal.writes[0], key=key, decision_id=str(decision.id))


def undoing(decision: Decision, reference: str) -> Write:
    return decision.proposal.writes[0].model_copy(update={"undoes": reference})


def permit_to_undo(decision: Decision, reference: str, *, key: str) -> Permit:
    """A decision that let a write happen lets exactly that write be taken back, under any later policy."""
    if not reference:
        raise NotPermitted(f"Decision {decision.id} has no applied write to undo.")
    return issue(undoing(decision, reference), key=key, decision_id=str(decision.id))
