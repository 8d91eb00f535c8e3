import json

import pytest
from django.contrib import admin
from django.core.management import CommandError
from django.urls import reverse

from core.audit import erasure
from core.audit.models import AuditEvent, Tombstone
from core.audit.verify import verify
from integrations.services.failures import Refused
from tests.console.pages import newcomer, text
from tests.core.audit.support import audit, every_table
from tests.support.shop import outcome, together
from tests.workflows.proof.support import approved, check, dossier
from tools.catalog.create_refund import CreateRefund
from workflows.engine import reversal
from workflows.engine.models import Effect, Task

WHO, WORDS = "zq-customer-7", "Xylophone"
ERASE = "/admin/core/erasure/erase/"


def erase(customer=WHO, by="legal"):
    return audit("erase", customer, "--reference", "Ticket 42", "--by", by)


def holding(*texts):
    return {table for table, rows in every_table().items() if any(each in rows for each in texts)}


@pytest.fixture
def past(shop, monkeypatch):
    """A customer who has been down every road, and left words on each."""
    agent, reason = shop.agent(WHO), f"{WORDS} broke, says {WHO}"

    def ask(amount):
        return agent.refund(shop.order("9000.00", WHO), amount, reason)

    def refuse(self, write, key):
        raise Refused(f"The vendor will not pay {WHO} for a {WORDS}")

    paid = ask("59.00")
    edited, rejected = ask("350.00"), ask("360.00")
    shop.staff().decide(edited, params={"amount": "340.00"}, comment=f"Saw the {WORDS}")
    shop.staff().decide(rejected, "reject", comment=f"{WHO} again")
    ask("6000.00")
    agent.refund("ORD-NONE", "1.00", reason)
    agent.post("tools/create_refund", {"order_id": shop.order(customer=WHO), "amount": "5.00", "reason": reason})
    shop.settle()
    with monkeypatch.context() as patch:
        patch.setattr(CreateRefund, "send", refuse)
        assert outcome(ask("20.00")) == "refused"
        patch.setattr(CreateRefund, "propose", lambda self, *_: refuse(self, None, None))
        stalled = ask("21.00")
        shop.wait(60, step=15)
        agent.post(f"tasks/{stalled['id']}/cancel")
    shop.settle()
    dossier(shop.staff("auditor"), paid, unmasked=1)
    return paid


def test_afterwards_no_table_holds_the_customer_or_their_words_and_the_log_verifies(shop, past, tmp_path):
    _, other = approved(shop, "bob", "Bob's own words")
    assert holding(WHO, WORDS) >= {
        *("core_personaldata", "core_case", "core_outboxmessage"),
        *("workflows_task", "workflows_step", "workflows_effect"),
        *("approvals_decisionrecord", "approvals_request", "approvals_dailytotal", "approvals_answer"),
    }
    events, before = verify().events, dossier(shop.staff(), past, format="json").json()["answers"]
    erase()

    assert holding(WHO, WORDS) == set()
    assert verify().events == events + 1
    record = AuditEvent.objects.get(kind="customer.erased")
    assert json.loads(record.data)["events"] == Tombstone.objects.filter(kind="erased", actor=record.actor).count() > 10
    after = dossier(shop.staff(), past, format="json", unmasked=1)
    assert after.json()["answers"] == before | {"asked": before["asked"] | {"personal": "erased"}}
    assert check(after.content, tmp_path)
    assert "Bob's own words" in dossier(shop.staff(), other, format="json", unmasked=1).text


def test_every_admin_page_still_opens(shop, past):
    erase()
    everyone = newcomer(shop, "everyone", "supervisor", "auditor", is_superuser=True)
    opened = 0
    for model, each in admin.site._registry.items():
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        assert everyone.get(reverse(f"{name}_changelist")).status_code == 200
        for subject in each.get_queryset(None) if each.detail_template else ():
            page = everyone.get(reverse(f"{name}_change", args=[subject.pk]), follow=True)
            assert (page.status_code, WHO in page.text) == (200, False), subject
            opened += 1
    assert opened > 50
    assert "Ticket 42" in text(everyone.get("/admin/core/erasure/"))


def test_no_order_is_refunded_twice_because_of_an_erasure(shop):
    order, agent = shop.order(customer=WHO), shop.agent(WHO)
    agent.refund(order, "60.00", key="first")
    erase()
    # The order system has not heard of the refund, so only our ledger knows.
    shop.order(customer=WHO, order_id=order)
    replay = {"workflow": "small_refund", "params": {"order_id": order, "amount": "60.00", "reason": "It broke."}}
    assert agent.post("tasks", replay, key="first").status_code == 422
    assert outcome(agent.refund(order, "60.00")) == "denied"
    assert outcome(agent.refund(order, "40.00")) == "WAITING_FOR_APPROVAL"
    assert shop.refunds(order) == ["60.00"]


@pytest.mark.parametrize("customer", ["12345", "null", '张"伟'])
def test_it_waits_for_open_tasks_and_unsent_messages_whatever_the_id_looks_like(shop, customer):
    task = shop.agent(customer).refund(shop.order("400.00", customer), "350.00")
    with pytest.raises(CommandError, match=r"has a task that has not ended\. Nothing was erased"):
        erase(customer)
    shop.sandbox.fault("notify", "error_before")
    shop.staff().decide(task)
    shop.settle()
    with pytest.raises(CommandError, match="has not been sent yet"):
        erase(customer)
    assert Task.objects.get().customer_id == customer
    shop.wait(10)
    assert erase(customer).startswith("Erased.")
    assert "Your refund" not in str(every_table())


def test_a_task_that_begins_during_an_erasure_stops_it_whole(shop, monkeypatch):
    approved(shop, WHO)
    order = shop.order(customer=WHO)
    meanwhile = erasure.Eraser(lambda customer: "", lambda erasing: shop.agent(WHO).ask(order, "5.00") and 0)
    monkeypatch.setattr(erasure, "erasers", [*erasure.erasers, meanwhile])
    with pytest.raises(CommandError, match="Nothing was erased"):
        erase()
    assert (holding("erased:"), Tombstone.objects.count()) == (set(), 0)


def test_in_the_admin_only_legal_erases_and_two_at_once_erase_once(shop):
    approved(shop, WHO)
    form = {"customer_id": WHO, "reference": "Ticket 42"}
    assert {shop.staff(name).post(ERASE, form).status_code for name in ("auditor", "supervisor", "business")} == {403}
    with pytest.raises(CommandError, match="Your role does not allow"):
        erase(by="auditor")
    first, second = shop.staff("legal"), shop.staff("legal")
    assert "without the customer" in first.post(ERASE, form | {"reference": f"For {WHO.upper()}"}).text
    replies = together(lambda: first.post(ERASE, form), lambda: second.post(ERASE, form))
    done, again = sorted(replies, key=lambda reply: -reply.status_code)
    assert (done.status_code, "Nothing is stored about" in again.text) == (302, True)
    assert holding(WHO) == set()


def test_an_erased_customer_is_sent_no_correction(shop):
    agent = shop.agent(WHO)
    agent.refund(shop.order(customer=WHO), "59.00")
    erase()
    assert reversal.reversed_by_vendor(Effect.objects.get().key, evidence="reversed")
    shop.settle()
    assert (len(shop.messages()), Effect.objects.get().state) == (1, "reversed")
