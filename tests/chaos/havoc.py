"""What goes wrong, in a seeded order. Every kind happens at least once in every run."""

import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from threading import Lock

from kombu.exceptions import OperationalError

from tests.support.live import eventually

OPERATIONS = ("token", "get_order", "refund", "find_refund", "critic", "notify")
FAULTS = {
    "error_before": {},
    "error_after": {},
    "drop_after": {},
    # Past the adapters' time-out of 10 s.
    "delay": {"seconds": 12},
    "refuse": {},
    "reply": {"text": "<html>Service busy</html>"},
}
# Past the lease, and past the lease and the vendor's landing time.
FREEZES = (20, 50)
THAWED_SECONDS = 8
PAUSE_SECONDS = 4


class Havoc:
    def __init__(self, stack, random):
        self.stack, self.random = stack, random
        self.done = Counter()
        self.deck = [self.kill_worker] * 3 + [self.freeze_worker] * 2
        self.deck += [self.kill_web, self.flush_broker, self.restart_broker, self.restart_database]
        self.seconds = len(self.deck) * PAUSE_SECONDS
        self.busy = {process: Lock() for process in (*stack.workers, *stack.webs, stack.broker, stack.database)}

    def arm_faults(self, requests):
        """Every fault of every operation, again and again, each waiting for an order of its own."""
        kinds = [(operation, fault) for operation in OPERATIONS for fault in FAULTS]
        kinds += [("refund", fault) for fault in FAULTS]
        victims = self.random.sample(requests, min(len(requests), max(len(requests) // 20, 2 * len(kinds))))
        for number, request in enumerate(victims):
            operation, fault = kinds[number % len(kinds)]
            order = {} if operation == "token" else {"order_id": request.order["order_id"]}
            if operation == "token" and number >= len(kinds):
                continue
            if operation == "find_refund":
                self.stack.sandbox.fault("refund", "drop_after", **order)
            self.stack.sandbox.fault(operation, fault, **order, **FAULTS[fault])
            self.done["sandbox faults"] += 1

    def wreak(self, until):
        with ThreadPoolExecutor(16) as threads:
            started = []
            while len(started) < len(self.deck) or not until():
                if len(started) % len(self.deck) == 0:
                    self.random.shuffle(self.deck)
                action = self.deck[len(started) % len(self.deck)]
                started.append(threads.submit(action, self.random.randrange(6)))
                self.done[action.__name__.replace("_", " ")] += 1
                time.sleep(PAUSE_SECONDS)
            for action in started:
                action.result()

    def _restart(self, process):
        with self.busy[process]:
            process.restart()

    def _restart_with_the_database_up(self, process):
        """It would refuse to start without one, and leave the retry to its supervisor."""
        with self.busy[process]:
            process.kill()
            with self.busy[self.stack.database]:
                starts = process.times_ready()
                process.restart()
                eventually(lambda: process.is_up() and process.times_ready() > starts, 180)

    def _while_it_waits_for_the_vendor(self):
        """Slow refunds, so that the next blow lands between an intent and its result."""
        self.stack.sandbox.fault("refund", "delay", seconds=2, times=3)
        time.sleep(1)

    def kill_worker(self, pick):
        self._while_it_waits_for_the_vendor()
        self._restart_with_the_database_up(self.stack.workers[pick % 3])

    def freeze_worker(self, pick):
        worker = self.stack.workers[pick % 3]
        if self.busy[worker].acquire(timeout=30):
            self._while_it_waits_for_the_vendor()
            worker.signal(signal.SIGSTOP)
            time.sleep(FREEZES[pick % 2])
            worker.signal(signal.SIGCONT)
            # It must live to do its worst with what it held, before the next blow can kill it.
            time.sleep(THAWED_SECONDS)
            self.busy[worker].release()

    def kill_web(self, pick):
        self._restart_with_the_database_up(self.stack.webs[pick % 2])

    def flush_broker(self, _):
        with self.busy[self.stack.broker], suppress(OperationalError):
            self.stack.broker.flush()

    def restart_broker(self, _):
        self._restart(self.stack.broker)

    def restart_database(self, _):
        self._while_it_waits_for_the_vendor()
        self._restart(self.stack.database)
