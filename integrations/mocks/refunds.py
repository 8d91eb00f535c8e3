"""The life of a simulated refund. Call each function inside a transaction of the store."""

from datetime import UTC, datetime
from decimal import Decimal

from core.errors import Conflict, Missing
from core.formats.money import TOO_LARGE
from integrations.mocks import faults
from integrations.mocks.faults import BusinessError
from integrations.mocks.records import OrderRecord, RefundRecord, RefundState
from integrations.mocks.store import Store

MOVES = {("pending", "applied"), ("pending", "failed"), ("applied", "reversed")}


def make(
    store: Store,
    order: OrderRecord,
    amount: Decimal,
    currency: str,
    key: str | None,
    *,
    at: datetime | None = None,
    pending: bool = False,
    settles_at: datetime | None = None,
) -> RefundRecord:
    if order.refunded + amount >= TOO_LARGE:
        raise BusinessError(faults.BAD_REQUEST, "The order's total would have more than 12 digits.")
    at = at or datetime.now(UTC)
    refund = RefundRecord(store.next_refund(), order.order_id, amount, currency, key, "pending", at, at, settles_at)
    return store.put_refund(refund) if pending else _move(store, refund, "applied", at)


def settle(store: Store, reference: str, state: RefundState) -> RefundRecord:
    number = reference.removeprefix("R-")
    found = store.refunds(number=int(number)) if number.isdecimal() and len(number) < 16 else []
    if not found or found[0].reference != reference:
        raise Missing(f"There is no refund {reference}.")
    if (found[0].state, state) not in MOVES:
        raise Conflict(f"Refund {reference} is {found[0].state}, so it cannot become {state}.")
    return _move(store, found[0], state, datetime.now(UTC))


def settle_due(store: Store) -> None:
    """Done before every read, in place of a timer, so that it also holds across a restart."""
    for refund in store.refunds_due(datetime.now(UTC)):
        assert refund.settles_at
        _move(store, refund, "applied", refund.settles_at)


def _move(store: Store, refund: RefundRecord, state: RefundState, at: datetime) -> RefundRecord:
    order = store.order(refund.order_id)
    assert order
    if state == "applied":
        store.put(order.model_copy(update={"refunded": order.refunded + refund.amount}))
        store.append("refund", refund.order_id, str(refund.amount), refund.key)
    elif state == "reversed":
        # The order may have been replaced since, with a lower total.
        store.put(order.model_copy(update={"refunded": order.refunded - min(refund.amount, order.refunded)}))
    return store.put_refund(refund._replace(state=state, changed_at=at, settles_at=None))
