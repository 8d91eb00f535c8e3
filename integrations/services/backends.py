"""The process's client for each service, built from the environment at first use."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

from django.core.exceptions import ImproperlyConfigured

from integrations.services import registry
from integrations.services.chat import ModelClient
from integrations.services.failures import NotNow
from integrations.services.orders import OrderClient
from integrations.services.refunds import RefundClient
from integrations.services.registry import SERVICES, Backend, NotConfigured

T = TypeVar("T")


def _is_simulated(contract: type, source: Callable[[type], Backend]) -> bool:
    with suppress(NotConfigured, ImproperlyConfigured):
        return source(contract).simulated
    return False


def vetted(contract: type, source: Callable[[type], Backend]) -> Backend:
    """The backend, unless it pays real money on a simulation's facts or verdict."""
    backend = source(contract)
    if contract is RefundClient and not backend.simulated:
        mixed = [SERVICES[other].name for other in (OrderClient, ModelClient) if _is_simulated(other, source)]
        if mixed:
            raise ImproperlyConfigured(
                f"The refund backend is real, and these are a mock or the sandbox: {', '.join(mixed)}. "
                "A simulation must not inform or approve a real refund."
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
    return [service.name for contract, service in SERVICES.items() if _is_simulated(contract, _cached)]


def reset() -> None:
    """Forgets the clients, their tokens and the mocks' world."""
    registry.forget()
