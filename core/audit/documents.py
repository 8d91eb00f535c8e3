"""What is hashed and signed, apart from any database. Exports and dossiers are made of these."""

import hashlib
from typing import Annotated, Any, ClassVar, Self

from django.utils.translation import gettext as _
from pydantic import AwareDatetime, BaseModel, ConfigDict, PlainSerializer

from core.audit.broken import Broken
from core.audit.hashing import event_hash, timestamp
from core.audit.keys import Signer, Trusted
from core.formats.jsontext import canonical, loads

Time = Annotated[AwareDatetime, PlainSerializer(timestamp, when_used="json")]


class Document(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", from_attributes=True)


class Signed(Document):
    purpose: ClassVar[str]
    """Signed with the rest, so that no signature can be passed off as another kind's."""

    key: str = ""
    signature: str = ""

    @property
    def message(self) -> bytes:
        fields = canonical(self.model_dump(mode="json", exclude={"signature"}))
        return f"countersign {self.purpose} 1\n{fields}".encode()

    def signed(self, signer: Signer) -> Self:
        named = self.model_copy(update={"key": signer.id})
        return named.model_copy(update={"signature": signer.sign(named.message)})

    def doubt(self, trusted: Trusted) -> str:
        return trusted.doubt(self.key, self.signature, self.message)


class SignedSeal(Signed):
    purpose = "seal"

    number: int
    at: Time
    previous: str
    root: str
    size: int

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.message).hexdigest()

    def check(self, trusted: Trusted) -> None:
        if doubt := self.doubt(trusted):
            raise Broken.seal(self.number, doubt)


class SignedTombstone(Signed):
    purpose = "tombstone"

    chain: str
    kind: str
    number: int
    hash: str
    at: Time
    actor: str

    def check(self, trusted: Trusted) -> None:
        if doubt := self.doubt(trusted):
            raise Broken.event(self.chain, self.number, _("its tombstone is not valid: %(cause)s") % {"cause": doubt})


class Head(Document):
    chain: str
    start: int
    base: str
    length: int
    head: str

    @property
    def leaf(self) -> bytes:
        return canonical([self.chain, self.start, self.base, self.length, self.head]).encode()


class Event(Document):
    chain: str
    number: int
    at: Time
    kind: str
    actor: str
    data: str
    personal_digest: str
    hash: str

    @property
    def facts(self) -> dict[str, Any]:
        return loads(self.data)


def check_events(events: list[Event], *, start: int, base: str, to: Head) -> None:
    """Raises Broken unless these are the chain's events after `start`, and lead from `base` to the sealed head."""
    number, previous = start, base
    for event in events:
        number += 1
        if (event.chain, event.number) != (to.chain, number):
            raise Broken.event(to.chain, number, _("it is missing"))
        previous = event_hash(previous, **event.model_dump(exclude={"hash"}))
        if previous != event.hash:
            raise Broken.event(to.chain, number, _("it does not match its hash"))
    if number < to.length:
        raise Broken.event(to.chain, number + 1, _("it is missing"))
    if (number, previous) != (to.length, to.head):
        raise Broken.event(to.chain, number, _("it, or an event before it, is not what was sealed"))
