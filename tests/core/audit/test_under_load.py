import random
import sqlite3
import subprocess
from contextlib import closing

from django.db import connection, transaction

from core.audit import erasure, keys, retention, sealing
from core.audit.export import running
from core.audit.models import AuditEvent, Chain, Tombstone
from core.audit.trail import Personal, record
from core.audit.verify import verify
from core.identity.models import User
from tests.core.audit.support import audit
from tests.support.live import bare_environment, countersign, own_services
from tests.support.shop import together


def restored_copy(folder, services):
    """Dumps the test's database as text and loads it into a new one. Gives the variables that reach it."""
    if connection.vendor == "postgresql":
        url = services["DATABASE_URL"]
        source = f"{url.rpartition('/')[0]}/{connection.settings_dict['NAME']}"
        dump = subprocess.run(["pg_dump", source], check=True, capture_output=True).stdout
        subprocess.run(["psql", "-q", "-v", "ON_ERROR_STOP=1", url], input=dump, check=True, capture_output=True)
        return services
    with closing(sqlite3.connect(folder / "countersign.sqlite3")) as copy:
        copy.executescript("\n".join(connection.connection.iterdump()))
    return {"COUNTERSIGN_DATA_DIR": str(folder)}


def test_a1_many_workers_append_at_once_and_the_log_verifies_throughout_and_after_a_restore(
    shop, tmp_path, monkeypatch
):
    (folder := tmp_path / "export").mkdir()
    monkeypatch.setenv("COUNTERSIGN_AUDIT_EXPORT_DIR", str(folder))
    monkeypatch.setenv("COUNTERSIGN_AUDIT_RETENTION_DAYS", "180")
    monkeypatch.setattr(retention, "BATCH", 3)
    for n in range(20):
        record(f"reads:old:{n}", "thing.read", "system", {}, Personal(f"customer-{n}", {}))
        record(f"thing:old:{n}", "thing.made", "system", {}, Personal(f"customer-{n}", {"said": "hello"}))
    audit("export")
    shop.clock.advance(days=181)
    legal, writing = User.objects.get(username="legal"), set(range(5))

    def write(worker):
        chance = random.Random(worker)
        try:
            for n in range(30):
                with transaction.atomic():
                    for chain in sorted(chance.sample(range(6), 2)):
                        record(f"thing:{chain}", "thing.changed", "system", {"n": n, "text": "中文 'quoted'\n\\"})
        finally:
            writing.remove(worker)

    def meanwhile(job):
        job()
        while writing:
            job()

    def erase():
        for n in range(20):
            erasure.erase(f"customer-{n}", reference="a request", by=legal)

    jobs = [sealing.seal, sealing.seal, verify, running.export, retention.expire, retention.expire]
    together(erase, *(lambda n=n: write(n) for n in range(5)), *(lambda job=job: meanwhile(job) for job in jobs))
    retention.expire()
    audit("export")

    assert AuditEvent.objects.filter(kind="thing.changed").count() == 300
    assert Tombstone.objects.filter(kind="expired").count() == 20
    assert not Chain.objects.filter(rests_since=None).exists()
    key = keys.signer().public_key
    assert f"Verified {AuditEvent.objects.count() + 20} events" in audit("verify-export", folder, "--public-key", key)
    here = audit("verify", "--against", folder)
    with own_services() as services:
        there = countersign(
            "audit", "verify", "--public-key", key, env=bare_environment(**restored_copy(tmp_path, services))
        )
    assert (there.returncode, there.stdout.strip(), there.stderr) == (0, here, "")
