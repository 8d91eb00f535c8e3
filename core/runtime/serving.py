"""The web server, with or without a worker in its process."""

from collections.abc import Callable
from contextlib import ExitStack

from core.runtime import server, sql, worker


def serve(host: str, port: int, *, with_worker: bool, on_ready: Callable[[], None]) -> None:
    sql.release()
    with ExitStack() as running:

        def ready() -> None:
            # No sooner: until the server handles SIGTERM, that signal would kill the worker in mid-write.
            if with_worker:
                running.enter_context(worker.working())
            on_ready()

        server.serve(host, port, ready)
