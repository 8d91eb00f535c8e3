"""Keep-alive connections, each lent to one thread at a time.

httpcore's own pool polls and closes idle connections that another thread may have just been given,
which would turn a healthy write into an unknown outcome.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock

import httpcore
import httpx

from integrations.transport.sockets import Wire

# Below servers' usual 2 to 5 s: a write that crosses the server's close is an unknown outcome.
IDLE_SECONDS = 1.0

_tls = cache(httpx.create_ssl_context)


class Line:
    def __init__(self, origin: httpcore.Origin) -> None:
        self.origin = origin
        self.wire = Wire()
        self.idle_since = 0.0
        self.connection = httpcore.HTTPConnection(
            origin, ssl_context=_tls() if origin.scheme == b"https" else None, network_backend=self.wire
        )


_idle: list[Line] = []
_lock = Lock()


def _take(origin: httpcore.Origin) -> Line | None:
    with _lock:
        while _idle and _idle[0].idle_since < time.monotonic() - IDLE_SECONDS:
            _idle.pop(0).connection.close()
        for place in reversed(range(len(_idle))):
            if _idle[place].origin == origin:
                return _idle.pop(place)
    return None


@contextmanager
def borrow(origin: httpcore.Origin) -> Iterator[Line]:
    # `has_expired` is true of a connection that the server has closed.
    while (line := _take(origin)) and line.connection.has_expired():
        line.connection.close()
    line = line or Line(origin)
    try:
        yield line
    except BaseException:
        line.connection.close()
        raise
    if line.connection.is_available():
        with _lock:
            line.idle_since = time.monotonic()
            _idle.append(line)
