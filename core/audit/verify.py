"""Checks the whole log as it stood at one moment, in constant memory, while writers carry on."""

from collections.abc import Iterator
from contextlib import closing
from datetime import UTC
from itertools import groupby
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Exists, Max, OuterRef, QuerySet
from django.utils.translation import gettext as _

from core.audit import keys
from core.audit.broken import Broken
from core.audit.documents import Head, SignedSeal, SignedTombstone
from core.audit.hashing import GENESIS, event_hash, personal_digest
from core.audit.keys import Trusted
from core.audit.merkle import Tree
from core.audit.models import AuditEvent, Chain, PersonalData, Seal, SealedHead, Tombstone
from core.audit.snapshot import snapshot

__all__ = ["Broken", "Verified", "verify"]

BATCH = 2000
EVENTS = """
SELECT e.chain, e.number, e.at, e.kind, e.actor, e.data, e.personal_digest, e.hash, c.length,
  p.salt, p.customer_id, p.data,
  CASE WHEN e.personal_digest <> '' AND p.id IS NULL THEN (
    SELECT t.hash FROM core_tombstone t WHERE t.chain = e.chain AND t.kind = 'erased' AND t.number = e.number) END
FROM core_auditevent e
LEFT JOIN core_chain c ON c.name = e.chain
LEFT JOIN core_personaldata p ON p.chain = e.chain AND p.number = e.number
{where} ORDER BY e.chain, e.number
"""
MOVED_SINCE = """
WHERE e.chain IN (SELECT chain FROM core_sealedhead WHERE seal > %s
  UNION SELECT name FROM core_chain WHERE rests_since IS NULL)
"""


class Verified(NamedTuple):
    chains: int
    events: int
    seals: int


def verify(
    *, trusted: Trusted | None = None, against: SignedSeal | None = None, since: SignedSeal | None = None
) -> Verified:
    """Raises Broken for the first thing that is not as it was written.

    The log must hold the seals `against` and `since`. With `since`, only what has moved after it is checked.
    """
    trusted, after = trusted or keys.trusted(), since.number if since else 0
    with snapshot():
        for anchor in filter(None, (against, since)):
            _check_anchor(anchor, trusted)
        chains, events = _check_events(after)
        _check_tombstones(trusted, after)
        _check_expired_are_gone(after)
        _check_heads(after)
        seals = _check_seals(trusted, since)
        _check_none_is_passed_over(after)
    return Verified(chains, events, seals)


def _check_anchor(anchor: SignedSeal, trusted: Trusted) -> None:
    anchor.check(trusted)
    stored = Seal.objects.filter(number=anchor.number).first()
    if stored is None:
        raise Broken.seal(anchor.number, _("it is missing"))
    if SignedSeal.model_validate(stored) != anchor:
        raise Broken.seal(anchor.number, _("it is not the seal that was exported"))


def _event_rows(after: int) -> Any:
    with connection.chunked_cursor() as cursor:
        cursor.execute(EVENTS.format(where=MOVED_SINCE if after else ""), [after] if after else [])
        while rows := cursor.fetchmany(BATCH):
            yield from rows


def _base(chain: str, first: int) -> str:
    """The hash before a chain's first remaining event."""
    if first == 1:
        return GENESIS
    expired = Tombstone.objects.filter(chain=chain, kind=Tombstone.EXPIRED, number=first - 1).first()
    if expired is None:
        raise Broken.event(chain, _last_expired(chain) + 1, _("it is missing"))
    return expired.hash


def _last_expired(chain: str) -> int:
    return Tombstone.objects.filter(chain=chain, kind=Tombstone.EXPIRED).aggregate(n=Max("number"))["n"] or 0


def _check_events(after: int) -> tuple[int, int]:
    chains = events = expected = 0
    current, previous = None, GENESIS
    with closing(_event_rows(after)) as rows:
        for chain, number, at, kind, actor, data, digest, stored, length, salt, customer, words, erased in rows:
            if chain != current:
                current, expected, previous, chains = chain, number, _base(chain, number), chains + 1
            if number != expected:
                raise Broken.event(chain, expected, _("it is missing"))
            # SQLite gives a time without its zone, or None for what is no time.
            previous = at and event_hash(
                previous, chain, number, at if at.tzinfo else at.replace(tzinfo=UTC), kind, actor, data, digest
            )
            if previous != stored:
                raise Broken.event(chain, number, _("it does not match its hash"))
            if length is None or number > length:
                raise Broken.event(chain, number, _("it lies beyond its chain's head"))
            if digest != ("" if salt is None else personal_digest(salt, customer, words)) and erased != stored:
                raise Broken.event(chain, number, _("its personal data was changed, or removed without an erasure"))
            expected, events = expected + 1, events + 1
    return chains, events


