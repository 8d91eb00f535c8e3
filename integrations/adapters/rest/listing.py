"""Pages through a vendor's refunds. Anything short of a clear end is a failure, never a shorter list."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import count
from typing import Any

from core.formats.money import Money
from integrations.adapters.rest import values
from integrations.adapters.rest.mapping import ListRefunds, State
from integrations.adapters.rest.vendor import Vendor
from integrations.services.refunds import VendorRefund

# A vendor may round times to the second, and may leave out either end of a span.
EDGE = timedelta(seconds=2)


class Listing:
    def __init__(self, vendor: Vendor, endpoint: ListRefunds, statuses: dict[str, State]) -> None:
        self._vendor, self._endpoint, self._statuses = vendor, endpoint, statuses

    def between(self, since: datetime, until: datetime) -> list[VendorRefund]:
        found: dict[str, VendorRefund] = {}
        for start, end in self._spans(since, until):
            found |= self._span(start, end)
        return [refund for refund in found.values() if since <= refund.at < until]

    def _spans(self, since: datetime, until: datetime) -> Iterator[tuple[datetime, datetime]]:
        days = self._endpoint.longest_days
        while since < until:
            end = min(until, since + timedelta(days=days) - 2 * EDGE) if days else until
            yield since - EDGE, end + EDGE
            since = end

    def _span(self, start: datetime, end: datetime) -> dict[str, VendorRefund]:
        endpoint, mapping = self._endpoint, self._vendor.mapping
        span = {
            "since": values.written(start, mapping, endpoint.time_pattern),
            "until": values.written(end, mapping, endpoint.time_pattern),
        }
        found: dict[str, VendorRefund] = {}
        cursors: set[str | None] = {None}
        cursor, offset = None, 0
        for page in count(endpoint.paging.first_page):
            data = self._vendor.call(endpoint, span | {"cursor": cursor, "page": page, "offset": offset}).data
            records = endpoint.records.find(data)
            if not isinstance(records, list):
                raise self._vendor.unreadable(f"has no list of refunds at {endpoint.records}")
            known, offset = len(found), offset + len(records)
            found |= {refund.reference: refund for refund in map(self._refund, records)}
            cursor = self._cursor(data)
            if not self._has_more(data, cursor, on_page=len(records), so_far=len(found)):
                break
            if cursor in cursors if endpoint.paging.next_cursor else len(found) == known:
                raise self._vendor.unreadable("says that there are more refunds, but gives no way on to them")
            cursors.add(cursor)
        return found

    def _cursor(self, data: Any) -> str | None:
        path = self._endpoint.paging.next_cursor
        if path is None or path.find(data) in (None, ""):
            return None
        if (cursor := path.word(data)) is None:
            raise self._vendor.unreadable(f"has no readable cursor at {path}")
        return cursor

    def _has_more(self, data: Any, cursor: str | None, *, on_page: int, so_far: int) -> bool:
        paging = self._endpoint.paging
        total = paging.total.word(data) if paging.total else "0"
        if total is None or not total.isdecimal():
            raise self._vendor.unreadable(f"has no readable total at {paging.total}")
        if paging.more and paging.more.word(data) not in ("true", "false"):
            raise self._vendor.unreadable(f"has neither true nor false at {paging.more}")
        if paging.more:
            more = paging.more.word(data) == "true"
        elif paging.next_cursor:
            more = cursor is not None
        else:
            more = on_page > 0 and (paging.total is None or so_far < int(total))
        if not more and so_far < int(total):
            raise self._vendor.unreadable(f"ends the list after {so_far} of {total} refunds")
        return more

    def _refund(self, record: Any) -> VendorRefund:
        mapping, fields = self._vendor.mapping, self._endpoint.fields
        read = values.Fields(self._vendor, fields, record)
        currency = (not fields.currency and mapping.only_currency) or read.required("currency", values.currency)
        word = fields.status.word(record)
        if word is None or word not in self._statuses:
            raise self._vendor.unreadable(f"has a status that is not mapped at {fields.status}: {word}")
        amount = read.required("amount", lambda value: values.amount(value, currency, mapping))
        return VendorRefund(
            reference=read.required("reference", values.identifier),
            key=read.optional("key", values.identifier),
            order_id=read.required("order_id", values.identifier),
            money=Money(amount=amount, currency=currency),
            state=self._statuses[word],
            at=read.required("created_at", lambda value: values.moment(value, mapping)),
            changed_at=read.optional("changed_at", lambda value: values.moment(value, mapping)),
        )
