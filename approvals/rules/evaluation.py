"""Pure evaluation of rules. What is not known never passes."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from approvals.rules.rows import STRICTNESS, Condition, Operator, Outcome, Rule
from tools.facts import NUMERIC, Fact, Value

Limit = Value | int


class Comparison(BaseModel):
    model_config = ConfigDict(frozen=True)

    field: str
    operator: Operator
    operand: str | bool
    actual: Value
    limit: Limit
    holds: bool | None


class Check(BaseModel):
    """What one rule made of one write."""

    model_config = ConfigDict(frozen=True)

    rule: str
    result: Literal["passed", "not_applicable", "failed", "unknown"]
    outcome: Outcome
    approvers: int
    when: tuple[Comparison, ...]
    comparisons: tuple[Comparison, ...]


def _holds(operator: Operator, numeric: bool, actual: Any, limit: Any) -> bool:
    if numeric:
        difference = Decimal(actual) - Decimal(limit)
        return {"at_most": difference <= 0, "at_least": difference >= 0, "is": difference == 0}[operator]
    if operator == "is":
        return str(actual).casefold() == str(limit).casefold()
    listed = {entry.casefold() for entry in limit}
    if operator == "all_in":
        return all(entry.casefold() in listed for entry in actual)
    return (actual.casefold() in listed) == (operator == "in")


def _compare(condition: Condition, fields: Mapping[str, Fact], values: Mapping[str, Limit]) -> Comparison:
    field, operator, operand = condition.test
    actual: Any = values.get(field) if field in fields else None
    limit = operand if isinstance(operand, bool) else values.get(operand)
    known = actual is not None and limit is not None
    holds = _holds(operator, fields[field].kind in NUMERIC, actual, limit) if known else None
    return Comparison(field=field, operator=operator, operand=operand, actual=actual, limit=limit, holds=holds)


def evaluate(rule: Rule, fields: Mapping[str, Fact], values: Mapping[str, Limit]) -> Check:
    """`values` holds the facts and the thresholds, by name."""
    when = tuple(_compare(condition, fields, values) for condition in rule.when)
    comparisons = tuple(_compare(condition, fields, values) for condition in rule.alternatives)
    applies, met = {each.holds for each in when}, {each.holds for each in comparisons}
    result: Any
    outcome: Outcome
    if False in applies:
        result, outcome = "not_applicable", "allow"
    elif True in met and None not in applies:
        result, outcome = "passed", "allow"
    elif None in applies | met:
        result, outcome = "unknown", "review"
    else:
        result, outcome = "failed", rule.otherwise
    approvers = 0 if outcome == "allow" else rule.approvers
    return Check(rule=rule.id, result=result, outcome=outcome, approvers=approvers, when=when, comparisons=comparisons)


def strictest(outcomes: Iterable[Outcome]) -> Outcome:
    return max(outcomes, key=STRICTNESS.index)
