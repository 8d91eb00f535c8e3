"""Recomputes every chain, a page of chains at a time, while writers carry on."""

from collections import defaultdict
from typing import NamedTuple

from django.db.models import Exists, OuterRef

from core.audit.hashing import GENESIS, event_hash, personal_digest
from core.audit.models import AuditEvent, Chain, PersonalData

PAGE = 500
HASHED = ("chain", "number", "at", "kind", "actor", "data", "personal_digest")


class Broken(Exception):
    def __init__(self, chain: str, number: int, cause: str) -> None:
        super().__init__(f"event {number} of {chain}: {cause}")


class Verified(NamedTuple):
    chains: int
    events: int


def verify() -> Verified:
    """Raises Broken for the first event that is not as it was written."""
    chains = events = 0
    after = ""
    heads = Chain.objects.order_by("name").values_list("name", "length", "head")
    while page := list(heads.filter(name__gt=after)[:PAGE]):
        _verify_page(page)
        chains, events, after = chains + len(page), events + sum(length for _, length, _ in page), page[-1][0]
    covered = Chain.objects.filter(name=OuterRef("chain"), length__gte=OuterRef("number"))
    if stray := AuditEvent.objects.filter(~Exists(covered)).first():
        raise Broken(stray.chain, stray.number, "it lies beyond its chain's head")
    return Verified(chains, events)


def _verify_page(heads: list[tuple[str, int, str]]) -> None:
    names = [name for name, _, _ in heads]
    events: dict[str, dict[int, tuple]] = defaultdict(dict)
    for row in AuditEvent.objects.filter(chain__in=names).values_list(*HASHED, "hash"):
        events[row[0]][row[1]] = row
    parts = PersonalData.objects.filter(chain__in=names).values_list("chain", "number", "salt", "customer_id", "data")
    personal = {(chain, number): personal_digest(*part) for chain, number, *part in parts}
    for name, length, head in heads:
        previous = GENESIS
        for number in range(1, length + 1):
            if number not in events[name]:
                raise Broken(name, number, "it is missing")
            *fields, stored = events[name][number]
            previous = event_hash(previous, *fields)
            if previous != stored:
                raise Broken(name, number, "it does not match its hash")
            if personal.get((name, number), "") != fields[-1]:
                raise Broken(name, number, "its personal data was changed or removed")
        if previous != head:
            raise Broken(name, length, "it does not match its chain's head")
