from collections.abc import Callable
from functools import partial

from integrations.mocks.clients import MockMessages, MockModel, MockOrders, MockRefunds
from integrations.mocks.world import World
from integrations.services import registry
from integrations.services.chat import ModelClient
from integrations.services.messages import MessageClient
from integrations.services.orders import OrderClient
from integrations.services.refunds import RefundClient


def world() -> World:
    """The world behind this process's mocks, held in memory."""
    return registry.shared(World, World)


def _build(mock: Callable[[World], object]) -> registry.Backend:
    return registry.Backend(mock(world()), simulated=True)


def register() -> None:
    registry.register("mock", OrderClient, partial(_build, MockOrders))
    registry.register("mock", RefundClient, partial(_build, MockRefunds))
    registry.register("mock", MessageClient, partial(_build, MockMessages))
    registry.register("mock", ModelClient, partial(_build, MockModel))
