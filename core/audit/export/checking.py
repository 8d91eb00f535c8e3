"""Checks exported files with a public key and no database, one seal at a time."""

from collections.abc import Iterator, Sequence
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
PLACE = ("seal", "digest", "line")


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


class Histories:
    """Follows seals in the order of their numbers. Each of `forks` allows one more history to begin at that seal."""

    def __init__(self, forks: Sequence[int]) -> None:
        self.first = self.last = 0
        self._forks = list(forks)
        self._before: dict[str, SignedSeal] = {}
        self._beside: dict[str, SignedSeal] = {}
        self._ends: dict[str, SignedSeal] = {}

    @property
    def ends(self) -> list[SignedSeal]:
        """The last seal of each history."""
        return list(self._ends.values())

    def add(self, seal: SignedSeal) -> None:
        if not self.first:
            self.first = self.last = seal.number
        elif seal.number == self.last + 1:
            self.last, self._before, self._beside = seal.number, self._beside, {}
        elif seal.number != self.last:
            raise Broken.seal(self.last + 1, _("it is missing"))
        if not self._follows(seal):
            raise Broken.seal(seal.number, _("it does not follow the seal before it"))
        digest = seal.digest
        if digest not in self._beside and self._has_sibling(seal) and not self._take_fork(seal.number, seal.number):
            raise Broken.seal(seal.number, _("there are two, so the database was restored or cut back"))
        self._ends.pop(seal.previous, None)
        self._beside[digest] = self._ends[digest] = seal

    def _follows(self, seal: SignedSeal) -> bool:
        if seal.number == 1:
            return seal.previous == GENESIS
        if seal.number > self.first:
            return seal.previous in self._before
        # The export may begin after its histories have parted.
        return not self._beside or self._has_sibling(seal) or self._take_fork(1, seal.number - 1)

    def _has_sibling(self, seal: SignedSeal) -> bool:
        return any(each.previous == seal.previous for each in self._beside.values())

    def _take_fork(self, least: int, most: int) -> bool:
        for fork in self._forks:
            if least <= fork <= most:
                self._forks.remove(fork)
                return True
        return False


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for each in sorted(path.iterdir()):
        if each.is_dir() or each.suffix == ".jsonl":
            yield from _files(each)


def _document(line: bytes) -> Document | None:
    try:
        fields = loads(line)
        kind = TYPES[fields.pop("type")]
        return kind.model_validate({k: v for k, v in fields.items() if k not in PLACE})
    except (ValueError, KeyError, TypeError, AttributeError):
        return None


def _not_a_line(number: int, file: Path) -> Broken:
    return Broken(_("line %(number)s of %(file)s: it is not a line of an export") % {"number": number, "file": file})


def _seals_alone(file: Path) -> Iterator[SignedSeal]:
    with file.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            # Only a seal has this field, so most lines need no parsing.
            if number == 1 or b'"previous"' in line:
                if (document := _document(line)) is None:
                    raise _not_a_line(number, file)
                if isinstance(document, SignedSeal):
                    yield document


def _seals_in(file: Path) -> Iterator[tuple[SignedSeal, list[Stretch]]]:
    seal: SignedSeal | None = None
    stretches: list[Stretch] = []
    with file.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            document = _document(line)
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
                    raise _not_a_line(number, file)
    if seal:
        yield seal, stretches


def _nothing_in(path: Path) -> Missing:
    return Missing(_("There is no exported seal in %(path)s.") % {"path": path})


def last_seal(path: Path, trusted: Trusted, *, forks: Sequence[int] = ()) -> SignedSeal:
    """Of the history that was signed last. The database has no say in which that is, since it is what is in doubt."""
    histories = Histories(forks)
    for file in _files(path):
        for seal in _seals_alone(file):
            histories.add(seal)
    if not histories.ends:
        raise _nothing_in(path)
    for seal in histories.ends:
        seal.check(trusted)
    return max(histories.ends, key=lambda seal: (seal.at, seal.number))


def check(path: Path, trusted: Trusted, *, forks: Sequence[int] = ()) -> Checked:
    """`forks` are the seals at which the log is known to have begun again, one for each restore."""
    histories, events = Histories(forks), 0
    for file in _files(path):
        for seal, stretches in _seals_in(file):
            seal.check(trusted)
            histories.add(seal)
            if Tree(each.head.leaf for each in stretches).root != seal.root:
                raise Broken.seal(seal.number, _("its heads are not the ones that it signed"))
            for each in stretches:
                each.check(trusted)
                events += len(each.events)
    if not histories.ends:
        raise _nothing_in(path)
    return Checked(histories.first, histories.last, events)
