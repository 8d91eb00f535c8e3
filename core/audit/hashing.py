import hashlib
from datetime import UTC, datetime

from core.formats.jsontext import canonical

GENESIS = "0" * 64


def timestamp(at: datetime) -> str:
    return at.astimezone(UTC).isoformat(timespec="microseconds")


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
    header = canonical([previous, chain, number, timestamp(at), kind, actor, personal_digest])
    return hashlib.sha256(f"{header}\n{data}".encode()).hexdigest()


def personal_digest(salt: str, customer_id: str, data: str) -> str:
    return hashlib.sha256(canonical([salt, customer_id, data]).encode()).hexdigest()
