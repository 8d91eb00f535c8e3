"""Loads a mapping file, and refuses one whose parts do not fit together."""

from collections.abc import Iterator
from typing import Any

from core.errors import Invalid, Path, Problem
from core.formats import yamltext
from integrations.adapters.rest.mapping import AuthSettings, Endpoint, ListRefunds, Mapping, Orders, Refunds

VALUES = {
    "get_order": ("order_id",),
    "refund": ("key", "order_id", "amount", "amount_number", "currency", "reason"),
    "find_refund": ("key", "order_id"),
    "list_refunds": ("since", "until", "cursor", "page", "offset"),
    "send": ("key", "customer_id", "text", "order_id"),
}
REQUIRED = {
    "get_order": ("order_id",),
    "refund": ("order_id",),
    "find_refund": ("key",),
    "list_refunds": ("since", "until"),
    "send": ("customer_id", "text"),
}
MEANINGS = {"find_refund": ("none", "not_now"), "list_refunds": ("not_now",)}


def _auth(auth: AuthSettings) -> Iterator[Problem]:
    if auth.oauth and auth.key:
        yield Problem(("auth",), "Give oauth or key, not both.")
    if auth.oauth and bool(auth.oauth.token_path) == bool(auth.oauth.token_url_env):
        yield Problem(("auth", "oauth"), "Give either token_path or token_url_env.")


def _errors(mapping: Mapping, endpoint: Endpoint, place: Path) -> Iterator[Problem]:
    meanings = MEANINGS.get(str(place[-1]), ("refused", "not_found", "not_now"))
    for index, rule in enumerate(endpoint.errors):
        here = (*place, "errors", index)
        if rule.means not in meanings:
            yield Problem((*here, "means"), f"Here it is one of: {', '.join(meanings)}.")
        if rule.code is None:
            if rule.means == "none":
                yield Problem(here, "Give the vendor's code: any proxy can send a bare HTTP status.")
            elif (rule.status or 0) < 300:
                yield Problem(here, "Give a code, or an HTTP status that is not a success.")
        elif mapping.replies.code is None:
            yield Problem((*here, "code"), "Say where codes are found, in replies.code.")
        elif rule.code in mapping.replies.success:
            yield Problem((*here, "code"), "This code is listed as a success.")
        if any((rule.status, rule.code) == (other.status, other.code) for other in endpoint.errors[:index]):
            yield Problem(here, "This error is listed twice.")


def _endpoint(mapping: Mapping, endpoint: Endpoint, place: tuple[str, str]) -> Iterator[Problem]:
    for problem in endpoint.request.problems(VALUES[place[1]]):
        yield problem._replace(path=(*place, "request", *problem.path))
    for name in REQUIRED[place[1]]:
        if name not in endpoint.request.names():
            yield Problem((*place, "request"), f"The request must carry ${name}.")
    yield from _errors(mapping, endpoint, place)


def _orders(mapping: Mapping, orders: Orders) -> Iterator[Problem]:
    place = ("orders", "get_order")
    yield from _endpoint(mapping, orders.get_order, place)
    fields = orders.get_order.fields
    if not fields.currency and not mapping.only_currency:
        yield Problem((*place, "fields"), "Give a path for currency, or set money.currency.")
    if fields.status and not orders.statuses:
        yield Problem((*place, "fields", "status"), "List the vendor's words in orders.statuses.")


def _refunds(mapping: Mapping, refunds: Refunds) -> Iterator[Problem]:
    for name, endpoint in (("refund", refunds.refund), ("find_refund", refunds.find_refund)):
        if endpoint:
            yield from _endpoint(mapping, endpoint, ("refunds", name))
            if not (refunds.statuses if endpoint.fields.status else refunds.success_means):
                cause = "Give a path for status and list refunds.statuses, or set refunds.success_means."
                yield Problem(("refunds", name, "fields"), cause)
    request, names = ("refunds", "refund", "request"), refunds.refund.request.names()
    if not names & {"amount", "amount_number"}:
        yield Problem(request, "The request must carry $amount or $amount_number.")
    if "currency" not in names and not mapping.only_currency:
        yield Problem(request, "The request must carry $currency, unless money.currency is set.")
    if "key" not in names and (refunds.offer.look_up or refunds.offer.drops_duplicates_seconds):
        yield Problem(request, "The request must carry $key, since the offer relies on it.")
    if refunds.offer.look_up != bool(refunds.find_refund):
        yield Problem(("refunds", "offer", "look_up"), "offer.look_up: true and find_refund go together.")
    if find := refunds.find_refund:
        if not find.fields.key:
            yield Problem(("refunds", "find_refund", "fields"), "Give a path for key, to check what is found.")
        if bool(find.record) == bool(find.records):
            yield Problem(("refunds", "find_refund"), "Give record for one refund, or records for a list.")
    if refunds.list_refunds:
        yield from _listing(mapping, refunds, refunds.list_refunds)


def _listing(mapping: Mapping, refunds: Refunds, listing: ListRefunds) -> Iterator[Problem]:
    place = ("refunds", "list_refunds")
    yield from _endpoint(mapping, listing, place)
    paging, pages_by = listing.paging, listing.request.names() & {"cursor", "page", "offset"}
    if len(pages_by) > 1 or not (pages_by or paging.more or paging.total):
        cause = "The request must carry one of $cursor, $page and $offset, or paging must show that one page is all."
        yield Problem((*place, "request"), cause)
    if ("cursor" in pages_by) != bool(paging.next_cursor):
        yield Problem((*place, "paging"), "$cursor and paging.next_cursor go together.")
    if not listing.fields.currency and not mapping.only_currency:
        yield Problem((*place, "fields"), "Give a path for currency, or set money.currency.")
    if not refunds.statuses:
        yield Problem((*place, "fields", "status"), "List the vendor's words in refunds.statuses.")
    if listing.time_pattern and (mapping.time_format != "iso" or not mapping.time_zone):
        yield Problem((*place, "time_pattern"), "A pattern needs time_zone, and time_format left as iso.")


def _problems(mapping: Mapping) -> Iterator[Problem]:
    yield from _auth(mapping.auth)
    if mapping.replies.success and not mapping.replies.code:
        yield Problem(("replies", "success"), "Say where codes are found, in replies.code.")
    if (mapping.orders or mapping.refunds) and not mapping.money:
        yield Problem(("money",), "Say whether amounts are in major or minor units.")
    if not (mapping.orders or mapping.refunds or mapping.messages):
        yield Problem((), "Give at least one of orders, refunds and messages.")
    if mapping.orders:
        yield from _orders(mapping, mapping.orders)
    if mapping.refunds:
        yield from _refunds(mapping, mapping.refunds)
    if mapping.messages:
        yield from _endpoint(mapping, mapping.messages.send, ("messages", "send"))


def _build(data: Any) -> Mapping:
    mapping = Mapping.model_validate(data)
    if problems := list(_problems(mapping)):
        raise Invalid(problems)
    return mapping


def load(source: bytes | str) -> Mapping:
    """Raises Invalid, with the line of each problem."""
    return yamltext.load(source, _build)
