"""Someone with SQL, and then with the right to drop triggers, but without the key."""

import pytest
from django.core.management import CommandError
from django.db import IntegrityError, transaction

from core.audit import sealing
from core.audit.hashing import GENESIS, event_hash
from core.audit.models import AuditEvent, Chain, SealedHead
from core.audit.trail import record
from tests.core.audit.support import OTHER_KEY, audit, history, sql
from tests.support.database import drop_triggers

TASK = "chain LIKE 'task:%'"
WHOLE_TASK = [
    f"DELETE FROM core_auditevent WHERE {TASK}",
    f"DELETE FROM core_personaldata WHERE {TASK}",
    "DELETE FROM core_chain WHERE name LIKE 'task:%'",
]
CASES = [
    (["UPDATE core_auditevent SET data = '{}' WHERE kind = 'decision.made'"], "event 2 of {}: it does not match"),
    (["UPDATE core_auditevent SET actor = 'x' WHERE kind = 'task.requested'"], "event 1 of {}: it does not match"),
    (["DELETE FROM core_auditevent WHERE kind = 'task.requested'"], "event 1 of {}: it is missing"),
    (["DELETE FROM core_auditevent WHERE kind = 'effect.intended'"], "event 3 of {}: it is missing"),
    (["DELETE FROM core_auditevent WHERE kind = 'task.ended'"], "event 5 of {}: it is missing"),
    (WHOLE_TASK[2:], "event 1 of {}: it lies beyond"),
    (["UPDATE core_personaldata SET customer_id = 'bob'"], "event 1 of {}: its personal data"),
    (["DELETE FROM core_personaldata"], "event 1 of {}: its personal data was changed, or removed without an erasure"),
    (WHOLE_TASK, "event 1 of {}: it is missing"),
    ([*WHOLE_TASK, f"DELETE FROM core_sealedhead WHERE {TASK}"], "seal 2: its heads are not the ones"),
    (["DELETE FROM core_seal WHERE number = 1"], "seal 1: it is missing"),
    (["DELETE FROM core_seal WHERE number = 2"], "seal 2: it is missing"),
    (
        ["DELETE FROM core_seal WHERE number = 2", "DELETE FROM core_sealedhead WHERE seal = 2"],
        "event 5 of {}: the seal that covered it is missing",
    ),
    (["UPDATE core_seal SET at = '2020-01-01 00:00:00' WHERE number = 2"], "seal 2: it does not match its signature"),
]


@pytest.mark.parametrize(("statements", "named"), CASES)
def test_a2_the_database_refuses_and_without_its_triggers_verification_names_it(shop, statements, named):
    sealing.seal()
    task = shop.ann.refund(shop.order(), "59.00")
    sealing.seal()
    for statement in statements:
        with pytest.raises(IntegrityError), transaction.atomic():
            sql(statement)
    audit("verify")

    drop_triggers()
    for statement in statements:
        sql(statement)
    with pytest.raises(CommandError, match=named.replace("{}", f"task:{task['id']}")):
        audit("verify")


def rewrite(chain):
    """Changes the first event, and makes every hash after it agree."""
    drop_triggers()
    AuditEvent.objects.filter(chain=chain, number=1).update(actor="someone else")
    head = GENESIS
    for e in AuditEvent.objects.filter(chain=chain).order_by("number"):
        e.hash = head = event_hash(head, e.chain, e.number, e.at, e.kind, e.actor, e.data, e.personal_digest)
        e.save()
    Chain.objects.filter(name=chain).update(head=head)
    return head


def unseal():
    sql("DELETE FROM core_seal")
    sql("DELETE FROM core_sealedhead")
    Chain.objects.update(rests_since=None)


def test_a2_a_rehashed_chain_is_not_what_was_sealed_even_once_it_is_sealed_again(database):
    history()
    rewrite("thing:long")
    record("thing:long", "thing.changed", "system", {})
    sealing.seal()
    with pytest.raises(CommandError, match=r"event 1 of thing:long: .* not what seal 1 signed"):
        audit("verify")


def test_a2_rehashing_the_sealed_head_too_breaks_the_seal(database):
    history()
    SealedHead.objects.filter(chain="thing:1").update(head=rewrite("thing:1"))
    with pytest.raises(CommandError, match="seal 2: its heads are not the ones that it signed"):
        audit("verify")


def test_a2_seals_made_again_with_another_key_are_not_believed(database, monkeypatch):
    history()
    rewrite("thing:long")
    unseal()
    with monkeypatch.context() as patch:
        patch.setenv("COUNTERSIGN_AUDIT_PRIVATE_KEY", OTHER_KEY)
        sealing.seal()
    with pytest.raises(CommandError, match="seal 1: it names the key"):
        audit("verify")


def test_a2_a_log_that_our_own_sealer_was_led_to_sign_again_is_caught_by_an_exported_seal(
    database, tmp_path, monkeypatch
):
    monkeypatch.setenv("COUNTERSIGN_AUDIT_EXPORT_DIR", str(tmp_path))
    history()
    audit("export")
    audit("verify", "--against", tmp_path)
    rewrite("thing:long")
    unseal()
    sealing.seal()
    with pytest.raises(CommandError, match="seal 3: it is missing"):
        audit("verify", "--against", tmp_path)
    history(2)
    with pytest.raises(CommandError, match="seal 3: it is not the seal that was exported"):
        audit("verify", "--against", tmp_path)


def test_a2_a_tombstone_that_was_not_signed_excuses_nothing(clock):
    history(1)
    forged = (
        "INSERT INTO core_tombstone (chain, kind, number, hash, at, actor, key, signature) "
        "SELECT chain, %s, e.number, hash, e.at, actor, s.key, s.signature FROM core_auditevent e, core_seal s "
        "WHERE chain = 'thing:0'"
    )
    sql(forged, "expired")
    with pytest.raises(IntegrityError, match="too recent"), transaction.atomic():
        sql("DELETE FROM core_auditevent WHERE chain = 'thing:0'")
    clock.advance(days=181)
    with pytest.raises(IntegrityError, match="no delete"), transaction.atomic():
        sql("DELETE FROM core_auditevent WHERE chain = 'thing:long'")
    sql("DELETE FROM core_auditevent WHERE chain = 'thing:0'")
    with pytest.raises(CommandError, match="event 1 of thing:0: its tombstone is not valid"):
        audit("verify")


def test_starting_from_an_exported_seal_checks_what_has_moved_since(database, tmp_path, monkeypatch):
    monkeypatch.setenv("COUNTERSIGN_AUDIT_EXPORT_DIR", str(tmp_path))
    history()
    audit("export")
    record("thing:long", "thing.changed", "system", {})
    sealing.seal()
    record("thing:new", "thing.made", "system", {})
    assert audit("verify", "--since", tmp_path) == "Verified 5 events in 2 chains. Seals checked: 1."
    rewrite("thing:long")
    with pytest.raises(CommandError, match="event 1 of thing:long"):
        audit("verify", "--since", tmp_path)
