from collections.abc import Iterable

from django.utils import timezone

from core.audit import keys
from core.audit.documents import SignedTombstone
from core.audit.models import Tombstone

REMOVALS = "removals"
"""The chain that records each erasure and expiry. Its lock makes them take turns."""


def leave(kind: str, places: Iterable[tuple[str, int, str]], actor: str) -> None:
    """Signs one for each chain, number and hash. Only then does the database let what they cover be deleted."""
    signer, at = keys.signer(), timezone.now()
    made = (
        SignedTombstone(chain=chain, kind=kind, number=number, hash=digest, at=at, actor=actor).signed(signer)
        for chain, number, digest in places
    )
    Tombstone.objects.bulk_create((Tombstone(**each.model_dump()) for each in made), batch_size=500)