def _in_scope(rows: QuerySet[Any], field: str, after: int) -> QuerySet[Any]:
    if not after:
        return rows
    moved = SealedHead.objects.filter(seal__gt=after).values("chain")
    return rows.filter(**{f"{field}__in": moved.union(Chain.objects.filter(rests_since=None).values("name"))})


def _check_tombstones(trusted: Trusted, after: int) -> None:
    for row in _in_scope(Tombstone.objects.all(), "chain", after).values().iterator(BATCH):
        SignedTombstone(**row).check(trusted)


def _check_expired_are_gone(after: int) -> None:
    """A tombstone excuses the sealed heads below it, so nothing vouches for a row that is found there."""
    expired = Tombstone.objects.filter(chain=OuterRef("chain"), kind=Tombstone.EXPIRED, number__gte=OuterRef("number"))
    for rows, cause in (
        (AuditEvent.objects.all(), _("it is there, though a tombstone says that it expired")),
        (PersonalData.objects.all(), _("it has personal data, though a tombstone says that it expired")),
    ):
        if row := _in_scope(rows, "chain", after).filter(Exists(expired)).order_by("chain", "number").first():
            raise Broken.event(row.chain, row.number, cause)


def _unmatched(heads: QuerySet[Any], field: str) -> Any:
    """The first head that is neither an event's hash nor under a tombstone."""
    event = AuditEvent.objects.filter(chain=OuterRef(field), number=OuterRef("length"), hash=OuterRef("head"))
    expired = Tombstone.objects.filter(chain=OuterRef(field), kind=Tombstone.EXPIRED, number__gte=OuterRef("length"))
    return heads.filter(~Exists(event), ~Exists(expired), length__gt=0).order_by(field, "length").first()


def _name_the_event(chain: str, length: int, cause: str) -> Broken:
    last = AuditEvent.objects.filter(chain=chain).aggregate(n=Max("number"))["n"] or _last_expired(chain)
    return Broken.event(chain, last + 1, _("it is missing")) if last < length else Broken.event(chain, length, cause)


def _check_heads(after: int) -> None:
    if sealed := _unmatched(_in_scope(SealedHead.objects.all(), "chain", after), "chain"):
        cause = _("it, or an event before it, is not what seal %(number)s signed") % {"number": sealed.seal}
        raise _name_the_event(sealed.chain, sealed.length, cause)
    if chain := _unmatched(_in_scope(Chain.objects.all(), "name", after), "name"):
        raise _name_the_event(chain.name, chain.length, _("it does not match its chain's head"))


def _trees(after: int) -> Iterator[tuple[int, str]]:
    leaves = SealedHead.objects.filter(seal__gt=after).order_by("seal", "position").values("seal", *Head.model_fields)
    for number, rows in groupby(leaves.iterator(BATCH), lambda row: row.pop("seal")):
        yield number, Tree(Head(**row).leaf for row in rows).root


def _check_seals(trusted: Trusted, since: SignedSeal | None) -> int:
    first = number = since.number if since else 0
    previous = since.digest if since else GENESIS
    trees = _trees(first)
    for row in Seal.objects.filter(number__gt=first).order_by("number").values().iterator(BATCH):
        seal, number = SignedSeal(**row), number + 1
        if seal.number != number:
            raise Broken.seal(number, _("it is missing"))
        seal.check(trusted)
        if seal.previous != previous:
            raise Broken.seal(number, _("it does not follow the seal before it"))
        if next(trees, None) != (number, seal.root):
            raise Broken.seal(number, _("its heads are not the ones that it signed"))
        previous = seal.digest
    if next(trees, None):
        raise Broken.seal(number + 1, _("it is missing"))
    return number - first


def _check_none_is_passed_over(after: int) -> None:
    sealed = SealedHead.objects.filter(chain=OuterRef("name"), length=OuterRef("length"))
    resting = _in_scope(Chain.objects.filter(rests_since__isnull=False, length__gt=0), "name", after)
    if chain := resting.filter(~Exists(sealed)).order_by("name").first():
        raise Broken.event(chain.name, chain.length, _("the seal that covered it is missing"))
