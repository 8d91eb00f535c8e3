"""From a refund that waits to a policy under which it would not have."""

import httpx
from playwright.sync_api import expect

from tests.support.live import eventually


def ask(demo):
    """A new customer asks for 350.00."""
    agent = demo.agent()
    order = demo.order(agent, "500.00")
    return agent, order, agent.refund(order, "350.00")


def thresholds(demo):
    headers = {"Authorization": f"Bearer {demo.facts['service_key']}"}
    return httpx.get(f"{demo.url}/api/v1/rules/thresholds", headers=headers, trust_env=False).json()


def sign(demo, page, role):
    page.get_by_role("button", name=f"Sign for {role}").click()
    page.get_by_label("Your password").fill(demo.facts["users"][role]["password"])
    page.get_by_role("dialog").get_by_role("button", name=f"Sign for {role}").click()


def test_a_refund_is_approved_and_then_two_signers_raise_the_limit(own_demo, sign_in):
    demo = own_demo
    agent, order, task = ask(demo)
    assert task["status"] == "WAITING_FOR_APPROVAL" and demo.refunds(order) == []

    supervisor = sign_in("supervisor")
    supervisor.get_by_role("link", name="Reviews").click()
    supervisor.get_by_role("link", name=f"Refund 350.00 CNY on order {order}").click()
    supervisor.wait_for_url("**/change/")
    expect(supervisor.get_by_role("row").nth(1)).to_contain_text("at most 200.00 CNY")
    supervisor.get_by_role("button", name="Approve", exact=True).click()
    expect(supervisor.get_by_role("dialog")).to_contain_text("A refund cannot be undone.")
    supervisor.get_by_role("dialog").get_by_role("button", name="Approve").click()
    expect(supervisor.get_by_role("status")).to_contain_text(f"Approved: Refund 350.00 CNY on order {order}")
    eventually(lambda: agent.see(task)["status"] == "SUCCEEDED")
    assert demo.refunds(order) == ["350.00"]

    before = thresholds(demo)
    business = sign_in("business")
    business.get_by_role("link", name="Policies").click()
    business.get_by_role("link", name="Open the policy in force").click()
    business.get_by_role("link", name="Edit thresholds").click()
    business.get_by_label("Largest automatic refund").fill("400.00")
    business.get_by_role("button", name="Save").click()
    business.get_by_role("button", name="Submit for signatures").click()
    sign(demo, business, "business")
    expect(business.get_by_role("status")).to_contain_text("Signed. Nothing changes until")

    _, held, task = ask(demo)
    assert task["status"] == "WAITING_FOR_APPROVAL" and demo.refunds(held) == []
    assert thresholds(demo) == before

    legal = sign_in("legal")
    legal.get_by_role("link", name="Policy version 2").click()
    expect(legal.locator("#changes")).to_contain_text("Largest automatic refund 200.00 CNY → 400.00 CNY")
    sign(demo, legal, "legal")
    expect(legal.get_by_role("status")).to_contain_text("This version is now in force.")
    assert thresholds(demo)["thresholds"] == before["thresholds"] | {"refund_auto_max": "400.00"}

    _, automatic, task = ask(demo)
    assert (task["status"], task["review_id"]) == ("SUCCEEDED", None)
    assert demo.refunds(automatic) == demo.refunds(order) == ["350.00"]
