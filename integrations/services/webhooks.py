"""Events for the calling system, signed as Standard Webhooks."""

import base64
import binascii
import hmac
import os
import time
from typing import Any, NamedTuple

import httpx
from django.core import checks
from django.core.exceptions import ImproperlyConfigured

from core.formats.jsontext import canonical
from integrations.services import registry
from integrations.services.failures import NotNow
from integrations.transport import variables
from integrations.transport.caller import Caller, standing_headers

URL, SECRET = "COUNTERSIGN_WEBHOOK_URL", "COUNTERSIGN_WEBHOOK_SECRET"


class Endpoint(NamedTuple):
    url: str
    keys: list[bytes]


def _key(secret: str) -> bytes:
    try:
        key = base64.b64decode(secret.removeprefix("whsec_"), validate=True)
    except binascii.Error:
        key = b""
    if not 24 <= len(key) <= 64:
        raise ImproperlyConfigured(f"{SECRET} must be whsec_ and then 24 to 64 random bytes in base64.")
    return key


def _configured() -> Endpoint | None:
    if not (os.environ.get(URL) or os.environ.get(SECRET)):
        return None
    # Several secrets, while the receiver moves from one to the next.
    return Endpoint(variables.url(URL), [_key(each) for each in variables.secret(SECRET).get_secret_value().split()])


def endpoint() -> Endpoint | None:
    return registry.shared(URL, _configured)


def signature(key: bytes, message_id: str, timestamp: str, body: str) -> str:
    return "v1," + base64.b64encode(hmac.digest(key, f"{message_id}.{timestamp}.{body}".encode(), "sha256")).decode()


def send(message_id: str, event: dict[str, Any]) -> None:
    """Raises a VendorFailure unless the receiver answers 2xx."""
    if (to := endpoint()) is None:
        raise NotNow(f"{URL} is not set")
    body, timestamp = canonical(event), str(int(time.time()))
    headers = {
        "Content-Type": "application/json",
        "webhook-id": message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": " ".join(signature(key, message_id, timestamp, body) for key in to.keys),
    }
    reply = Caller(standing_headers()).send(httpx.Request("POST", to.url, headers=headers, content=body.encode()))
    if not reply.ok:
        raise reply.unlisted_failure(f"the webhook's receiver answered HTTP {reply.status}")


@checks.register()
def check_endpoint(**_: Any) -> list[checks.CheckMessage]:
    try:
        _configured()
    except ImproperlyConfigured as error:
        return [checks.Error(str(error), id="integrations.E010")]
    return []
