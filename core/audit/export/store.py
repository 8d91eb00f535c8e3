from typing import Protocol

from core.audit.documents import SignedSeal


class NotStored(Exception):
    """Says why, for staff, and holds no secret."""


class Store(Protocol):
    name: str
    """Says where it is. A store with a new name is filled from the first seal."""

    def put(self, seal: SignedSeal, lines: list[bytes]) -> None:
        """Returns once every line is safely stored, or raises NotStored. Repeating it does no harm."""
