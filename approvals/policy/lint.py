"""Checks a draft against the tools' types and gives each threshold its one spelling. Needs no database."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any
from zoneinfo import available_timezones

from django.utils.translation import gettext as _
from pydantic import TypeAdapter, ValidationError

from approvals.policy.document import REVIEW_EXPIRY, PolicyDocument
from approvals.rules import invariants
from approvals.rules.fields import DAILY_TOTALS, fields_of
from approvals.rules.rows import Condition
from core.errors import Invalid, Path, Problem, with_hint
from core.formats.money import read_amount
from core.formats.text import Identifier, narrow
from tools import registry
from tools.facts import NUMERIC, Kind

OPERATORS = {"text": ("is", "in", "not_in"), "texts": ("all_in",), "flag": ("is",)}
OPERATORS |= dict.fromkeys(NUMERIC, ("at_most", "at_least", "is"))
MAX_WHOLE_NUMBER = 1_000_000
MAX_PROBLEMS = 50
# Each of these makes an entry that looks right and matches nothing, so that a block list would block nothing.
SEPARATORS = re.compile("[,，、;；“”‘’]")

_identifier = TypeAdapter(Identifier).validate_python


def _entry(given: Any) -> str:
    try:
        entry = unicodedata.normalize("NFC", _identifier(given))
    except ValidationError:
        raise ValueError(_("Each value is one line of 1 to 128 characters.")) from None
    if SEPARATORS.search(entry):
        message = _("%(entry)s holds a comma, semicolon or curly quote. Write a list as [a, b], with plain commas.")
        raise ValueError(message % {"entry": entry})
    if any(unicodedata.category(character) == "Cf" for character in entry):
        raise ValueError(_("%(entry)s holds an invisible character. Type it again.") % {"entry": ascii(entry)})
    return entry


def read_threshold(given: Any, kind: Kind) -> int | str | tuple[str, ...]:
    """Raises ValueError, in words for a signer."""
    if (kind == "texts") != isinstance(given, tuple | list):
        raise ValueError(_("Give a list, such as [a, b].") if kind == "texts" else _("Give one value, not a list."))
    if kind == "money":
        return str(read_amount(given))
    if kind in NUMERIC:
        digits = narrow(str(given))
        if not (digits.isdecimal() and len(digits) < 10 and int(digits) <= MAX_WHOLE_NUMBER):
            raise ValueError(_("Give a whole number from 0 to 1000000, without a unit."))
        return int(digits)
    return tuple(dict.fromkeys(map(_entry, given))) if kind == "texts" else _entry(given)


def _unknown(message: str, name: str, known: Iterable[str]) -> str:
    return with_hint(message % {"name": name}, name, known)


def _condition_problems(policy: PolicyDocument, place: Path, tool: str, condition: Condition) -> Iterator[Problem]:
    fields = fields_of(registry.writes[tool])
    field, operator, operand = condition.test
    if field not in fields:
        yield Problem((*place, "field"), _unknown(_("This tool has no field %(name)s."), field, fields))
        return
    kind, here = fields[field].kind, (*place, operator)
    wanted = "texts" if operator in ("in", "not_in") else kind
    if operator not in OPERATORS[kind]:
        yield Problem(here, _("This field takes only: %(names)s.") % {"names": ", ".join(OPERATORS[kind])})
    elif isinstance(operand, bool) or (kind == "flag" and operand not in fields):
        if kind != "flag" or not isinstance(operand, bool):
            yield Problem(here, _("A yes-or-no field, and no other, is compared with true or false."))
    elif operand not in fields and operand not in policy.thresholds:
        message = _("There is no threshold or field called %(name)s. A value is named under `thresholds` first.")
        yield Problem(here, _unknown(message, operand, [*policy.thresholds, *fields]))
    elif operand == field:
        yield Problem(here, _("A field compared with itself always passes."))
    elif wanted != (fields[operand].kind if operand in fields else policy.kinds[operand]):
        yield Problem(here, _("%(name)s is a different kind of value from this field.") % {"name": operand})
    # The gate holds a daily total under a fixed ceiling. It could not enforce any other use of one atomically.
    capped = operator == "at_most" and operand in policy.thresholds and "when" not in place[3:]
    if operand in DAILY_TOTALS or (field in DAILY_TOTALS and not capped):
        yield Problem(here, _("A daily total can only be held at_most a threshold, and not under `when`."))


def _rule_problems(policy: PolicyDocument) -> Iterator[Problem]:
    for tool, rules in policy.rules.items():
        if tool not in registry.writes:
            yield Problem(("rules", tool), _unknown(_("There is no write tool %(name)s."), tool, registry.writes))
            continue
        taken = set(invariants.IDS)
        for index, rule in enumerate(rules):
            if rule.id in taken:
                yield Problem(("rules", tool, index, "id"), _("Another rule has this id."))
            taken.add(rule.id)
        for name in policy.thresholds.keys() & fields_of(registry.writes[tool]).keys():
            yield Problem(("thresholds", name), _("A field has this name. Give the threshold another."))
    for place, tool, condition in policy.conditions():
        if tool in registry.writes:
            yield from _condition_problems(policy, place, tool, condition)


def _time_zone_problems(policy: PolicyDocument) -> Iterator[Problem]:
    # Some systems list `localtime`, which would begin the day at another hour on each host.
    if policy.time_zone not in (zones := available_timezones() - {"localtime"}):
        message = _("There is no time zone %(name)s. Give a name such as Asia/Shanghai.")
        yield Problem(("time_zone",), _unknown(message, policy.time_zone, zones))


def _threshold_problems(policy: PolicyDocument) -> Iterator[Problem]:
    used = {str(condition.test[2]) for _place, _tool, condition in policy.conditions()} | {REVIEW_EXPIRY}
    required = Problem(("thresholds", REVIEW_EXPIRY), _("This is required, and is at least 1."))
    if REVIEW_EXPIRY not in policy.thresholds:
        yield required
    for name, given in policy.thresholds.items():
        if name not in used:
            absent = used - policy.thresholds.keys()
            yield Problem(("thresholds", name), _unknown(_("No rule uses %(name)s."), name, absent))
        elif name in policy.kinds:
            try:
                if read_threshold(given, policy.kinds[name]) == 0 and name == REVIEW_EXPIRY:
                    yield required
            except ValueError as error:
                yield Problem(("thresholds", name), str(error))


def lint(data: Any) -> PolicyDocument:
    """Raises Invalid, with the first 50 problems."""
    try:
        policy = PolicyDocument.model_validate(data)
    except ValidationError as error:
        raise Invalid(Invalid.of(error).problems[:MAX_PROBLEMS]) from None
    found = chain(_time_zone_problems(policy), _threshold_problems(policy), _rule_problems(policy))
    if problems := list(islice(found, MAX_PROBLEMS)):
        raise Invalid(problems)
    thresholds = {name: read_threshold(given, policy.kinds[name]) for name, given in policy.thresholds.items()}
    return PolicyDocument.model_validate(policy.as_data() | {"thresholds": thresholds})
