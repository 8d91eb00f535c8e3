import pytest
from django.core.management import CommandError

from core.audit import keys, sealing
from core.audit.export import elasticsearch, running
from core.audit.export.folder import Folder
from core.audit.models import AuditEvent, Chain, ExportCursor, PersonalData, Seal, SealedHead
from core.audit.trail import record
from tests.core.audit.bulk_api import BulkApi
from tests.core.audit.support import OTHER_KEY, audit, every_table, history
from tests.support.database import drop_triggers
from tests.support.live import countersign
from tests.support.shop import together

WHOLE = "Verified 6 events under seals 1 to 3."


def check(path, *more):
    return audit("verify-export", path, "--public-key", keys.signer().public_key, *more)


def files(folder):
    return sorted(folder.rglob("*.jsonl"))


@pytest.fixture
def folder(clock, tmp_path, monkeypatch):
    (folder := tmp_path / "export").mkdir()
    monkeypatch.setenv("COUNTERSIGN_AUDIT_EXPORT_DIR", str(folder))
    history()
    return folder


@pytest.fixture
def cluster(clock, monkeypatch):
    with BulkApi() as cluster:
        monkeypatch.setenv("COUNTERSIGN_AUDIT_ELASTICSEARCH_URL", cluster.url)
        monkeypatch.setenv("COUNTERSIGN_AUDIT_ELASTICSEARCH_API_KEY", "c2VjcmV0")
        history()
        yield cluster


def test_exported_files_verify_with_no_database_and_hold_nothing_personal(folder, tmp_path):
    together(*[running.export] * 3)
    assert len(files(folder)) == 3
    text = "".join(file.read_text() for file in files(folder))
    assert ("mei" in text, "a secret" in text, "中文" in text) == (False, False, True)
    result = countersign("audit", "verify-export", folder, "--public-key", keys.signer().public_key, cwd=tmp_path)
    assert (result.returncode, result.stdout.strip()) == (0, WHOLE)
    with pytest.raises(CommandError, match="seal 1: it names the key"):
        audit("verify-export", folder, "--public-key", keys.Signer(bytes.fromhex(OTHER_KEY)).public_key)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda lines: [], "seal 2: it is missing"),
        (lambda lines: lines[:-1], "event 2 of thing:long: it is missing"),
        (lambda lines: lines[:-2], "seal 2: its heads are not"),
        (lambda lines: [*lines, lines[-1]], "event 3 of thing:long"),
        (lambda lines: [line.replace(b"system", b"nobody") for line in lines], "event 1 of thing:1: it does not match"),
        (lambda lines: [*lines[:-1], lines[-1][:40]], "line 5 of .*: it is not a line of an export"),
        (lambda lines: [b"[]\n"], "line 1 of"),
    ],
)
def test_a_changed_export_is_named(folder, change, named):
    running.export()
    file = files(folder)[1]
    file.chmod(0o600)
    file.write_bytes(b"".join(change(file.read_bytes().splitlines(keepends=True))))
    with pytest.raises(CommandError, match=named):
        check(folder)


def test_a_worker_that_dies_after_storing_a_seal_is_followed_by_another(folder, clock, monkeypatch):
    put = Folder.put

    def put_and_die(self, seal, lines):
        put(self, seal, lines)
        if seal.number == 2:
            raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(Folder, "put", put_and_die)
        running.export()
    running.export()
    assert ExportCursor.objects.get().seal == 1
    clock.advance(running.LEASE_SECONDS + 1)
    running.export()
    assert check(folder) == WHOLE


def test_a_folder_that_is_not_there_is_an_error_and_is_filled_when_it_is_back(folder, clock):
    folder.rmdir()
    with pytest.raises(CommandError, match="No such file or directory"):
        audit("export")
    folder.mkdir()
    clock.advance(3)
    running.export()
    assert check(folder) == WHOLE
    assert running.progress() == [(str(folder), 3, "")]


def test_after_a_restore_both_histories_are_kept_and_the_fork_is_named(folder):
    running.export()
    drop_triggers()
    Seal.objects.filter(number=3).delete()
    SealedHead.objects.filter(seal=3).delete()
    ExportCursor.objects.update(seal=2)
    Chain.objects.update(rests_since=None)
    for _ in range(2):
        record("thing:after", "thing.changed", "system", {})
        sealing.seal()
    running.export()
    assert len(files(folder)) == 5
    with pytest.raises(CommandError, match="seal 3: there are two"):
        check(folder)
    assert check(folder, "--fork", 3).endswith("seals 1 to 4.")


def restore(clock, *, to, then):
    """Goes back to a seal, as a backup would, and makes more."""
    drop_triggers()
    for head in SealedHead.objects.filter(seal__gt=to).order_by("-seal"):
        AuditEvent.objects.filter(chain=head.chain, number__gt=head.start).delete()
        PersonalData.objects.filter(chain=head.chain, number__gt=head.start).delete()
        Chain.objects.filter(name=head.chain).update(length=head.start, head=head.base)
    Seal.objects.filter(number__gt=to).delete()
    SealedHead.objects.filter(seal__gt=to).delete()
    ExportCursor.objects.update(seal=to)
    clock.advance(60)
    for _ in range(then):
        record("thing:long", "thing.changed", "system", {})
        audit("export")


