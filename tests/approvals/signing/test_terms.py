import pytest
from django.contrib.auth.models import Group

from approvals.policy import signing
from approvals.policy.current import in_force
from approvals.policy.lint import lint
from approvals.policy.models import Policy
from core.errors import Conflict
from core.formats.jsontext import digest
from tests.approvals.signing.steps import carry, draft, hours, limit, person, sign
from tests.console.pages import newcomer, text, url
from workflows.engine.models import Effect
from workflows.proof import dossier


def test_the_digest_covers_every_term(shop):
    number = shop.submit(refund_auto_max="400.00").number
    digests = {Policy.objects.get(pk=number).signing_digest}
    terms = {"version_id": "0", "base_id": 0, "starts_at": hours(1), "ends_at": hours(1), "replaces": [1]}
    terms |= {"amends_id": 1, "takes_back": [1]}
    for name, value in (terms | {"backtest_summary": {"other": 1}, "without_backtest": True}).items():
        policy = Policy.objects.get(pk=number)
        setattr(policy, name, value)
        digests.add(policy.signing_digest)
    assert len(digests) == 10


def test_the_digest_of_the_document_alone_signs_nothing(shop):
    policy = shop.submit(refund_auto_max="400.00")
    with pytest.raises(Conflict, match="not the digest"):
        signing.sign(policy, capacity="legal", digest=policy.digest, by=person("legal"))


def test_a_signature_does_not_outlast_its_role_and_the_dossier_leaves_it_out(shop):
    policy = shop.submit(refund_auto_max="400.00")
    sign(policy, "business")
    person("business").groups.remove(Group.objects.get(name="business"))
    assert "That signature does not count." in text(shop.staff("legal").get(url("policy", policy.number)))
    sign(policy, "legal")
    assert limit() == "200.00"
    successor = newcomer(shop, "successor", "business").user
    signing.sign(policy, capacity="business", digest=policy.signing_digest, by=successor)
    assert [each["signer"] for each in in_force().signatures] == ["successor", "legal"]
    shop.ann.refund(shop.order("900.00"), "350.00")
    signed = dossier.make(Effect.objects.get().key).answers["policy"]
    assert [each["by"] for each in signed["signatures"]] == [person("legal").actor, successor.actor]
    assert {each["digest"] for each in signed["signatures"]} == {digest(signed["terms"])}
    assert signed["terms"]["document"] == signed["digest"] == policy.digest


def test_a_failing_example_stops_the_submission(shop):
    example = {"name": "Small", "tool": "create_refund", "facts": {"amount": "10.00"}, "outcome": "deny"}
    policy = signing.draft(lint(shop.changed() | {"examples": [example]}), by=person("business"))
    with pytest.raises(Conflict, match="The example “Small”"):
        carry(policy)


def test_a_revert_is_a_new_version_that_both_sign(shop):
    first = carry(draft(shop, "400.00")).base
    again = signing.revert(first, by=person("legal"))
    assert (again.digest, limit()) == (first.digest, "400.00")
    carry(again)
    assert (in_force().number, limit()) == (again.number, "200.00")
