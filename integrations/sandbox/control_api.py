"""The server's side of `/_control`. A ValidationError from here becomes a 400."""

import json
from typing import Literal

from pydantic import BaseModel, ConfigDict

from integrations.mocks.faults import Operation
from integrations.mocks.world import World
from integrations.sandbox.routing import Incoming, Outgoing, Routes

DONE = Outgoing.json({"ok": True})


class EffectsQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")

    order_id: str | None = None
    operation: Literal["refund", "cancel_order", "notify"] | None = None


class RefundsQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")

    order_id: str | None = None


class RequestsQuery(BaseModel):
    model_config = ConfigDict(extra="forbid")

    operation: Operation | None = None


def routes(world: World) -> Routes:
    def put_orders(request: Incoming) -> Outgoing:
        world.orders(request.json())
        return DONE

    def effects(request: Incoming) -> Outgoing:
        query = EffectsQuery.model_validate(request.query)
        # The ledger can be long and holds no Decimal, so it takes the faster writer.
        return Outgoing(200, json.dumps(world.effects(query.order_id, query.operation)))

    def refunds(request: Incoming) -> Outgoing:
        return Outgoing(200, json.dumps(world.refunds(RefundsQuery.model_validate(request.query).order_id)))

    def requests(request: Incoming) -> Outgoing:
        return Outgoing.json(world.requests(RequestsQuery.model_validate(request.query).operation))

    def add_fault(request: Incoming) -> Outgoing:
        world.add_fault(request.json_object())
        return DONE

    def clear_faults(request: Incoming) -> Outgoing:
        world.clear_faults()
        return DONE

    return {
        ("POST", "/_control/orders"): put_orders,
        ("GET", "/_control/effects"): effects,
        ("GET", "/_control/refunds"): refunds,
        ("POST", "/_control/refunds"): lambda request: Outgoing.json(world.add_refund(request.json_object())),
        ("POST", "/_control/settlements"): lambda request: Outgoing.json(world.add_settlement(request.json_object())),
        ("GET", "/_control/requests"): requests,
        ("POST", "/_control/faults"): add_fault,
        ("DELETE", "/_control/faults"): clear_faults,
    }
