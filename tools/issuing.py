"""Only `approvals.decisions` may import this. import-linter holds every other module to that."""

import time

from tools.permits import Permit, seal_of
from tools.writes import Write

VALID_SECONDS = 10


def issue(write: Write, *, key: str, decision_id: str) -> Permit:
    expires = time.time() + VALID_SECONDS
    return Permit(key, decision_id, expires, seal_of(write, key, decision_id, expires))
