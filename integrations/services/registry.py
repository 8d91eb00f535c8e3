"""The services, the backends that apps have registered for them, and the environment's choice among those."""

import os
from collections.abc import Callable, Hashable
from threading import RLock
from typing import Any, NamedTuple, TypeVar

from django.core.exceptions import ImproperlyConfigured

from integrations.services.chat import ModelClient
from integrations.services.messages import MessageClient
from integrations.services.orders import OrderClient
from integrations.services.refunds import RefundClient

T = TypeVar("T")


class Service(NamedTuple):
    name: str
    real: str
    """The backend that `real` stands for."""

    def variable(self, setting: str) -> str:
        return f"COUNTERSIGN_{self.name.upper()}_{setting}"


class Backend(NamedTuple):
    client: Any
    simulated: bool = False


class NotConfigured(Exception):
    """The backend has been given no settings at all. Wrong settings are ImproperlyConfigured."""


SERVICES: dict[type, Service] = {
    OrderClient: Service("orders", real="rest"),
    RefundClient: Service("refunds", real="rest"),
    MessageClient: Service("messages", real="rest"),
    ModelClient: Service("model", real="openai"),
}

_builders: dict[tuple[type, str], Callable[[], Backend]] = {}
_shared: dict[Hashable, Any] = {}
_lock = RLock()


def register(name: str, contract: type, builder: Callable[[], Backend]) -> None:
    """Call it from an AppConfig's `ready`. `builder` reads settings and must not touch the network."""
    _builders[contract, name] = builder


def build(contract: type) -> Backend:
    """A new backend, as the environment now stands. Raises NotConfigured or ImproperlyConfigured."""
    service = SERVICES[contract]
    variable = service.variable("BACKEND") if os.environ.get(service.variable("BACKEND")) else "SERVICES_BACKEND"
    choice = os.environ.get(variable) or "real"
    builder = _builders.get((contract, service.real if choice == "real" else choice))
    if builder is None:
        names = ", ".join(sorted({"real"} | {name for served, name in _builders if served is contract}))
        raise ImproperlyConfigured(f"{variable} is {choice!r}, but the backends for {service.name} are: {names}.")
    try:
        return builder()
    except NotConfigured as lack:
        if choice == "real":
            raise
        raise ImproperlyConfigured(f"{variable} is {choice!r}, but {lack}.") from None


def shared(key: Hashable, make: Callable[[], T]) -> T:
    """One object per key for the whole process, such as a token cache that several services use."""
    if key not in _shared:
        with _lock:
            if key not in _shared:
                _shared[key] = make()
    return _shared[key]


def forget() -> None:
    with _lock:
        _shared.clear()
