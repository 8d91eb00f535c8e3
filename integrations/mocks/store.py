"""The simulated vendors' orders and ledger, in an SQLite database that is theirs alone."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock

from integrations.mocks.records import Entry, OrderRecord

# WAL with NORMAL loses no commit when the process is killed, and spares a flush for each call.
SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS orders (order_id TEXT PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS ledger (
    number INTEGER PRIMARY KEY, operation TEXT NOT NULL, order_id TEXT, amount TEXT, key TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS ledger_by_order ON ledger (order_id);
CREATE INDEX IF NOT EXISTS ledger_by_key ON ledger (key);
"""


class Store:
    def __init__(self, file: Path | None) -> None:
        self._lock = RLock()
        self._db = sqlite3.connect(file or ":memory:", isolation_level=None, check_same_thread=False)
        self._db.executescript(SCHEMA)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock, self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def order(self, order_id: str) -> OrderRecord | None:
        with self._lock:
            row = self._db.execute("SELECT record FROM orders WHERE order_id = ?", [order_id]).fetchone()
        return OrderRecord.model_validate_json(row[0]) if row else None

    def put(self, order: OrderRecord) -> None:
        with self._lock:
            self._db.execute("REPLACE INTO orders VALUES (?, ?)", [order.order_id, order.model_dump_json()])

    def append(self, operation: str, order_id: str | None, amount: str | None, key: str) -> Entry:
        row = (operation, order_id, amount, key)
        with self._lock:
            cursor = self._db.execute("INSERT INTO ledger VALUES (NULL, ?, ?, ?, ?)", row)
        assert cursor.lastrowid is not None
        return Entry(cursor.lastrowid, *row)

    def entries(
        self, *, operation: str | None = None, order_id: str | None = None, key: str | None = None
    ) -> list[Entry]:
        asked = {"operation": operation, "order_id": order_id, "key": key}
        given = {column: value for column, value in asked.items() if value is not None}
        where = " AND ".join(f"{column} = :{column}" for column in given) or "1"
        with self._lock:
            rows = self._db.execute(f"SELECT * FROM ledger WHERE {where} ORDER BY number", given).fetchall()
        return [Entry(*row) for row in rows]

    def close(self) -> None:
        with self._lock:
            self._db.close()
