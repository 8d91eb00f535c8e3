"""The bulk API. It answers HTTP 200 even when it has refused documents, so each item's status is read."""

from collections.abc import Iterator
from functools import cached_property
from ssl import SSLContext
from typing import Any

import httpx
from pydantic import BaseModel, ValidationError

from core.audit.documents import SignedSeal
from core.audit.export.store import NotStored
from core.formats.jsontext import canonical

MOST_BYTES = 5_000_000
TIMEOUT = httpx.Timeout(30, connect=3)


class Item(BaseModel):
    status: int
    error: dict[str, Any] = {}

    @property
    def is_stored(self) -> bool:
        """A conflict means that an earlier try stored this very line."""
        return self.status == 201 or (self.status, self.error.get("type")) == (409, "version_conflict_engine_exception")


class Result(BaseModel):
    create: Item


class Reply(BaseModel):
    items: list[Result]


def _batches(actions: list[bytes]) -> Iterator[list[bytes]]:
    batch: list[bytes] = []
    size = 0
    for action in actions:
        if batch and size + len(action) > MOST_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(action)
        size += len(action)
    yield batch


class Elasticsearch:
    def __init__(self, url: str, index: str, api_key: str | None) -> None:
        address = httpx.URL(f"{url.rstrip('/')}/{index}")
        # httpx logs the address of each request, so the password is taken out of it.
        self.name = str(address.copy_with(userinfo=b""))
        self._auth = (address.username, address.password) if address.username else None
        self._headers = {"Content-Type": "application/x-ndjson"}
        if api_key:
            self._headers["Authorization"] = f"ApiKey {api_key}"

    @cached_property
    def _tls(self) -> SSLContext:
        """Loading the trusted certificates takes longer than a request."""
        return httpx.create_ssl_context()

    def put(self, seal: SignedSeal, lines: list[bytes]) -> None:
        # `create` never overwrites, so the credentials need no right to change or delete.
        digest = seal.digest[:32]
        actions = [
            canonical({"create": {"_id": f"{digest}-{n}"}}).encode() + b"\n" + line for n, line in enumerate(lines, 1)
        ]
        with httpx.Client(auth=self._auth, headers=self._headers, timeout=TIMEOUT, verify=self._tls) as client:
            for batch in _batches(actions):
                self._send(client, batch)

    def _send(self, client: httpx.Client, batch: list[bytes]) -> None:
        try:
            response = client.post(f"{self.name}/_bulk", content=b"".join(batch))
        except httpx.HTTPError as error:
            raise NotStored(f"It could not be reached ({type(error).__name__}).") from None
        if response.status_code == 413 and len(batch) > 1:
            self._send(client, batch[: len(batch) // 2])
            self._send(client, batch[len(batch) // 2 :])
            return
        if response.status_code != 200:
            raise NotStored(f"It answered HTTP {response.status_code}.")
        try:
            items = [result.create for result in Reply.model_validate_json(response.content).items]
        except ValidationError:
            raise NotStored("Its answer is not that of the bulk API.") from None
        if len(items) != len(batch):
            raise NotStored(f"It answered for {len(items)} of {len(batch)} documents.")
        if refused := [item for item in items if not item.is_stored]:
            first = refused[0]
            cause = f"{first.status} {first.error.get('type')}: {first.error.get('reason')}"
            raise NotStored(f"It refused {len(refused)} of {len(batch)} documents ({cause}).")
