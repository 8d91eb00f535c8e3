"""Signed versions that are moved, stopped or drafted again."""

import io

import pytest

from approvals.backtest import starting
from approvals.backtest.history import reading
from approvals.policy import progress, signing, terms
from approvals.policy.lint import lint
from approvals.policy.models import Policy
from core.errors import Conflict, Invalid
from tests.approvals.signing.steps import carry, draft, hours, limit, person
from tests.console.pages import dialog, url


def move(policy, start, end=None):
    return signing.set_dates(policy, starts_at=hours(start), ends_at=hours(end), by=person("business"))


def edit(shop, policy, to):
    return signing.draft(lint(shop.changed(refund_auto_max=to)), edits=policy, by=person("business"))


def stop(policy):
    return carry(signing.call_off(policy, by=person("business")), policy)


def limits(shop, *waits):
    found = []
    for wait in waits:
        shop.clock.advance(hours=wait)
        found.append(limit())
    return found


@pytest.mark.parametrize("start", [None, 1])
def test_a_moved_sale_runs_on_its_new_dates_only(shop, start):
    sale = carry(draft(shop, "400.00", start, 3))
    moved = edit(shop, move(sale, 6, 7), "450.00")
    signing.submit(moved, replacing=[sale.number], by=person("business"))
    moved = move(moved, 8, 10)
    with pytest.raises(Conflict, match="Agree to replace it"):
        carry(moved)
    carry(moved, sale)
    assert moved.terms["replaces"] == [sale.number] and "as soon as both have signed" in terms.warnings(moved)[0]
    assert limits(shop, 2, 7, 2) == ["200.00", "450.00", "200.00"]


def test_a_sale_cannot_be_moved_to_two_places(shop):
    sale = carry(draft(shop, "400.00", 1, 3))
    first, second = move(sale, 4, 5), move(sale, 6, 7)
    carry(first, sale)
    with pytest.raises(Conflict, match="has ended or been replaced"):
        carry(second, sale)


def test_a_sale_drafted_again_keeps_its_dates_and_says_what_it_takes_back(shop):
    sale = carry(draft(shop, "400.00", 1, 3))
    change = carry(draft(shop, "250.00"), sale)
    warning = f"older than version {change.number}, and takes back"
    assert warning in dialog(shop.staff("business").get(url("policy", sale.number)), "revert")
    again = carry(edit(shop, signing.revert(sale, by=person("business")), "450.00"))
    assert again.terms["takes_back"] == [change.number] and warning in terms.warnings(again)[0]
    assert limits(shop, 0, 2, 2) == ["250.00", "450.00", "250.00"]


def test_a_past_sale_drafted_again_needs_new_dates(shop):
    sale = carry(draft(shop, "400.00", end=1))
    shop.clock.advance(hours=2)
    again = signing.revert(sale, by=person("business"))
    with pytest.raises(Conflict, match="end date has passed"):
        carry(again)
    assert terms.warnings(carry(move(again, None, 1))) == []


def test_an_edit_after_a_stop_starts_at_once_and_lasts(shop):
    stopped = stop(carry(draft(shop, "400.00", end=3)))
    carry(edit(shop, stopped, "50.00"), stopped)
    assert limits(shop, 0, 4) == ["50.00", "50.00"]


@pytest.mark.parametrize(("start", "expected"), [(5, ["400.00", "300.00"]), (12, ["400.00", "400.00"])])
def test_a_sale_runs_on_when_its_successor_is_postponed(shop, start, expected):
    sale = carry(draft(shop, "400.00", end=10))
    change = carry(draft(shop, "300.00", 2), sale)
    assert (sale.number in carry(move(change, start), change, sale).replaces) == (start < 10)
    assert limits(shop, 3, 3, 7) == [*expected, "300.00"]


@pytest.mark.parametrize("end", [None, 5])
def test_a_sale_runs_on_when_its_successor_is_stopped(shop, end):
    sale = carry(draft(shop, "400.00", end=10))
    stop(carry(draft(shop, "300.00", 2, end), sale))
    assert limits(shop, 3, 3, 5) == ["400.00", "400.00", "200.00"]


def test_a_sale_cannot_cancel_a_lasting_change(shop):
    change = carry(draft(shop, "300.00", 1))
    for sale in (draft(shop, "400.00", 20, 22), move(edit(shop, change, "400.00"), 20, 22)):
        assert "once that version has started" in progress.obstacle(sale)
        with pytest.raises(Conflict, match="a lasting change"):
            carry(sale, change)
    stop(change)
    carry(draft(shop, "400.00", 20, 22))
    assert limits(shop, 2, 19, 2) == ["200.00", "400.00", "200.00"]


def test_a_backtest_that_could_tell_nothing_does_not_count_for_a_first_policy(shop):
    first = draft(shop, "300.00")
    # As on a new installation, where nothing is in force.
    Policy.objects.filter(state="in_force").update(state="superseded")
    Policy.objects.filter(pk=first.pk).update(base=None)
    file = io.BytesIO(b"Refund date,Order number,Amount\n2025-03-22,1,59\n2025-03-22,2,60")
    starting.over_a_history(first, reading.read(file, "past.csv", first.document).refunds, by=person("business"))
    with pytest.raises(Invalid, match="could tell no request"):
        signing.submit(first, by=person("business"))
    signing.submit(first, without_backtest=True, by=person("business"))
    assert first.terms["without_backtest"] and first.backtest_summary["requests"] == 2
