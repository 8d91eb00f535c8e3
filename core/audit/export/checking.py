"""Checks exported files with a public key and no database, one seal at a time."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from django.utils.translation import gettext as _

from core.audit.broken import Broken
from core.audit.documents import Document, Event, Head, SignedSeal, SignedTombstone, check_events
from core.audit.hashing import GENESIS
from core.audit.keys import Trusted
from core.audit.merkle import Tree
from core.audit.models import Tombstone
from core.errors import Missing
from core.formats.jsontext import loads

TYPES: dict[str, type[Document]] = {"seal": SignedSeal, "head": Head, "event": Event, "tombstone": SignedTombstone}


class Checked(NamedTuple):
    first: int
    last: int
    events: int


@dataclass
class Stretch:
    head: Head
    events: list[Event] = field(default_factory=list)
    tombstone: SignedTombstone | None = None

    def check(self, trusted: Trusted) -> None:
        head, gone = self.head, self.tombstone
        if gone:
            gone.check(trusted)
        expired = gone and (gone.chain, gone.kind) == (head.chain, Tombstone.EXPIRED) and gone.number >= head.length
        if self.events or not expired:
            check_events(self.events, start=head.start, base=head.base, to=head)


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for each in sorted(path.iterdir()):
        if each.is_dir() or each.suffix == ".jsonl":
            yield from _files(each)


def _seals_in(file: Path) -> Iterator[tuple[SignedSeal, list[Stretch]]]:
    seal: SignedSeal | None = None
    stretches: list[Stretch] = []
    with file.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                fields = loads(line)
                kind = TYPES[fields.pop("type")]
                document = kind.model_validate({k: v for k, v in fields.items() if k not in ("seal", "line")})
            except (ValueError, KeyError, TypeError, AttributeError):
                document = None
            match document:
                case SignedSeal():
                    if seal:
                        yield seal, stretches
                    seal, stretches = document, []
                case Head() if seal:
                    stretches.append(Stretch(document))
                case Event() if stretches:
                    stretches[-1].events.append(document)
                case SignedTombstone() if stretches:
                    stretches[-1].tombstone = document
                case _:
                    place = {"number": number, "file": file}
                    raise Broken(_("line %(number)s of %(file)s: it is not a line of an export") % place)
    if seal:
        yield seal, stretches


def _nothing_in(path: Path) -> Missing:
    return Missing(_("There is no exported seal in %(path)s.") % {"path": path})


def last_seal(path: Path) -> SignedSeal:
    """Of a file, or of a folder's last file. Its signature is not checked yet."""
    last = max(_files(path), default=None)
    seal = max((seal for seal, _stretches in _seals_in(last)), key=lambda s: s.number, default=None) if last else None
    if seal is None:
        raise _nothing_in(path)
    return seal


def check(path: Path, trusted: Trusted, *, forks: Collection[int] = ()) -> Checked:
    """`forks` are the seals at which the log is known to have begun again, after a restore."""
    first = last = events = 0
    before: set[str] = set()
    beside: dict[str, str] = {}
    for file in _files(path):
        for seal, stretches in _seals_in(file):
            seal.check(trusted)
            if not first:
                first, last, before = seal.number, seal.number, {GENESIS if seal.number == 1 else seal.previous}
            elif seal.number == last + 1:
                last, before, beside = seal.number, set(beside), {}
            elif seal.number != last:
                raise Broken.seal(last + 1, _("it is missing"))
            if seal.previous not in before:
                raise Broken.seal(seal.number, _("it does not follow the seal before it"))
            if seal.previous in beside.values() and seal.digest not in beside and seal.number not in forks:
                raise Broken.seal(seal.number, _("there are two, so the database was restored or cut back"))
            if Tree(each.head.leaf for each in stretches).root != seal.root:
                raise Broken.seal(seal.number, _("its heads are not the ones that it signed"))
            for each in stretches:
                each.check(trusted)
                events += len(each.events)
            beside[seal.digest] = seal.previous
    if not first:
        raise _nothing_in(path)
    return Checked(first, last, events)
