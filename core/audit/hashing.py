import hashlib
from datetime import UTC, datetime

from core.formats.jsontext import canonical

GENESIS = "0" * 64


def event_hash(
    previous: str,
    chain: str,
    number: int,
    at: datetime,
    kind: str,
    actor: str,
    data: str,
    personal_digest: str,
) -> str:
    time = at.astimezone(UTC).isoformat(timespec="microseconds")
    header = canonical([previous, chain, number, time, kind, actor, personal_digest])
    return hashlib.sha256(f"{header}\n{data}".encode()).hexdigest()


def personal_digest(salt: str, customer_id: str, data: str) -> str:
    return hashlib.sha256(canonical([salt, customer_id, data]).encode()).hexdigest()
