"""Currencies, labels, wording and examples in the file."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from approvals.policy import files, starter
from approvals.policy.lint import lint
from core.errors import Invalid
from tests.approvals.content.policies import PLANS, data_of

PLAIN = """currency: CNY
time_zone: UTC
thresholds: {most: 100.00, window: 7, review_expiry_hours: 1}
rules:
  create_refund:
    - {id: small, field: amount, at_most: most, otherwise: deny}
    - {id: recent, field: days_since_order, at_most: window, otherwise: review}
"""
EXAMPLE = "examples:\n  - {name: One, tool: create_refund, facts: {amount: 5, days_since_order: 1}, outcome: allow}\n"
TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=30)
TEXTS = st.dictionaries(st.sampled_from(["en", "zh-hans"]), TEXT)
TRAPS = st.sampled_from(["010", "NO", "true", "18:00", "~", "1e3", "2026-01-02", "a: b", "# c", "自营", "[", "'"])
FACTS = st.fixed_dictionaries(
    {"amount": st.decimals(0, 9999, places=2).map(str)},
    optional={
        "days_since_order": st.decimals(0, 99, places=2).map(str),
        "biz_type_code": TRAPS,
        "product_tags": st.lists(TRAPS),
        "has_earlier_request": st.booleans(),
    },
)
EXAMPLES = st.fixed_dictionaries(
    {"name": TRAPS, "tool": st.just("create_refund"), "facts": FACTS, "outcome": st.just("review")},
    optional={"currency": st.just("usd"), "approvers": st.integers(1, 2)},
)


@settings(max_examples=100)
@given(PLANS, TEXTS, TEXTS, st.lists(EXAMPLES, max_size=3, unique_by=lambda each: each["name"]))
def test_an_export_reads_back_exactly(plan, label, words, some):
    parts = {"labels": {"review_expiry_hours": label}, "wording": {"general": words}, "examples": some}
    policy = lint(data_of(plan) | parts)
    again = files.read(files.write(policy))
    assert (again.as_data(), again.digest, files.write(again)) == (policy.as_data(), policy.digest, files.write(policy))


def test_empty_parts_leave_the_digest_alone():
    empty = "labels: {most: {en: ''}}\nwording: {}\nexamples: []\nother_currencies: {}\n"
    assert files.read(PLAIN + empty).digest == files.read(PLAIN).digest
    assert set(files.read(PLAIN).as_data()) == {"currency", "time_zone", "thresholds", "rules"}


def test_each_currency_has_its_own_amounts_and_the_schema_the_highest():
    policy = files.read(PLAIN + "other_currencies: {usd: {most: 15}, JPY: {most: 2000}}")
    assert policy.thresholds_in("USD") == {"most": "15.00", "window": 7, "review_expiry_hours": 1}
    assert "most" not in policy.thresholds_in("EUR") and not policy.has_currency("EUR")
    assert policy.hard_maximum("create_refund", "amount") == Decimal(2000)


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        ("other_currencies: {USD: {most: 1}, usd: {most: 2}}", "given twice"),
        ("other_currencies: {CNY: {most: 1}}", "main currency"),
        ("other_currencies: {USD: {window: 1}}", "no money threshold window"),
        ("other_currencies: {USD: {most: $5}}", "in digits"),
        ("other_currencies: {USD: {}}", "at least one amount"),
        ("labels: {mots: {en: Most}}", "Did you mean most?"),
        ("wording: {small: {en: Sorry.}}", "only for: general"),
        (EXAMPLE.replace("days_since_order", "days_since_ordre"), "Did you mean days_since_order?"),
        (EXAMPLE.replace("order: 1", "order: a week"), "without a unit"),
        (EXAMPLE.replace("amount: 5, ", ""), "required"),
        (EXAMPLE.replace("allow", "allow, approvers: 2"), "Only a review"),
        (EXAMPLE + EXAMPLE.removeprefix("examples:\n"), "Another example"),
    ],
)
def test_a_mistake_is_refused_on_its_line(part, cause):
    with pytest.raises(Invalid) as refusal:
        files.read(PLAIN + part)
    [problem] = refusal.value.problems
    assert cause in problem.message and problem.line == len((PLAIN + part).splitlines())


def test_a_failing_example_can_be_read_but_does_not_pass_the_check():
    source = PLAIN + EXAMPLE.replace("order: 1", "order: 8")
    assert files.read(source).examples
    with pytest.raises(Invalid, match=r"line 9: .*“One” expects that the rules allow it, but a supervisor.*8 d"):
        files.check(source)


def test_the_starter_passes_its_own_examples():
    assert len(files.check(files.write(starter.document())).examples) == 3
