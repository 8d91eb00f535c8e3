import pytest
from django.contrib.auth.models import Group
from django.db import IntegrityError, transaction

from approvals.policy import signing
from approvals.policy.current import in_force
from approvals.policy.lint import lint
from approvals.policy.models import Policy, Signature
from core.errors import Conflict, Forbidden
from core.identity.models import User
from core.versions.models import Version
from tests.support.shop import together


def person(name):
    return User.objects.get(username=name)


def sign(policy, capacity, by=None, digest=None):
    signing.sign(policy, capacity=capacity, digest=digest or policy.signing_digest, by=person(by or capacity))


def limit():
    return in_force().document.thresholds["refund_auto_max"]


@pytest.fixture
def policy(shop):
    return shop.submit(refund_auto_max="400.00")


def test_nothing_changes_until_both_have_signed(policy):
    sign(policy, "legal")
    assert limit() == "200.00"
    sign(policy, "business")
    assert limit() == "400.00"
    assert [each["signer"] for each in in_force().signatures] == ["business", "legal"]
    assert list(Policy.objects.order_by("pk").values_list("state", flat=True)) == ["superseded", "in_force"]


def test_one_person_with_both_roles_signs_once(policy):
    person("business").groups.add(Group.objects.get(name="legal"))
    sign(policy, "business")
    with pytest.raises(Conflict, match="another person"):
        sign(policy, "legal", by="business")
    assert limit() == "200.00"


@pytest.mark.parametrize("name", ["business", "supervisor", "operator", "auditor"])
def test_only_legal_signs_for_legal(policy, name):
    with pytest.raises(Forbidden):
        sign(policy, "legal", by=name)


def test_a_signature_is_for_the_digest_that_was_shown(policy):
    with pytest.raises(Conflict):
        sign(policy, "legal", digest=in_force().digest)
    assert not policy.signatures.exists()


def test_an_edit_leaves_the_signatures_behind(shop, policy):
    sign(policy, "business")
    edited = signing.draft(lint(shop.changed(refund_auto_max="4000.00")), edits=policy, by=person("legal"))
    for version in (policy, edited):
        with pytest.raises(Conflict):
            sign(version, "legal")
    signing.submit(edited, by=person("legal"))
    sign(edited, "legal")
    assert limit() == "200.00"


def test_two_drafts_from_one_base_cannot_undo_each_other(shop):
    drafts = [shop.submit(refund_auto_max="400.00"), shop.submit(refund_window_days=3)]
    for draft in drafts:
        sign(draft, "business")

    def last_signature(draft):
        try:
            return sign(draft, "legal") or "signed"
        except Conflict as refusal:
            return refusal.code

    assert sorted(together(*(lambda draft=draft: last_signature(draft) for draft in drafts))) == ["signed", "stale"]


def test_the_database_refuses_to_change_what_was_signed(policy):
    for change in (
        lambda: Version.objects.update(text="{}"),
        lambda: Policy.objects.filter(state="in_force").update(version=policy.version),
        lambda: Signature.objects.update(policy=policy),
        lambda: Signature.objects.all().delete(),
    ):
        with pytest.raises(IntegrityError), transaction.atomic():
            change()


def test_history_says_who_did_what(policy):
    sign(policy, "business")
    sign(policy, "legal")
    history = [(row.state, row.history_user.username) for row in policy.history.order_by("history_id")]
    assert history == [("draft", "business"), ("submitted", "business"), ("in_force", "legal")]
