"""A policy's content: thresholds, and the rules that use them."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Any

from django.utils.translation import gettext as _
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, StrictInt

from approvals.rules.fields import fields_of
from approvals.rules.rows import Condition, Name, Rule
from core.errors import Path
from core.formats import jsontext
from core.formats.text import narrow
from tools import registry
from tools.facts import Kind

REVIEW_EXPIRY = "review_expiry_hours"


def _value_or_list(given: Any) -> Any:
    """Says once what the union would say for each of its members."""
    is_list = isinstance(given, tuple | list) and all(isinstance(entry, str) for entry in given)
    if not is_list and type(given) not in (int, str):
        raise ValueError(_("Give one value, or a list of values such as [a, b]."))
    return given


def _currency(given: str) -> str:
    code = narrow(given).upper()
    # No vendor calls the yuan RMB, so such a policy would have limits for no order.
    if code == "RMB" or not re.fullmatch("[A-Z]{3}", code):
        raise ValueError(_("Give the currency's three-letter ISO code, such as CNY or USD."))
    return code


Threshold = Annotated[StrictInt | str | tuple[str, ...], BeforeValidator(_value_or_list)]


class PolicyDocument(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    currency: Annotated[str, AfterValidator(_currency)]
    time_zone: Annotated[str, AfterValidator(str.strip)]
    thresholds: dict[Name, Threshold]
    rules: dict[Name, tuple[Rule, ...]]

    def as_data(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)

    @cached_property
    def digest(self) -> str:
        return jsontext.digest(self.as_data())

    def conditions(self) -> Iterator[tuple[Path, str, Condition]]:
        """Every condition, with its place in the document and its tool."""
        for tool, rules in self.rules.items():
            for index, rule in enumerate(rules):
                place = ("rules", tool, index)
                yield from (((*place, "when", n), tool, each) for n, each in enumerate(rule.when))
                yield from (((*place, "any", n), tool, each) for n, each in enumerate(rule.any))
                if not rule.any:
                    yield place, tool, rule

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        """Each threshold's kind, which is that of the first field compared with it."""
        kinds: dict[str, Kind] = {REVIEW_EXPIRY: "hours"}
        for _place, tool, condition in self.conditions():
            field, operator, operand = condition.test
            fact = fields_of(registry.writes[tool]).get(field) if tool in registry.writes else None
            if fact and isinstance(operand, str) and operand in self.thresholds:
                kinds.setdefault(operand, "texts" if operator in ("in", "not_in") else fact.kind)
        return kinds

    @property
    def review_expiry_hours(self) -> int:
        return int(str(self.thresholds[REVIEW_EXPIRY]))

    def hard_maximum(self, tool: str, field: str) -> Decimal | None:
        """The value above which a request is always denied, if there is one."""
        denying = (rule for rule in self.rules.get(tool, ()) if rule.otherwise == "deny" and not rule.when)
        names = (rule.at_most for rule in denying if rule.field == field and rule.at_most in self.thresholds)
        return min((Decimal(str(self.thresholds[str(name)])) for name in names), default=None)
