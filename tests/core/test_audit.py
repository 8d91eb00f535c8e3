import json

import pytest
from django.contrib.auth.models import Group
from django.core.management import CommandError, call_command
from django.db import IntegrityError, connection, transaction

from core.audit.models import AuditEvent, PersonalData
from core.audit.trail import record
from core.audit.verify import verify
from core.identity.models import User
from tests.support.database import drop_triggers
from tests.support.shop import together


def kinds(chain):
    return list(AuditEvent.objects.filter(chain=chain).order_by("number").values_list("kind", flat=True))


def test_a_reviewed_refund_leaves_its_whole_story(shop):
    task = shop.ann.refund(shop.order("400.00"), "350.00")
    shop.staff().decide(task)
    shop.settle()
    assert kinds(f"task:{task['id']}") == [
        "task.requested",
        "decision.made",
        "review.asked",
        "decision.made",
        "effect.intended",
        "effect.applied",
        "task.ended",
    ]
    assert kinds(f"review:{task['review_id']}") == ["review.approved"]
    intent = json.loads(AuditEvent.objects.get(kind="effect.intended").data)
    assert intent["approvers"] == [shop.staff().user.actor]
    assert intent["key"] == shop.sandbox.effects(operation="refund")[0]["key"]
    assert verify().events == AuditEvent.objects.count()


def test_events_hold_neither_the_customer_nor_their_words(shop):
    agent = shop.agent("mei@example.com")
    task = agent.refund(shop.order("400.00", agent.customer), "350.00", reason="Call me on 13812345678")
    shop.staff().decide(task, params={"amount": "340.00"}, comment="Spoke to Mei")
    shop.settle()
    events, apart = (str(list(model.objects.values())) for model in (AuditEvent, PersonalData))
    for private in ("mei@example.com", "13812345678", "Spoke to Mei"):
        assert (private in events, private in apart) == (False, True)


def test_an_event_goes_with_its_change_or_not_at_all(database):
    with pytest.raises(ZeroDivisionError), transaction.atomic():
        record("thing:1", "thing.changed", "system", {})
        raise ZeroDivisionError
    assert verify() == (0, 0)


def test_granting_a_role_is_in_the_history_and_the_log_and_signing_in_is_not(shop):
    auditor = User.objects.get(username="auditor")
    before = auditor.history.count()
    shop.staff("auditor")
    auditor.groups.add(Group.objects.get(name="legal"))
    assert auditor.history.count() == before + 1
    latest = AuditEvent.objects.filter(chain=f"user:{auditor.pk}").latest("number")
    assert json.loads(latest.data)["groups"] == ["auditor", "legal"]
    assert "password" not in latest.data


def test_writers_of_one_chain_take_turns(database):
    together(*[lambda: [record("thing:1", "thing.changed", "system", {"n": n}) for n in range(10)]] * 6)
    assert verify() == (1, 60)


@pytest.mark.parametrize(
    ("sql", "named"),
    [
        ("UPDATE core_auditevent SET data = '{}' WHERE kind = 'decision.made'", "event 2 of {}: it does not match"),
        ("UPDATE core_auditevent SET actor = 'x' WHERE kind = 'task.requested'", "event 1 of {}: it does not match"),
        ("DELETE FROM core_auditevent WHERE kind = 'effect.intended'", "event 3 of {}: it is missing"),
        ("DELETE FROM core_auditevent WHERE kind = 'task.ended'", "event 5 of {}: it is missing"),
        ("DELETE FROM core_chain WHERE length = 5 AND name > 'task'", "event 1 of {}: it lies beyond"),
        ("UPDATE core_personaldata SET customer_id = 'bob'", "event 1 of {}: its personal data"),
    ],
)
def test_the_database_refuses_tampering_and_without_its_triggers_verification_names_it(shop, sql, named):
    task = shop.ann.refund(shop.order(), "59.00")
    with pytest.raises(IntegrityError), transaction.atomic():
        connection.cursor().execute(sql)
    call_command("audit", "verify")

    drop_triggers()
    connection.cursor().execute(sql)
    with pytest.raises(CommandError, match=named.replace("{}", f"task:{task['id']}")):
        call_command("audit", "verify")