@pytest.mark.parametrize("seals", [1, 2, 3])
def test_both_histories_verify_from_elasticsearch(cluster, clock, tmp_path, seals):
    audit("export")
    restore(clock, to=1, then=seals)
    dump = cluster.dump(tmp_path / "dump.jsonl")
    with pytest.raises(CommandError, match="seal 2: there are two"):
        check(dump)
    assert check(dump, "--fork", 2) == f"Verified {6 + seals} events under seals 1 to {max(3, 1 + seals)}."
    assert audit("verify", "--against", dump, "--fork", 2).endswith(f"Seals checked: {1 + seals}.")


@pytest.mark.parametrize("option", ["--against", "--since"])
@pytest.mark.parametrize("seals", [1, 2, 3])
def test_after_a_restore_the_database_must_hold_the_live_history(folder, clock, option, seals):
    audit("export")
    restore(clock, to=1, then=seals)
    for wrong in ([], ["--fork", 3]):
        with pytest.raises(CommandError, match="seal 2: there are two"):
            audit("verify", option, folder, *wrong)
    assert audit("verify", option, folder, "--fork", 2).startswith("Verified")
    restore(clock, to=seals, then=0)
    with pytest.raises(CommandError, match=f"seal {seals + 1}: it is missing"):
        audit("verify", option, folder, "--fork", 2)


def test_each_restore_is_acknowledged_by_itself(folder, clock):
    audit("export")
    restore(clock, to=1, then=2)
    restore(clock, to=1, then=1)
    with pytest.raises(CommandError, match="seal 2: there are two"):
        audit("verify", "--against", folder, "--fork", 2)
    assert audit("verify", "--against", folder, "--fork", 2, "--fork", 2).endswith("Seals checked: 2.")
    with pytest.raises(CommandError, match="--fork needs"):
        audit("verify", "--fork", 2)


def test_an_export_may_begin_after_the_fork(folder, clock):
    audit("export")
    restore(clock, to=1, then=2)
    for file in files(folder)[:3]:
        file.unlink()
    with pytest.raises(CommandError, match="seal 3: it does not follow"):
        check(folder)
    assert check(folder, "--fork", 2).endswith("seals 3 to 3.")


def test_nothing_to_check_is_not_a_pass(tmp_path):
    with pytest.raises(CommandError, match="no exported seal"):
        check(tmp_path)
    with pytest.raises(CommandError, match="No such file"):
        check(tmp_path / "absent")


def test_elasticsearch_gets_every_line_and_what_it_holds_verifies(cluster, tmp_path):
    running.export()
    assert {(seen.target, seen.headers["Authorization"]) for seen in cluster.seen} == {
        ("/countersign-audit/_bulk", "ApiKey c2VjcmV0")
    }
    assert check(cluster.dump(tmp_path / "dump.jsonl")) == WHOLE
    assert "a secret" not in str(cluster.documents)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("down", "HTTP 503"),
        ("busy", "refused 2 of 5 documents (429 es_rejected_execution_exception"),
        ("drop_after", "could not be reached"),
        ("proxy_page", "not that of the bulk API"),
        ("short", "4 of 5"),
    ],
)
def test_a_failure_in_elasticsearch_leaves_no_gap_and_no_repeat(cluster, clock, tmp_path, fault, cause):
    cluster.faults = [None, fault]
    running.export()
    running.export()
    [progress] = running.progress()
    assert progress.seal == 1
    assert cause in progress.error
    clock.advance(3)
    running.export()
    assert check(cluster.dump(tmp_path / "dump.jsonl")) == WHOLE
    assert len(cluster.documents) == Seal.objects.count() + SealedHead.objects.count() + AuditEvent.objects.count()


def test_requests_keep_within_our_size_limit_and_the_clusters(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(elasticsearch, "MOST_BYTES", 1200)
    cluster.most_bytes = 100
    with pytest.raises(CommandError, match="HTTP 413"):
        audit("export")
    cluster.most_bytes = 700
    audit("export")
    assert max(len(seen.body) for seen in cluster.seen) <= 1200
    assert check(cluster.dump(tmp_path / "dump.jsonl")) == WHOLE


def test_a_password_in_the_address_is_sent_and_never_stored_or_shown(cluster, monkeypatch, caplog):
    monkeypatch.delenv("COUNTERSIGN_AUDIT_ELASTICSEARCH_API_KEY")
    monkeypatch.setenv("COUNTERSIGN_AUDIT_ELASTICSEARCH_URL", cluster.url.replace("//", "//audit:hunter2@"))
    cluster.faults = ["down"]
    caplog.set_level("INFO")
    running.export()
    assert cluster.seen[0].headers["Authorization"] == "Basic YXVkaXQ6aHVudGVyMg=="
    assert "hunter2" not in str(every_table()) + caplog.text + audit("export")


def test_one_store_being_down_does_not_hold_up_the_other(cluster, tmp_path, monkeypatch):
    monkeypatch.setenv("COUNTERSIGN_AUDIT_EXPORT_DIR", str(tmp_path / "absent"))
    running.export()
    assert [each.seal for each in running.progress()] == [0, 3]
