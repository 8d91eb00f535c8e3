import pytest
from django.db import IntegrityError, connection, transaction

from approvals.limits.models import DailyTotal
from approvals.policy.models import Policy
from core.audit.verify import verify
from core.cases.models import Case
from core.runtime.queues import queues
from integrations.services.backends import client
from integrations.services.orders import OrderClient
from integrations.transport.caller import Caller
from tests.support.database import commits
from tests.support.shop import outcome, together
from workflows.definitions import catalog
from workflows.engine import road, store, waiting
from workflows.engine.models import Effect, Task
from workflows.engine.states import EFFECT_TRANSITIONS, TASK_TRANSITIONS, EffectState, Status, moved

REVIEW = "WAITING_FOR_APPROVAL"


def test_an_automatic_refund_takes_the_whole_road(shop):
    task = shop.ann.refund(shop.order(), "59.00")
    road_taken = ["check_params", "query_order", "validate", "critic_check", "create_refund", "notify"]
    assert task["steps"] == [{"name": name, "status": "succeeded"} for name in road_taken]
    assert shop.messages() == ["Your refund of 59.00 CNY for order ORD-1 has been issued."]
    assert [len(shop.sandbox.requests(call)) for call in ("get_order", "critic", "refund")] == [2, 1, 1], (
        "read before and after"
    )
    assert shop.refunds() == ["59.00"]


def test_an_automatic_refund_takes_four_commits_and_its_message_two(shop):
    shop.ann.refund(shop.order(), "10.00")
    order = shop.order()
    with commits() as refund:
        task = shop.ann.ask(order, "59.00")
        queues["tasks"].run_due()
    with commits() as message:
        queues["outbox"].run_due()
    assert (len(refund), len(message)) == (4, 2)
    assert outcome(shop.ann.see(task)) == "done"


def test_no_connection_or_transaction_is_held_during_an_outside_call(shop, monkeypatch):
    held, call = [], Caller.send

    def watched(*arguments, **options):
        pooled = connection.vendor == "postgresql" and connection.connection is not None
        held.append(connection.in_atomic_block or pooled)
        return call(*arguments, **options)

    monkeypatch.setattr(Caller, "send", watched)
    shop.sandbox.fault("refund", "drop_after")
    shop.ann.refund(shop.order(), "59.00")
    shop.staff().decide(shop.ann.refund(shop.order("400.00"), "350.00"), params={"amount": "340.00"})
    shop.wait(6)
    assert shop.refunds() == ["59.00", "340.00"]
    assert len(held) > 8
    assert not any(held)


@pytest.mark.parametrize("limit", ["customer", "shop"])
def test_requests_that_all_saw_room_under_a_daily_limit_do_not_all_get_it(shop, limit):
    shop.sign(**{f"{limit}_daily_refund_max": "450.00"})
    agents = [shop.agent("ann" if limit == "customer" else f"c{n}") for n in range(10)]
    tasks = [agent.ask(shop.order(customer=agent.customer), "100.00") for agent in agents]
    together(*(lambda run=run: road.drive(run) for run in store.claim(10)))
    results = [outcome(agent.see(task)) for agent, task in zip(agents, tasks, strict=True)]
    assert (results.count("done"), results.count(REVIEW)) == (4, 6)
    assert shop.refunds() == ["100.00"] * 4
    assert DailyTotal.objects.get(owner="shop").minor == 40000
    assert verify().events


def test_a_reservation_is_given_back_on_its_own_day(shop):
    shop.sandbox.fault("refund", "error_before")
    shop.ann.refund(shop.order(), "59.00")
    shop.wait(86400)
    shop.wait(3)
    assert list(DailyTotal.objects.filter(owner="shop").order_by("day").values_list("minor", flat=True)) == [0, 5900]


def test_two_spellings_of_one_order_are_one_order(shop, monkeypatch):
    orders = client(OrderClient)
    get_order = orders.get_order
    monkeypatch.setattr(orders, "get_order", lambda order_id: get_order(order_id.upper()))
    order = shop.order()
    tasks = [shop.ann.ask(spelling, "60.00") for spelling in (order, order.lower())]
    together(*(lambda run=run: road.drive(run) for run in store.claim(2)))
    shop.wait(2, step=1)
    assert sorted(outcome(shop.ann.see(task)) for task in tasks) == ["denied", "done"]
    assert shop.refunds() == ["60.00"]


