"""Sockets that obey one deadline. httpx's time-outs are per read, so a dripping reply never meets them."""

import ssl
import time
from collections.abc import Iterable
from concurrent.futures import Future
from typing import Any

import httpcore

from integrations.services import deadline

CONNECT_SECONDS = 3.0
# httpcore restarts its time-out on each partial send; a slice this small goes whole.
SLICE_BYTES = 4096


def _discard(late: Future[httpcore.NetworkStream]) -> None:
    if late.exception() is None:
        late.result().close()


class Wire(httpcore.NetworkBackend):
    """The network as one connection sees it, during one call at a time."""

    def __init__(self) -> None:
        self.begin(0.0)

    def begin(self, ends: float) -> None:
        self.ends = ends
        self.connect_ends = min(ends, time.monotonic() + CONNECT_SECONDS)
        self.sent = False

    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore.NetworkStream:
        seconds = deadline.left(self.connect_ends)
        # Looking up a name obeys no time-out.
        attempt = deadline.in_background(lambda: httpcore.SyncBackend().connect_tcp(host, port, seconds))
        try:
            return Stream(attempt.result(seconds), self)
        except TimeoutError:
            attempt.add_done_callback(_discard)
            raise


class Stream(httpcore.NetworkStream):
    def __init__(self, inner: httpcore.NetworkStream, wire: Wire) -> None:
        self._inner = inner
        self._wire = wire

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._inner.read(max_bytes, deadline.left(self._wire.ends))

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        for start in range(0, len(buffer), SLICE_BYTES):
            seconds = deadline.left(self._wire.ends)
            self._wire.sent = True
            self._inner.write(buffer[start : start + SLICE_BYTES], seconds)

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        try:
            seconds = deadline.left(self._wire.connect_ends)
        except TimeoutError:
            self.close()
            raise
        return Stream(self._inner.start_tls(ssl_context, server_hostname, seconds), self._wire)

    def close(self) -> None:
        self._inner.close()

    def get_extra_info(self, info: str) -> Any:
        return self._inner.get_extra_info(info)
