"""A seal as JSON Lines: the seal, then each of its heads with the events that led to it. No personal part."""

from collections import defaultdict

from core.audit.documents import Document, Event, SignedSeal, SignedTombstone
from core.audit.evidence import heads_of
from core.audit.models import AuditEvent, Tombstone
from core.audit.snapshot import snapshot
from core.formats.jsontext import canonical

NEW_EVENTS = """
SELECT e.* FROM core_sealedhead h
JOIN core_auditevent e ON e.chain = h.chain AND e.number > h.start AND e.number <= h.length
WHERE h.seal = %s ORDER BY e.number
"""


def lines_of(seal: SignedSeal) -> list[bytes]:
    events = defaultdict(list)
    with snapshot():
        heads = heads_of(seal.number)
        for event in AuditEvent.objects.raw(NEW_EVENTS, [seal.number]):
            events[event.chain].append(Event.model_validate(event))
        gone = Tombstone.objects.filter(chain__in=[h.chain for h in heads if h.chain not in events])
        expired = {each.chain: each for each in gone.filter(kind=Tombstone.EXPIRED).order_by("number")}
    documents: list[tuple[str, Document]] = [("seal", seal)]
    for head in heads:
        documents += [("head", head), *(("event", event) for event in events[head.chain])]
        if head.chain in expired:
            documents.append(("tombstone", SignedTombstone.model_validate(expired[head.chain])))
    # After a restore two seals have one number, and only the digest tells their lines apart.
    place = {"seal": seal.number, "digest": seal.digest}
    return [
        canonical({"type": kind, **place, "line": n, **document.model_dump(mode="json")}).encode() + b"\n"
        for n, (kind, document) in enumerate(documents, 1)
    ]
