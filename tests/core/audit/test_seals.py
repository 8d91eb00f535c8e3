import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core import checks
from django.core.management import CommandError
from django.db import connection, transaction

from core.audit import keys, sealing
from core.audit.export.running import export
from core.audit.models import Chain, Seal, SealedHead
from core.audit.retention import expire
from core.audit.trail import record
from core.audit.verify import verify
from tests.core.audit.support import OTHER_KEY, audit, every_table, history
from tests.support.database import commits
from tests.support.shop import together


def touch(chain="thing:1"):
    record(chain, "thing.changed", "system", {})


def test_a_seal_covers_only_the_heads_that_have_moved(database):
    history(2)
    heads = SealedHead.objects.order_by("seal", "position").values_list("seal", "chain", "start", "length")
    assert list(heads) == [(1, "thing:0", 0, 1), (1, "thing:long", 0, 1), (2, "thing:1", 0, 1), (2, "thing:long", 1, 2)]
    assert audit("seal").startswith("All is sealed. Seal 2 ")
    assert audit("verify") == "Verified 4 events in 3 chains. Seals checked: 2."


def test_the_job_waits_its_interval_and_no_job_writes_when_there_is_nothing_to_do(clock):
    touch()
    sealing.seal_when_due()
    touch()
    sealing.seal_when_due()
    assert Seal.objects.count() == 1
    clock.advance(11)
    sealing.seal_when_due()
    assert Seal.objects.count() == 2
    clock.advance(11)
    with commits() as made:
        for job in (sealing.seal_when_due, export, expire):
            job()
    assert made == []


def test_a_backlog_takes_several_seals_without_waiting(database, monkeypatch):
    monkeypatch.setattr(sealing, "MOST_HEADS", 4)
    for n in range(10):
        touch(f"thing:{n}")
    sealing.seal_when_due()
    assert list(Seal.objects.order_by("number").values_list("size", flat=True)) == [4, 4, 2]
    assert verify() == (10, 10, 3)


def test_many_workers_make_one_seal(database):
    touch()
    together(*[sealing.seal_when_due] * 4, sealing.seal, sealing.seal)
    assert verify() == (1, 1, 1)


def test_a_head_that_moves_while_it_is_being_sealed_is_sealed_next_time(database, monkeypatch):
    touch()
    with monkeypatch.context() as patch:
        patch.setattr(sealing.labels, "labellers", [lambda chains: touch() or []])
        sealing.seal()
    assert Chain.objects.get().rests_since is None
    sealing.seal()
    assert list(SealedHead.objects.order_by("seal").values_list("start", "length")) == [(0, 1), (1, 2)]


def test_a_commit_that_arrives_late_is_sealed_and_neither_sealing_nor_verifying_waits_for_it(database):
    touch()
    written, go_on = threading.Event(), threading.Event()

    def slow_writer():
        with transaction.atomic():
            touch()
            written.set()
            assert go_on.wait(20)
        connection.close()

    with ThreadPoolExecutor() as threads:
        writer = threads.submit(slow_writer)
        written.wait(20)
        # SQLite has one writer at a time, whoever it is.
        if connection.vendor == "postgresql":
            assert sealing.seal().number == 1
        assert verify().events == 1
        go_on.set()
        writer.result()
    sealing.seal()
    assert SealedHead.objects.filter(length=2).exists()
    assert verify().events == 2


def test_a_labeller_that_fails_does_not_stop_the_seals(database, monkeypatch, caplog):
    monkeypatch.setattr(sealing.labels, "labellers", [lambda chains: 1 / 0])
    touch()
    assert sealing.seal().number == 1
    assert "ZeroDivisionError" in caplog.text


def test_no_key_is_in_the_database(database, monkeypatch):
    monkeypatch.setenv("COUNTERSIGN_AUDIT_PRIVATE_KEY", OTHER_KEY)
    history(1)
    stored = str(every_table())
    assert OTHER_KEY not in stored
    assert audit("public-key") not in stored


def test_a_key_is_rotated_by_trusting_the_old_one(database, monkeypatch):
    history(1)
    old = audit("public-key")
    monkeypatch.setenv("COUNTERSIGN_AUDIT_PRIVATE_KEY", OTHER_KEY)
    touch()
    sealing.seal()
    with pytest.raises(CommandError, match=r"seal 1: it names the key .* not among the trusted"):
        audit("verify")
    assert "Seals checked: 2." in audit("verify", "--public-key", old, "--public-key", keys.signer().public_key)
    monkeypatch.setenv("COUNTERSIGN_AUDIT_PUBLIC_KEYS", old)
    assert "Seals checked: 2." in audit("verify")
    with pytest.raises(CommandError, match="seal 2: it names the key"):
        audit("verify", "--public-key", old)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("RETENTION_DAYS", "179", "at least 180"),
        ("RETENTION_DAYS", "5000", "FINANCIAL_YEARS is shorter"),
        ("FINANCIAL_YEARS", "0", "at least 2"),
        ("PRIVATE_KEY", "hunter2", "64 hexadecimal digits"),
        ("PUBLIC_KEYS", f"{OTHER_KEY}, hunter2", "64 hexadecimal digits"),
        ("ELASTICSEARCH_URL", "hunter2", "valid URL"),
        ("ELASTICSEARCH_INDEX", "Audit/x", "should match"),
    ],
)
def test_a_bad_setting_is_refused_at_start_up_by_name_and_is_not_repeated(monkeypatch, name, value, cause):
    monkeypatch.setenv(f"COUNTERSIGN_AUDIT_{name}", value)
    [error] = [each for each in checks.run_checks() if each.id == "audit.E001"]
    assert f"COUNTERSIGN_AUDIT_{name}" in error.msg
    assert cause in error.msg
    assert "hunter2" not in error.msg
