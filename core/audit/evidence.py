"""A chain with all that it takes to check it away from the database."""

from collections import defaultdict
from collections.abc import Collection
from typing import Annotated

from django.utils.translation import gettext as _
from pydantic import Field

from core.audit.broken import Broken
from core.audit.documents import Document, Event, Head, SignedSeal, SignedTombstone, check_events
from core.audit.hashing import GENESIS, personal_digest
from core.audit.keys import Trusted
from core.audit.merkle import Tree, root_from
from core.audit.models import AuditEvent, PersonalData, Seal, SealedHead, Tombstone
from core.audit.snapshot import snapshot


class PersonalPart(Document):
    number: int
    salt: str
    customer_id: str
    data: str


class Evidence(Document):
    """A chain up to its latest sealed head, and the path from that head to the seal's root."""

    events: list[Event]
    tombstones: list[SignedTombstone]
    personal: list[PersonalPart]
    head: Head
    position: int
    path: list[Annotated[str, Field(pattern="^[0-9a-f]{64}$")]]
    seal: SignedSeal

    def check(self, trusted: Trusted) -> None:
        chain, start, base = self.head.chain, 0, GENESIS
        self.seal.check(trusted)
        if root_from(self.head.leaf, self.position, self.seal.size, self.path) != self.seal.root:
            raise Broken.seal(self.seal.number, _("its heads are not the ones that it signed"))
        for tombstone in self.tombstones:
            tombstone.check(trusted)
            if (tombstone.chain, tombstone.kind) == (chain, Tombstone.EXPIRED):
                start, base = max((start, base), (tombstone.number, tombstone.hash))
        check_events(self.events, start=start, base=base, to=self.head)
        digests = {event.number: event.personal_digest for event in self.events}
        for part in self.personal:
            if personal_digest(part.salt, part.customer_id, part.data) != digests.get(part.number):
                raise Broken.event(chain, part.number, _("its personal data was changed"))


def heads_of(seal: int) -> list[Head]:
    return [Head(**row) for row in SealedHead.objects.filter(seal=seal).order_by("position").values(*Head.model_fields)]


def gather(chains: Collection[str], *, personal: bool = False) -> dict[str, Evidence]:
    """Nothing is checked yet. A chain that no seal covers is left out."""
    events, tombstones, parts = defaultdict(list), defaultdict(list), defaultdict(list)
    with snapshot():
        heads = {head.chain: head for head in SealedHead.objects.filter(chain__in=chains).order_by("length")}
        seals = Seal.objects.in_bulk({head.seal for head in heads.values()})
        trees = {number: Tree(head.leaf for head in heads_of(number)) for number in seals}
        for event in AuditEvent.objects.filter(chain__in=heads).order_by("number"):
            if event.number <= heads[event.chain].length:
                events[event.chain].append(Event.model_validate(event))
        for tombstone in Tombstone.objects.filter(chain__in=heads).order_by("number"):
            tombstones[tombstone.chain].append(SignedTombstone.model_validate(tombstone))
        for part in PersonalData.objects.filter(chain__in=heads if personal else []).order_by("number"):
            if part.number <= heads[part.chain].length:
                parts[part.chain].append(PersonalPart.model_validate(part))
    return {
        chain: Evidence(
            events=events[chain],
            tombstones=tombstones[chain],
            personal=parts[chain],
            head=Head.model_validate(head),
            position=head.position,
            path=trees[head.seal].path(head.position),
            seal=SignedSeal.model_validate(seals[head.seal]),
        )
        for chain, head in heads.items()
        if head.seal in seals
    }
