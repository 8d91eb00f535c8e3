"""The simulated vendors. The mocks call this in process, and the sandbox serves it over HTTP."""

import json
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from threading import Event, Lock
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from core.errors import Declined, Invalid
from integrations.mocks import faults, records, refunds
from integrations.mocks.faults import BusinessError, Canned, Dropped, Fault, Operation, ServerError
from integrations.mocks.records import Entry, OrderRecord, RefundRecord
from integrations.mocks.store import Store
from integrations.services.chat import SIMULATED_MODEL, Completion

KEPT_REQUESTS = 1000
PAGE_SIZE = 100
VERDICT = json.dumps({"verdict": "approve", "reason": "Simulated critic: no model looked at this request."})

Body = dict[str, Any]
C = TypeVar("C", bound=records.Call)

_orders = TypeAdapter(list[OrderRecord])


def _read(call: type[C], body: Body) -> C:
    try:
        return call.model_validate(body)
    except ValidationError as error:
        raise BusinessError(faults.BAD_REQUEST, Invalid.of(error).message) from None


def _is_about(order_id: str, body: Body) -> bool:
    # A prompt has no order field, so it is about any order that it names.
    named = rf"(?<![\w-]){re.escape(order_id)}(?![\w-])"
    return body.get("orderId") == order_id or bool(re.search(named, str(body.get("messages", ""))))


