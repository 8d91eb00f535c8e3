"""Rules that are code. They apply under every policy, and no signature or reviewer overrides a denial."""

from django.utils.translation import gettext_lazy as _

from approvals.rules.rows import Rule


def _must_be_true(flag: str, otherwise: str) -> Rule:
    return Rule.model_validate({"id": flag, "field": flag, "is": True, "otherwise": otherwise})


EVERY_WRITE = (_must_be_true("owned_by_customer", "deny"), _must_be_true("has_rules", "review"))
MONEY_WRITE = (
    _must_be_true("is_payable", "deny"),
    _must_be_true("in_signed_currency", "review"),
    Rule(id="within_what_is_left", field="amount", at_most="left_to_refund", otherwise="deny"),
)
IDS = {rule.id for rule in EVERY_WRITE + MONEY_WRITE}

WORDING = {
    "owned_by_customer": _("We could not find that order."),
    "is_payable": _("That amount cannot be paid in the order's currency."),
    "within_what_is_left": _("That is more than is left to refund on this order."),
}