def test_a_worker_that_lost_its_lease_changes_nothing(shop):
    task = shop.ann.ask(shop.order(), "59.00")
    [slow] = store.claim(1)
    assert store.claim(1) == []
    shop.wait(store.LEASE_SECONDS + 1)
    done = shop.ann.see(task)
    road.drive(slow)
    assert (outcome(done), shop.ann.see(task), shop.refunds()) == ("done", done, ["59.00"])


def test_a_live_worker_keeps_its_lease(shop):
    shop.ann.ask(shop.order(), "59.00")
    [run] = store.claim(1)
    for _ in range(3):
        shop.clock.advance(store.LEASE_SECONDS / 2)
        store.renew(run)
        assert store.claim(1) == []


def test_a_task_that_keeps_killing_its_worker_goes_to_a_person(shop):
    task = shop.ann.ask(shop.order(), "59.00")
    for _ in range(waiting.MAX_TRIES):
        assert store.claim(1)
        shop.clock.advance(store.LEASE_SECONDS + 1)
    assert (outcome(shop.ann.see(task)), Case.objects.get().cause, shop.refunds()) == (REVIEW, "keeps_failing", [])


def test_with_no_policy_in_force_nothing_is_written(shop):
    Policy.objects.update(state="superseded")
    assert (outcome(shop.ann.refund(shop.order(), "59.00")), shop.refunds()) == ("no_policy", [])


def test_a_policy_marked_in_force_without_its_signatures_is_no_policy(shop):
    unsigned = shop.submit(refund_auto_max="900.00")
    Policy.objects.filter(state="in_force").update(state="superseded")
    Policy.objects.filter(pk=unsigned.pk).update(state="in_force")
    assert (outcome(shop.ann.refund(shop.order("400.00"), "350.00")), shop.refunds()) == ("no_policy", [])


def test_a_write_tool_with_no_rules_is_reviewed(shop):
    kept = {"currency": "CNY", "time_zone": "UTC", "thresholds": {"review_expiry_hours": 1}, "rules": {}}
    shop.sign(whole=kept)
    assert shop.staff().failed_rules(shop.ann.refund(shop.order(), "1.00")) == {"has_rules"}


def test_a_task_keeps_the_workflow_version_that_it_started_on(shop, monkeypatch):
    started = shop.ann.ask(shop.order(), "59.00")
    old = catalog.installed()["small_refund"]
    monkeypatch.setitem(catalog.installed(), "small_refund", old.model_copy(update={"steps": old.steps[1:]}))
    catalog.keep.cache_clear()
    later = shop.ann.refund(shop.order(), "59.00")
    assert "query_order" in str(shop.ann.see(started)["steps"])
    assert (outcome(later), "query_order" in str(later["steps"])) == ("done", False)


def test_a_task_that_has_used_its_calls_goes_to_a_person(shop, monkeypatch):
    frugal = catalog.installed()["small_refund"].model_copy(update={"max_tool_calls": 2})
    monkeypatch.setitem(catalog.installed(), "small_refund", frugal)
    shop.sandbox.fault("get_order", "error_before", times=2)
    task = shop.ann.refund(shop.order(), "59.00")
    shop.wait(20, step=5)
    assert (outcome(shop.ann.see(task)), Case.objects.get().cause) == (REVIEW, "over_budget")


@pytest.mark.parametrize(
    ("model", "column", "states", "table"),
    [(Task, "status", Status, TASK_TRANSITIONS), (Effect, "state", EffectState, EFFECT_TRANSITIONS)],
)
def test_the_code_and_the_database_allow_the_same_transitions(shop, model, column, states, table):
    shop.ann.refund(shop.order(), "59.00")
    row = model.objects.values().get()
    row.pop("request_key", None)
    for n, (old, new) in enumerate((old, new) for old in states for new in states if old != new):
        copy = model.objects.create(**row | {model._meta.pk.name: n, column: old})
        change = model.objects.filter(pk=copy.pk)
        if new in table.get(old, ()):
            assert change.update(**{column: moved(table, old, new)}) == 1
            continue
        with pytest.raises(ValueError, match="cannot become"):
            moved(table, old, new)
        with pytest.raises(IntegrityError, match="bad transition"), transaction.atomic():
            change.update(**{column: new})
