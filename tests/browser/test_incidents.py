"""What a supervisor does when a vendor misbehaves."""

import signal

import pytest
from playwright.sync_api import expect

from integrations.sandbox.server import Sandbox
from tests.support.live import eventually


def confirm(page, button, **fields):
    page.get_by_role("button", name=button).click()
    for label, value in fields.items():
        page.get_by_role("dialog").get_by_label(label).fill(value)
    page.get_by_role("dialog").get_by_role("button", name=button).click()


def test_a_refund_is_held_by_a_pause_and_paid_once_after_it(own_demo, sign_in):
    demo, page = own_demo, sign_in("supervisor")
    confirm(page, "Pause writes", Reason="The vendor is double-charging.")
    expect(page.locator("#banners")).to_contain_text("All writes are paused.")

    agent = demo.agent()
    order = demo.order(agent)
    task = agent.refund(order, "59.00")
    assert (task["status"], demo.refunds(order)) == ("WAITING_FOR_APPROVAL", [])
    page.goto("/admin/")
    expect(page.get_by_text("1 task is held.")).to_be_visible()

    confirm(page, "Resume writes", Reason="They have fixed it.")
    expect(page.get_by_role("status")).to_contain_text("Resumed: All writes.")
    expect(page.locator("#banners")).not_to_contain_text("paused")
    eventually(lambda: agent.see(task)["status"] == "SUCCEEDED")
    assert demo.refunds(order) == ["59.00"]


@pytest.fixture
def vendor(tmp_path):
    """A sandbox that outlives the demo."""
    sandbox = Sandbox(0, tmp_path / "vendor").start()
    yield sandbox.url
    sandbox.stop()


def test_a_person_finds_a_refund_whose_worker_was_killed(vendor, own_demo, sign_in):
    demo = own_demo
    demo.stop()
    agent = demo.start("--sandbox-url", vendor).agent()
    order = demo.order(agent)
    demo.sandbox.fault("refund", "delay", seconds=5, order_id=order)
    demo.sandbox.fault("find_refund", "error_before", times=500, order_id=order)
    task = agent.refund(order, "59.00", wait=0)
    eventually(lambda: demo.sandbox.requests("refund"))
    demo.stop(signal.SIGKILL)
    agent = demo.start("--sandbox-url", vendor).agent(agent.customer)
    eventually(lambda: agent.see(task, wait=0)["status"] == "WAITING_FOR_APPROVAL", 60)

    page = sign_in("supervisor", permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("link", name=f"Refund 59.00 CNY on order {order}").click()
    expect(page.get_by_role("heading", name="The worker that sent the write never reported back.")).to_be_visible()
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    [sent], [made] = demo.sandbox.requests("refund"), demo.sandbox.refunds(order)
    assert page.evaluate("navigator.clipboard.readText()") == sent["body"]["requestKey"]

    confirm(page, "It happened", reference=made["reference"])
    expect(page.get_by_role("status")).to_contain_text("Recorded as made.")
    assert (agent.see(task)["status"], demo.refunds(order)) == ("SUCCEEDED", ["59.00"])
