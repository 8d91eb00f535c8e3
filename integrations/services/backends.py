"""The process's client for each service, built from the environment at first use."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from django.core.exceptions import ImproperlyConfigured

from integrations.services import registry
from integrations.services.chat import ModelClient
from integrations.services.failures import NotNow
from integrations.services.guarding import Guarded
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


def _usable(contract: type) -> Any:
    found = vetted(contract, _cached).client
    # A model's failure already sends its task to a person, so there is nothing for a breaker to wait out.
    return found if contract is ModelClient else Guarded(contract, found)


# A Callable, since mypy refuses an abstract class for type[T].
def client(contract: Callable[..., T]) -> T:
    """Raises NotNow if the service has no backend that may be used, since nothing was sent.

    The client's calls raise Resting while the service's circuit breaker is open.
    """
    service = cast(type, contract)
    try:
        return registry.shared((service, "vetted"), lambda: _usable(service))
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
