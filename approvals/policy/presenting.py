"""A policy in words for its signers: labelled thresholds, rules as sentences, and what differs between two."""

from typing import Any, NamedTuple

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from approvals.policy.document import PolicyDocument
from approvals.rules import wording
from approvals.rules.fields import fields_of
from approvals.rules.rows import Rule
from core.console.wording import humanised
from tools import registry

LABELS = {
    "refund_auto_max": gettext_lazy("Largest automatic refund"),
    "refund_one_approver_max": gettext_lazy("Largest refund that one supervisor may approve"),
    "refund_hard_max": gettext_lazy("Largest refund of any kind"),
    "refund_window_days": gettext_lazy("Refund window after the order"),
    "duplicate_window_hours": gettext_lazy("Time in which another request on an order is a duplicate"),
    "customer_daily_refund_max": gettext_lazy("Automatic refunds per customer per day"),
    "shop_daily_refund_max": gettext_lazy("Automatic refunds for the whole shop per day"),
    "blocked_biz_types": gettext_lazy("Business types that are never automatic"),
    "allowed_product_tags": gettext_lazy("Product tags that may be automatic"),
    "review_expiry_hours": gettext_lazy("Time until a review expires"),
}


class Value(NamedTuple):
    label: str
    text: str
    exact: Any


class RuleText(NamedTuple):
    tool: str
    sentence: str
    notes: list[str]
    exact: Rule


class Difference(NamedTuple):
    """`old` is None for what was added, and `new` for what was removed."""

    old: Any
    new: Any

    @property
    def either(self) -> Any:
        return self.new or self.old


def label(name: str) -> str:
    return str(LABELS.get(name) or humanised(name))


def threshold_names(policy: PolicyDocument) -> list[str]:
    return [name for name in dict.fromkeys([*LABELS, *policy.thresholds]) if name in policy.thresholds]


def values(policy: PolicyDocument) -> dict[str, Value]:
    found = {}
    for name in threshold_names(policy):
        given = policy.thresholds[name]
        shown = str(given) if isinstance(given, int) else given
        text = wording.value(shown, policy.kinds.get(name, "text"), policy.currency)
        found[f"thresholds.{name}"] = Value(label(name), text, given)
    return found | {
        "currency": Value(_("Currency"), policy.currency, policy.currency),
        "time_zone": Value(_("Time zone"), policy.time_zone, policy.time_zone),
    }


def _rule(policy: PolicyDocument, tool_name: str, rule: Rule) -> RuleText:
    tool = registry.writes.get(tool_name)
    sentence = wording.sentence(rule, fields_of(tool) if tool else {}, policy.thresholds, policy.currency)
    operands = dict.fromkeys(str(each.test[2]) for each in (*rule.when, *rule.alternatives))
    notes = [_("Threshold: %(label)s") % {"label": label(name)} for name in operands if name in policy.thresholds]
    for code, text in rule.say.items():
        words = {"language": dict(settings.LANGUAGES)[code], "text": text}
        notes.append(_("The customer is told (%(language)s): “%(text)s”") % words)
    return RuleText(str(tool.label) if tool else humanised(tool_name), sentence, notes, rule)


def rules(policy: PolicyDocument) -> dict[str, RuleText]:
    return {f"{tool}.{rule.id}": _rule(policy, tool, rule) for tool, some in policy.rules.items() for rule in some}


def differences(old: dict[str, Any], new: dict[str, Any]) -> list[Difference]:
    """Between two results of `values`, or of `rules`. A rule has not changed just because its threshold has."""
    pairs = (Difference(old.get(name), new.get(name)) for name in new | old)
    return [pair for pair in pairs if not (pair.old and pair.new and pair.old.exact == pair.new.exact)]
