"""Sends each message at least once, always under the same key."""

import logging
from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.utils import timezone

from core.cases.actions import open_case
from core.formats.jsontext import loads
from core.formats.masking import mask
from core.formats.text import storable
from core.outbox.models import OutboxMessage
from core.runtime.backoff import backoff
from core.runtime.queues import Queue
from core.runtime.sql import DatabaseNow, Row, Statement, commit, fetch

Sender = Callable[[str, dict[str, Any]], None]

log = logging.getLogger(__name__)
senders: dict[str, Sender] = {}

UNDELIVERED = "undelivered"
LEASE_SECONDS = 45
MAX_TRIES = 16

DUE = "SELECT key FROM core_outboxmessage WHERE due_at <= db_now(0) ORDER BY due_at LIMIT :count"
CLAIM = f"""
WITH due AS MATERIALIZED ({DUE} FOR UPDATE SKIP LOCKED)
UPDATE core_outboxmessage SET tries = tries + 1, due_at = db_now({LEASE_SECONDS})
WHERE key IN (SELECT key FROM due) RETURNING key, kind, payload, tries
"""
SENT = "UPDATE core_outboxmessage SET due_at = NULL, sent_at = db_now(0), error = '' WHERE key = :key"
POST = """
INSERT INTO core_outboxmessage (key, kind, payload, created_at, due_at)
VALUES (:key, :kind, :payload, :now, db_now(0)) ON CONFLICT (key) DO NOTHING
"""


def sends(kind: str) -> Callable[[Sender], Sender]:
    """Registers the function that delivers a kind, given its key and payload. Any exception means retry."""

    def register(sender: Sender) -> Sender:
        senders[kind] = sender
        return sender

    return register


def post(*, key: str, kind: str, payload: dict[str, Any]) -> Statement:
    """Commit this with the change that it tells of, then call `queue.wake()`."""
    return Statement(POST, {"key": key, "kind": kind, "payload": payload, "now": timezone.now()})


def _deliver(message: Row) -> None:
    payload = loads(message["payload"])
    try:
        senders[message["kind"]](message["key"], payload)
    except Exception as error:
        _failed(message, payload, mask(storable(f"{type(error).__name__}: {error}")))
    else:
        commit(Statement(SENT, {"key": message["key"]}))


@transaction.atomic
def _failed(message: Row, payload: dict[str, Any], error: str) -> None:
    key, tries = message["key"], message["tries"]
    log.warning("Message %s was not delivered on try %d: %s", key, tries, error)
    due_at = DatabaseNow(backoff(tries)) if tries < MAX_TRIES else None
    if (
        OutboxMessage.objects.filter(key=key, tries=tries, sent_at=None).update(due_at=due_at, error=error)
        and not due_at
    ):
        customer_id = payload.get("customer_id", "")
        open_case(kind=UNDELIVERED, origin=key, customer_id=customer_id, cause=message["kind"], detail=error)


queue = Queue(
    "outbox",
    is_due=lambda: any(fetch(Statement(DUE, {"count": 1}))),
    claim=lambda count: commit(Statement(CLAIM, {"count": count}))[0],
    run=_deliver,
)
