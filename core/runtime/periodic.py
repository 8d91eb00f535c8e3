"""Jobs that every worker runs on a timer. Each is safe to run at once on many, so no scheduler can be lost."""

import logging
import threading
from collections.abc import Callable

from django.db import connection

from core.runtime import sql

Job = Callable[[], None]
log = logging.getLogger(__name__)
jobs: dict[Job, float] = {}


def every(seconds: float) -> Callable[[Job], Job]:
    def register(job: Job) -> Job:
        jobs[job] = seconds
        return job

    return register


def repeat(job: Job, stop: threading.Event) -> None:
    while not stop.wait(jobs[job]):
        try:
            job()
        except Exception:
            log.exception("The job %s failed, and will run again.", job.__name__)
        finally:
            sql.release()
    connection.close()
