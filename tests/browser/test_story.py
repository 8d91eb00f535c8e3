"""From a refund that waits to a policy under which it would not have."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from playwright.sync_api import expect

from integrations.sandbox.wiring import environment
from tests.chaos.servers import Process, free_port
from tests.support.live import BROKER_URL, COMMAND, LiveAgent, countersign, eventually

BURST = 12
DECIDED_UNDER = """
import json
records = DecisionRecord.objects.filter(origin__in={ids})
print(json.dumps(sorted({{(str(each.origin), each.decision.policy_number) for each in records}})))
"""


@pytest.fixture
def history():
    return True


def variables(demo):
    return demo.env | environment(demo.facts["sandbox_url"]) | {"COUNTERSIGN_DATA_DIR": str(demo.data)}


@pytest.fixture
def sites(own_demo, sign_in):
    """The address of each web process. With a broker there are two, and a worker of its own."""
    if not BROKER_URL:
        return [own_demo.url]
    port = free_port()
    processes = [
        Process(own_demo.folder / f"{words[0]}.log", [COMMAND, *words], env=variables(own_demo), cwd=own_demo.folder)
        for words in (["serve", "--port", port], ["worker"])
    ]
    for process in processes:
        own_demo.cleanup.callback(process.start().kill)
    eventually(lambda: all(each.is_up() and each.times_ready() for each in processes), 90)
    return [own_demo.url, f"http://127.0.0.1:{port}"]


def customer(demo, site):
    """A new customer's agent at that web process, and their order."""
    agent = LiveAgent(site, demo.facts["service_key"], demo.agent().customer)
    demo.cleanup.callback(agent.close)
    return agent, demo.order(agent, "500.00")


def ask(demo, site):
    agent, order = customer(demo, site)
    return agent, order, agent.refund(order, "350.00")


def thresholds(demo, site):
    headers = {"Authorization": f"Bearer {demo.facts['service_key']}"}
    return httpx.get(f"{site}/api/v1/rules/thresholds", headers=headers, trust_env=False).json()


def maximum(agent):
    [tool] = [each for each in agent.get("tools").json()["tools"] if each["name"] == "create_refund"]
    return tool["parameters"]["properties"]["amount"]["maximum"]


def decided_under(demo, tasks):
    script = DECIDED_UNDER.format(ids=[task["id"] for task in tasks])
    ended = countersign("shell", "-v", "0", "-c", script, env=variables(demo), cwd=demo.folder)
    assert ended.returncode == 0, ended.stderr
    return [tuple(each) for each in json.loads(ended.stdout)]


def sign(demo, page, role):
    page.get_by_role("button", name=f"Sign for {role}").click()
    page.get_by_label("Your password").fill(demo.facts["users"][role]["password"])
    page.get_by_role("dialog").get_by_role("button", name=f"Sign for {role}").click()


def test_a_refund_is_approved_and_then_two_signers_raise_the_limit(own_demo, sign_in, sites):
    demo = own_demo
    agent, order, task = ask(demo, sites[-1])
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

    before = thresholds(demo, demo.url)
    business = sign_in("business")
    business.get_by_role("link", name="Policies").click()
    business.get_by_role("link", name="Open the policy in force").click()
    business.get_by_role("link", name="Edit thresholds").click()
    business.get_by_label("Largest automatic refund").fill("400.00")
    business.get_by_label("Largest refund of any kind").fill("4000.00")
    business.get_by_role("button", name="Save").click()
    moved = business.locator("#backtest").get_by_role("row", name=re.compile("review.*automatic", re.IGNORECASE))
    expect(moved.get_by_role("cell")).to_have_text([re.compile(r"^[1-9]\d+$"), re.compile(r"[1-9][\d,]+\.\d\d CNY")])
    business.get_by_role("button", name="Submit for signatures").click()
    business.get_by_role("dialog").get_by_role("button", name="Submit for signatures").click()
    sign(demo, business, "business")
    expect(business.get_by_role("status")).to_contain_text("Signed. Nothing changes until")

    held = []
    for site in sites * 2:
        agent, waits, task = ask(demo, site)
        assert (task["status"], demo.refunds(waits)) == ("WAITING_FOR_APPROVAL", [])
        assert (thresholds(demo, site), maximum(agent)) == (before, 5000)
        held.append((agent, task))

    legal = sign_in("legal")
    legal.get_by_role("link", name="Policy version 2").first.click()
    expect(legal.locator("#changes")).to_contain_text("Largest automatic refund 200.00 CNY → 400.00 CNY")
    customers = [customer(demo, sites[number % len(sites)]) for number in range(BURST)]

    def burst_once_signed():
        """At the first sign of the commit on any process, which is before the signer's page has loaded."""
        eventually(lambda: any(maximum(agent) != 5000 for agent, _ in held[: len(sites)]), 60)
        return list(threads.map(lambda each: (each[0].refund(each[1], "350.00"), maximum(each[0])), customers))

    with ThreadPoolExecutor(BURST + 1) as threads:
        burst = threads.submit(burst_once_signed)
        sign(demo, legal, "legal")
        expect(legal.get_by_role("status")).to_contain_text("This version is now in force.")
        tasks, maximums = zip(*burst.result(), strict=True)

    assert set(maximums) == {4000}
    changed = before["thresholds"] | {"refund_auto_max": "400.00", "refund_hard_max": "4000.00"}
    assert [thresholds(demo, site)["thresholds"] for site in sites] == [changed] * len(sites)
    assert {(task["status"], task["review_id"]) for task in tasks} == {("SUCCEEDED", None)}
    assert decided_under(demo, tasks) == sorted((task["id"], 2) for task in tasks)
    assert all(demo.refunds(each) == ["350.00"] for _, each in [*customers, (None, order)])
    eventually(lambda: all(agent.see(task)["status"] == "SUCCEEDED" for agent, task in held))
