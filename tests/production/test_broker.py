"""`serve` and `worker` on a Redis of the tests' own, which they stop, freeze and start again."""

import shutil
import signal
import threading

import httpx
import pytest
from django.db import transaction
from redis import Redis as RedisClient

from core.runtime import queues, worker
from tests.chaos.servers import Redis
from tests.production.installation import Installation, own_secret, terminated
from tests.support.live import eventually, own_services
from tests.support.shop import outcome
from workflows.engine import store


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not installed")
    with Installation(tmp_path_factory.mktemp("broker")) as site:
        site.broker = site.start(Redis(site.folder)).wait()
        site.set_up(**site.enter_context(own_services()) | own_secret() | {"BROKER_URL": site.broker.url})
        site.serve()
        site.working = site.worker()
        yield site


@pytest.fixture
def site(running):
    """With its broker and its worker up, whatever the last test did to them."""
    running.broker.signal(signal.SIGCONT)
    if running.broker.running.poll() is not None:
        running.broker.start().wait()
    if running.working.running.poll() is not None:
        running.working = running.worker()
    return running


def wake_ups_flow_again(site):
    with RedisClient.from_url(site.broker.url) as broker:
        broker.config_resetstat()

        def passed():
            agent, order = site.customer()
            assert outcome(agent.refund(order, "1.00")) == "done"
            calls = broker.info("commandstats")
            return (
                "cmdstat_lpush" in calls and "cmdstat_brpop" in calls and not broker.llen(site.env["COUNTERSIGN_QUEUE"])
            )

        return eventually(passed, 60)


def test_w5_the_broker_is_down_when_a_task_is_created_and_when_it_is_approved(site):
    (ann, small), (bob, large) = site.customer(), site.customer("400.00")
    site.broker.kill()
    assert httpx.get(f"{site.url}/readyz").status_code == 200
    assert outcome(ann.refund(small, "59.00")) == "done"
    held = bob.refund(large, "300.00")
    assert site.staff().decide(held).status_code == 200
    assert outcome(bob.see(held)) == "done"

    site.broker.start().wait()
    assert wake_ups_flow_again(site)
    assert (site.refunds(small), site.refunds(large)) == (["59.00"], ["300.00"])


def test_w5_the_broker_freezes_with_its_connections_open_and_the_worker_still_stops(site):
    agent, order = site.customer()
    site.broker.signal(signal.SIGSTOP)
    assert (outcome(agent.refund(order, "59.00")), site.refunds(order)) == ("done", ["59.00"])
    assert terminated(site.working) == 0


def test_a_worker_that_is_told_to_stop_finishes_its_write_and_claims_no_more(site):
    (ann, first), (bob, second) = site.customer(), site.customer()
    site.sandbox.fault("refund", "delay", seconds=3, order_id=first)
    sent = ann.refund(first, "59.00", wait=0)
    eventually(lambda: any(first in str(request) for request in site.sandbox.requests("refund")))
    assert terminated(site.working) == 0
    assert [effect["state"] for effect in ann.see(sent, wait=0)["effects"]] == ["applied"]
    assert "Traceback" not in site.working.log.read_text()

    left = bob.refund(second, "59.00", wait=0)
    site.broker.kill()
    assert outcome(bob.see(left, wait=1)) == "CREATED"
    site.working = site.worker()
    assert (outcome(bob.see(left)), site.refunds(first), site.refunds(second)) == ("done", ["59.00"], ["59.00"])
    assert terminated(site.working) == 0


def test_w5_the_message_arrives_before_the_commit(shop, monkeypatch):
    tasks, found_nothing = queues.queues["tasks"], threading.Event()

    def claim(count):
        if not (claimed := store.claim(count)):
            found_nothing.set()
        return claimed

    monkeypatch.setattr(tasks, "_claim", claim)
    # So that the early message is the only one.
    monkeypatch.setattr(tasks, "wake", lambda: None)
    order = shop.order()
    with worker.working():
        queues.drain.delay("tasks")
        assert found_nothing.wait(30)
        with transaction.atomic():
            task = shop.ann.ask(order, "59.00")
            queues.drain.delay("tasks")
            assert shop.refunds() == []
        eventually(shop.messages)
    assert (outcome(shop.ann.see(task)), shop.refunds()) == ("done", ["59.00"])


def test_w5_a_wake_up_waits_for_the_commit_and_a_rollback_sends_none(database, monkeypatch):
    monkeypatch.setattr(queues, "queues", {})
    queue = queues.Queue("quiet", is_due=bool, claim=list, run=print)
    published = threading.Event()
    monkeypatch.setattr(queues.drain, "apply_async", lambda names, **_: names == ("quiet",) and published.set())
    with transaction.atomic():
        queue.wake()
        transaction.set_rollback(True)
    with transaction.atomic():
        queue.wake()
        assert not published.wait(0.2)
    assert published.wait(30)
