"""The process's client for each service, built from the environment at first use."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

from django.core.exceptions import ImproperlyConfigured

from integrations.services import registry
from integrations.services.failures import NotNow
from integrations.services.messages import MessageClient
from integrations.services.refunds import RefundClient
from integrations.services.registry import SERVICES, Backend, NotConfigured

T = TypeVar("T")

WRITERS = (RefundClient, MessageClient)


def _names(source: Callable[[type], Backend], *, simulated: bool) -> list[str]:
    """Of the services that have a backend of this sort."""
    names = []
    for contract, service in SERVICES.items():
        with suppress(NotConfigured, ImproperlyConfigured):
            if source(contract).simulated == simulated:
                names.append(service.name)
    return names


def vetted(contract: type, source: Callable[[type], Backend]) -> Backend:
    """The backend, unless it would pay real money, or write to real customers, beside a simulation."""
    backend = source(contract)
    if contract in WRITERS and not backend.simulated and (mixed := _names(source, simulated=True)):
        raise ImproperlyConfigured(
            f"Refunds or messages are real, and these are a mock or the sandbox: {', '.join(mixed)}. "
            "A simulation must not inform or approve a real write, or stand in for telling the customer of one."
        )
    return backend


def _cached(contract: type) -> Backend:
    return registry.shared(contract, lambda: registry.build(contract))


# A Callable, since mypy refuses an abstract class for type[T].
def client(contract: Callable[..., T]) -> T:
    """Raises NotNow if the service has no backend that may be used, since nothing was sent."""
    service = cast(type, contract)
    try:
        return registry.shared((service, "vetted"), lambda: vetted(service, _cached)).client
    except (NotConfigured, ImproperlyConfigured) as cause:
        raise NotNow(f"no backend for {SERVICES[service].name}: {cause}") from None


def simulated() -> list[str]:
    """The names of the services that are on a mock or the sandbox."""
    return _names(_cached, simulated=True)


def real() -> list[str]:
    """The names of the services that reach a real vendor."""
    return _names(_cached, simulated=False)


def reset() -> None:
    """Forgets the clients, their tokens and the mocks' world."""
    registry.forget()
