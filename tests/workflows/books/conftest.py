import sqlite3
import subprocess
from contextlib import ExitStack, closing
from urllib.parse import urlsplit
from uuid import uuid4

import psycopg
import pytest
from django.db import connection

from integrations.services.backends import client
from integrations.services.refunds import RefundClient
from tests.support.live import DATABASE_URL


@pytest.fixture
def relist(shop, monkeypatch):
    """Makes the vendor's list differ from what it did: `change` takes each refund and gives what is listed for it."""
    vendor = client(RefundClient)
    truthful = vendor.list_refunds

    def relist(change):
        def listed(since, until):
            return [shown for refund in truthful(since, until) for shown in change(refund)]

        monkeypatch.setattr(vendor, "list_refunds", listed)

    return relist


class SqliteBackup:
    def __init__(self, file):
        self.file = file

    def take(self):
        self._copy(connection.settings_dict["NAME"], self.file)

    def restore(self):
        connection.close()
        self._copy(self.file, connection.settings_dict["NAME"])

    def _copy(self, source, target):
        with closing(sqlite3.connect(source)) as one, closing(sqlite3.connect(target)) as other:
            one.backup(other)


class PostgresBackup:
    """Restores into a new database, and points this process at it until the test ends."""

    def __init__(self, file, cleanup):
        self.file, self.cleanup = file, cleanup

    def take(self):
        self._run("pg_dump", connection.settings_dict["NAME"], "--format=custom", f"--file={self.file}")

    def restore(self):
        name = f"countersign_test_{uuid4().hex[:12]}"
        server = self.cleanup.enter_context(psycopg.connect(DATABASE_URL, autocommit=True))
        server.execute(f"CREATE DATABASE {name}")
        self.cleanup.callback(server.execute, f"DROP DATABASE {name} WITH (FORCE)")
        self._run("pg_restore", name, "--exit-on-error", "--single-transaction", self.file)
        self.cleanup.callback(self._use, connection.settings_dict["NAME"])
        self._use(name)

    def _run(self, program, name, *arguments):
        url = urlsplit(DATABASE_URL)._replace(path=f"/{name}").geturl()
        subprocess.run([program, f"--dbname={url}", *arguments], check=True)

    def _use(self, name):
        connection.close()
        connection.close_pool()
        connection.settings_dict["NAME"] = name


@pytest.fixture
def backup(shop, tmp_path):
    with ExitStack() as cleanup:
        file = tmp_path / "backup"
        yield SqliteBackup(file) if connection.vendor == "sqlite" else PostgresBackup(file, cleanup)
