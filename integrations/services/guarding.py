"""Puts a service's breaker around any adapter's client, and says how each breaker stands."""

from datetime import datetime
from functools import partial
from inspect import getmembers, isfunction
from typing import Any, Literal, NamedTuple

from core.runtime import sql
from integrations.models import Breaker
from integrations.services.breaker import CircuitBreaker
from integrations.services.registry import SERVICES


class Guarded:
    """Stands in for the client, so an adapter's calls to itself never meet the breaker half-way through a write."""

    def __init__(self, contract: type, client: Any) -> None:
        self._client = client
        self._breaker = CircuitBreaker(SERVICES[contract].name)
        # Made once, since a caller may remember an answer by the method that gave it.
        for name, _ in getmembers(contract, isfunction):
            setattr(self, name, partial(self._call, name))

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self._client)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._client, name)

    def _call(self, name: str, /, *arguments: Any, **options: Any) -> Any:
        sql.release()
        return self._breaker.call(partial(getattr(self._client, name), *arguments, **options))


class ServiceState(NamedTuple):
    service: str
    state: Literal["closed", "open", "half_open"] = "closed"
    """Half open: the rest is over, and the next call, or one under way, decides."""
    failures: int = 0
    failing_since: datetime | None = None
    rests_until: datetime | None = None
    detail: str = ""


def states() -> list[ServiceState]:
    """One for each service, configured or not. The model has no breaker, so it is always closed."""
    found = {service.name: ServiceState(service.name) for service in SERVICES.values()}
    for row in Breaker.objects.annotate(now=sql.DatabaseNow()):
        state = ServiceState(row.service, "closed", row.failures, row.failing_since, row.rests_until, row.detail)
        if row.rests_until:
            state = state._replace(state="open" if row.now < row.rests_until else "half_open")
        found[row.service] = state
    return list(found.values())
