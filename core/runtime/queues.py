"""Work lives in the database. A Celery message only says that a queue has some, so it may be lost or repeated."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Generic, TypeVar

from celery import shared_task
from django.conf import settings
from django.db import transaction

from core.runtime import sql

T = TypeVar("T")
log = logging.getLogger(__name__)
queues: dict[str, "Queue[Any]"] = {}

COALESCE_SECONDS = 0.01


class Queue(Generic[T]):
    """Claims only as many items as it has free threads, so a slow one holds up no other."""

    def __init__(
        self,
        name: str,
        *,
        is_due: Callable[[], bool],
        claim: Callable[[int], Sequence[T]],
        run: Callable[[T], None],
    ) -> None:
        self.name, self.is_due, self._claim, self._run = name, is_due, claim, run
        self._changed = threading.Condition()
        self._running: dict[int, T] = {}
        self._draining = self._look_again = self._paused = False
        self._threads = ThreadPoolExecutor(settings.WORKER_CONCURRENCY, f"countersign-{name}")
        self._wanted = threading.Event()
        self._publisher: threading.Thread | None = None
        queues[name] = self

    def wake(self) -> None:
        """Tells the workers, once the open transaction commits. It neither waits for the broker nor fails."""
        if transaction.get_connection().in_atomic_block:
            transaction.on_commit(self.wake)
            return
        self._wanted.set()
        with self._changed:
            if self._publisher is None:
                self._publisher = threading.Thread(target=self._publish, daemon=True)
                self._publisher.start()

    def _publish(self) -> None:
        while self._wanted.wait():
            self._wanted.clear()
            try:
                drain.apply_async((self.name,), retry=False)
            except Exception as error:
                log.warning(
                    "The broker is not taking wake-ups (%s). The sweeper will repeat them.",
                    type(error).__name__,
                )
                time.sleep(1)
            time.sleep(COALESCE_SECONDS)

    def drain(self) -> None:
        """Starts due items until none is left. One thread of a process does this at a time."""
        with self._changed:
            self._look_again = True
            if self._draining:
                return
            self._draining = True
        try:
            while room := self._wait_for_room():
                items = self._claim(room)
                with self._changed:
                    self._look_again |= len(items) == room
                    for item in items:
                        self._running[id(item)] = item
                        self._threads.submit(self._run_and_leave, item)
        except BaseException:
            with self._changed:
                self._draining = False
                self._changed.notify_all()
            raise

    def _wait_for_room(self) -> int:
        """Gives 0, having stepped down as drainer, when there is no reason to look again."""
        with self._changed:
            self._changed.wait_for(lambda: len(self._running) < settings.WORKER_CONCURRENCY)
            self._draining = self._look_again and not self._paused
            self._look_again = False
            self._changed.notify_all()
            return settings.WORKER_CONCURRENCY - len(self._running) if self._draining else 0

    def _run_and_leave(self, item: T) -> None:
        try:
            self._run(item)
        except Exception:
            log.exception("An item of the %s queue failed. It is due again when its lease ends.", self.name)
        finally:
            with self._changed:
                del self._running[id(item)]
                self._changed.notify_all()
            sql.release()

    def run_due(self) -> int:
        """Runs what is due in this thread, for a caller that has no worker. Gives the number run."""
        count = 0
        while items := self._claim(1):
            self._run(items[0])
            count += 1
        return count

    def running(self) -> list[T]:
        with self._changed:
            return list(self._running.values())

    def resume(self) -> None:
        self._paused = False

    def pause(self) -> None:
        """Claims nothing more, and returns when what was claimed has finished."""
        with self._changed:
            self._paused = True
            self._changed.wait_for(lambda: not self._running and not self._draining)


@shared_task(name="countersign.drain", ignore_result=True)
def drain(name: str) -> None:
    queues[name].drain()