class World:
    def __init__(self, file: Path | None = None, *, refunds_after: int = 0) -> None:
        """Refunds are numbered from above `refunds_after`, to tell them from another world's."""
        self._store = Store(file, refunds_after)
        self._faults = faults.Faults()
        self._closed = Event()
        self._lock = Lock()
        self._requests: defaultdict[str | None, deque[Body]] = defaultdict(lambda: deque(maxlen=KEPT_REQUESTS))

    def close(self) -> None:
        self._closed.set()
        self._store.close()

    @contextmanager
    def _up_to_date(self) -> Iterator[None]:
        """A transaction in which every pending refund whose time has come is applied."""
        with self._store.transaction():
            refunds.settle_due(self._store)
            yield

    # Control. The arguments and results are those of the sandbox's control API.

    def orders(self, orders: Any) -> None:
        checked = _orders.validate_python(orders)
        with self._up_to_date():
            for order in checked:
                self._store.put(order)

    def effects(self, order_id: str | None = None, operation: str | None = None) -> list[Body]:
        with self._up_to_date():
            entries = self._store.entries(order_id=order_id, operation=operation)
        return [
            {
                "operation": entry.operation,
                "order_id": entry.order_id,
                "amount": entry.amount,
                "key": entry.key,
            }
            for entry in entries
        ]

    def refunds(self, order_id: str | None = None) -> list[Body]:
        with self._up_to_date():
            return [refund.shown() for refund in self._store.refunds(order_id=order_id)]

    def dashboard_refund(self, order_id: str, amount: Any, **options: Any) -> Body:
        return self.add_refund({"order_id": order_id, "amount": amount, **options})

    def add_refund(self, refund: Any) -> Body:
        asked = records.DashboardRefund.model_validate(refund)
        try:
            with self._up_to_date():
                order = self._order(asked.order_id)
                made = refunds.make(
                    self._store, order, asked.amount, order.currency, None, at=asked.at, pending=asked.pending
                )
        except BusinessError as error:
            raise Declined(str(error)) from None
        return made.shown()

    def settle(self, reference: str, state: str) -> Body:
        return self.add_settlement({"reference": reference, "state": state})

    def add_settlement(self, settlement: Any) -> Body:
        asked = records.Settlement.model_validate(settlement)
        with self._up_to_date():
            return refunds.settle(self._store, asked.reference, asked.state).shown()

    def requests(self, operation: str | None = None) -> list[Body]:
        with self._lock:
            return list(self._requests[operation])

    def fault(self, operation: str, fault: str, **options: Any) -> None:
        self.add_fault({"operation": operation, "fault": fault, **options})

    def add_fault(self, fault: Any) -> None:
        self._faults.add(Fault.model_validate(fault))

    def clear_faults(self) -> None:
        self._faults.clear()

    # The vendors' operations.

    @contextmanager
    def receiving(self, operation: Operation, body: Body) -> Iterator[Fault | None]:
        """Records the request, and plays the next fault around the block that carries it out."""
        with self._lock:
            for listing in (operation, None):
                self._requests[listing].append({"operation": operation, "body": body})
        fault = self._faults.take(operation, lambda order_id: _is_about(order_id, body))
        match fault:
            case Fault(fault="error_before"):
                raise ServerError
            case Fault(fault="refuse", text=text):
                raise BusinessError(faults.REFUSED, text or "Refused by a simulated fault.")
            case Fault(fault="reply", text=str(text)):
                raise Canned(text)
            case Fault(fault="delay", seconds=seconds) if self._closed.wait(seconds):
                raise Dropped
        try:
            yield fault
        finally:
            match fault:
                case Fault(fault="error_after"):
                    raise ServerError
                case Fault(fault="drop_after"):
                    raise Dropped

    def _order(self, order_id: str) -> OrderRecord:
        if order := self._store.order(order_id):
            return order
        raise BusinessError(faults.NO_SUCH_ORDER, "No such order.")

    def get_order(self, body: Body) -> OrderRecord:
        with self.receiving("get_order", body), self._up_to_date():
            return self._order(_read(records.OrderCall, body).order_id)

    def refund(self, body: Body) -> RefundRecord:
        """The hard kind of endpoint: it pays a repeated key again, and more than the order is worth."""
        with self.receiving("refund", body) as fault, self._up_to_date():
            call = _read(records.RefundCall, body)
            order = self._order(call.order_id)
            pending = fault is not None and fault.fault == "pending"
            seconds = fault.seconds if fault and pending else None
            settles_at = None if seconds is None else datetime.now(UTC) + timedelta(seconds=seconds)
            return refunds.make(
                self._store, order, call.amount, call.currency, call.request_key, pending=pending, settles_at=settles_at
            )

    def find_refund(self, body: Body) -> RefundRecord:
        with self.receiving("find_refund", body), self._up_to_date():
            call = _read(records.KeyedCall, body)
            if found := self._store.refunds(key=call.request_key, order_id=call.order_id):
                return found[0]
            raise BusinessError(faults.NO_SUCH_REFUND, "No such refund.")

    def list_refunds(self, body: Body) -> tuple[list[RefundRecord], int | None]:
        """A page, and the cursor of the next one."""
        with self.receiving("list_refunds", body), self._up_to_date():
            call = _read(records.ListCall, body)
            found = self._store.refunds_between(
                call.created_from, call.created_before, after=call.cursor, count=PAGE_SIZE + 1
            )
        return found[:PAGE_SIZE], found[PAGE_SIZE - 1].number if len(found) > PAGE_SIZE else None

    def cancel_order(self, body: Body) -> Entry:
        with self.receiving("cancel_order", body), self._store.transaction():
            call = _read(records.KeyedCall, body)
            order = self._order(call.order_id)
            if order.status in ("delivered", "canceled"):
                raise BusinessError(faults.CANNOT_CANCEL, f"The order is already {order.status}.")
            self._store.put(order.model_copy(update={"status": "canceled"}))
            return self._store.append("cancel_order", order.order_id, None, call.request_key)

    def notify(self, body: Body) -> Entry:
        with self.receiving("notify", body), self._store.transaction():
            call = _read(records.NotifyCall, body)
            if earlier := self._store.entries(operation="notify", key=call.request_key):
                return earlier[0]
            return self._store.append("notify", call.order_id, None, call.request_key)

    def critic(self, body: Body) -> Completion:
        try:
            with self.receiving("critic", body):
                if _read(records.ChatCall, body).model != SIMULATED_MODEL:
                    raise BusinessError(faults.BAD_REQUEST, f"The only model here is {SIMULATED_MODEL}.")
                text = VERDICT
        except Canned as canned:
            text = canned.text
        return Completion(text, True, SIMULATED_MODEL, tokens(str(body.get("messages"))) + tokens(text))


def tokens(text: str) -> int:
    """A stand-in for a tokenizer."""
    return len(text) // 4 + 1
