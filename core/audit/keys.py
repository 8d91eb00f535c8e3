"""The key that signs, and the keys that are believed. Both come from the settings, never from the database."""

import hashlib
from collections.abc import Iterable

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from django.conf import settings
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from core.audit import config
from core.errors import Declined


def _id(public_key: str) -> str:
    return hashlib.sha256(bytes.fromhex(public_key)).hexdigest()[:16]


class Signer:
    def __init__(self, seed: bytes) -> None:
        self._key = Ed25519PrivateKey.from_private_bytes(seed)
        self.public_key = self._key.public_key().public_bytes_raw().hex()
        self.id = _id(self.public_key)

    def sign(self, message: bytes) -> str:
        return self._key.sign(message).hex()


class Trusted:
    def __init__(self, public_keys: Iterable[str]) -> None:
        self._keys = {_id(each): Ed25519PublicKey.from_public_bytes(bytes.fromhex(each)) for each in public_keys}

    def doubt(self, key: str, signature: str, message: bytes) -> str:
        """Why the signature proves nothing, or "" if it is good."""
        if key not in self._keys:
            return _("it names the key %(key)s, which is not among the trusted public keys") % {"key": ascii(key)}
        try:
            self._keys[key].verify(bytes.fromhex(signature), message)
        except (InvalidSignature, ValueError):
            return _("it does not match its signature")
        return ""


def _own() -> Signer | None:
    if private_key := config.read().private_key:
        return Signer(bytes.fromhex(private_key.get_secret_value()))
    if settings.HAS_SECRET_KEY:
        return Signer(salted_hmac("countersign.audit-seal", "", algorithm="sha256").digest())
    return None


def signer() -> Signer:
    if own := _own():
        return own
    raise Declined(_("There is no key to sign with. Set COUNTERSIGN_AUDIT_PRIVATE_KEY or COUNTERSIGN_SECRET_KEY."))


def trusted(given: Iterable[str] = ()) -> Trusted:
    """Exactly the keys that are given or, without any, the configured ones and our own."""
    if given := list(given):
        return Trusted(given)
    own = _own()
    return Trusted([*config.read().public_keys, *([own.public_key] if own else [])])
