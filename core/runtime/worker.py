"""A Celery worker and the periodic jobs, beside whatever else the process does."""

import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from celery import current_app

from core.runtime import periodic
from core.runtime.queues import queues


def _consume() -> None:
    try:
        current_app.WorkController(
            hostname=f"countersign-{os.getpid()}@{socket.gethostname()}",
            pool_cls="threads",
            # One drainer for each queue, and one thread to pass on further wake-ups.
            concurrency=len(queues) + 1,
            without_heartbeat=True,
            without_mingle=True,
            without_gossip=True,
        ).start()
    finally:
        # A process that can no longer be woken must not look alive to its supervisor.
        if threading.main_thread().is_alive():
            os.kill(os.getpid(), signal.SIGTERM)


@cache
def _start_consumer() -> None:
    threading.Thread(target=_consume, name="countersign-celery", daemon=True).start()


@contextmanager
def working() -> Iterator[None]:
    """On leaving, finishes what it has claimed, so that a planned stop leaves no outcome unknown."""
    stop = threading.Event()
    timers = [threading.Thread(target=periodic.repeat, args=(job, stop), daemon=True) for job in periodic.jobs]
    for queue in queues.values():
        queue.resume()
    _start_consumer()
    for timer in timers:
        timer.start()
    try:
        yield
    finally:
        for queue in queues.values():
            queue.pause()
        stop.set()
        for timer in timers:
            timer.join()
