"""A supervisor finds out whether a write was made."""

import re

from core.audit.models import AuditEvent
from integrations.services.backends import client
from integrations.services.refunds import RefundClient
from integrations.services.writes import Offer
from tests.console.pages import act, buttons, case_of, dialog, doubt_on, errors, in_doubt, text, url
from tests.support.shop import outcome
from tools import registry
from workflows.engine import road, store
from workflows.engine.models import Effect


def say(staff, case, name, **data):
    return act(staff, "doubt", case.pk, name, **({"sending": data.get("sending") or doubt_on(staff, case)} | data))


def test_the_queue_and_the_page_say_what_is_known(shop):
    task, case = in_doubt(shop)
    staff = shop.staff()
    for address in ("/admin/", url("doubt")):
        page = staff.get(address)
        assert "Refund 20.00 CNY on order ORD-1" in text(page) and url("doubt", case.pk) in page.text
    assert url("doubt", case.pk) in staff.get(url("task", task["id"])).text
    assert url("doubt", case.pk) not in shop.staff("operator").get(url("task", task["id"])).text
    story = [
        f"Key to search for at the vendor Copy {Effect.objects.get().key}",
        "Sends and look-ups Sent",
        "The vendor's answer Unknown",
        "Look-up Unknown .{19} Sandbox answered HTTP 500",
        "5 times in a row",
        "Times sent 1 Look-ups 5",
        "Nobody yet. It takes 1 person.",
    ]
    assert re.search(".*".join(story), text(staff.get(url("doubt", case.pk))))


def test_looking_again_finds_it_once_the_vendor_is_back(shop):
    task, case = in_doubt(shop)
    shop.sandbox.clear_faults()
    assert outcome(shop.ann.see(task)) == "WAITING_FOR_APPROVAL"
    act(shop.staff(), "doubt", case.pk, "look_again")
    assert (outcome(shop.ann.see(task)), shop.refunds()) == ("done", ["20.00"])
    page = shop.staff().get(url("doubt", case.pk))
    assert "This case is closed." in text(page) and "Look-up Applied" in text(page) and not buttons(page)


def test_it_happened_needs_the_vendors_reference(shop):
    task, case = in_doubt(shop)
    staff = shop.staff()
    assert "reference" in errors(say(staff, case, "it_happened", reference=" "))
    page = text(say(staff, case, "it_happened", reference="R-77", comment="In their dashboard."))
    assert re.search("supervisor said that it happened.*In their dashboard.*reference is R-77", page)
    assert (outcome(shop.ann.see(task)), shop.refunds()) == ("done", ["20.00"])
    assert "No write is in doubt." in text(staff.get(url("doubt")))


def without_look_up(monkeypatch):
    """While look-ups fail, people's word does not count. An engineer has taken the broken one out of the mapping."""
    monkeypatch.setattr(client(RefundClient), "offer", Offer(landing_seconds=30))


def test_it_did_not_happen_takes_as_many_people_as_the_write(shop, monkeypatch):
    task, case = in_doubt(shop, "error_before", "1500.00")
    without_look_up(monkeypatch)
    first, second = shop.staff(), shop.staff("supervisor2")
    warning = dialog(first.get(url("doubt", case.pk)), "it_did_not")
    assert "The write will be sent again." in warning and "until 1 more person says so too" in warning
    assert "comment" in errors(say(first, case, "it_did_not"))
    page = say(first, case, "it_did_not", comment="Not in the dashboard.")
    assert "supervisor 1 more person must say so." in text(page) and "it_did_not" not in buttons(page)
    assert "It needs another person." in text(say(first, case, "it_did_not", comment="Really."))
    shop.wait(60, step=20)
    assert shop.refunds() == []
    say(second, case, "it_did_not", comment="Nor in the export.")
    shop.wait(20, step=5)
    assert (outcome(shop.ann.see(task)), shop.refunds()) == ("done", ["1500.00"])


def test_a_word_on_one_send_is_no_word_on_the_next(shop, monkeypatch):
    task, case = in_doubt(shop, "error_before")
    without_look_up(monkeypatch)
    late = shop.staff("supervisor2")
    seen = doubt_on(late, case)
    shop.sandbox.fault("refund", "error_after")
    say(shop.staff(), case, "it_did_not", comment="Not there.")
    shop.wait(800, step=100)
    again = case_of(task)
    assert "no longer unknown" in text(say(late, case, "it_did_not", comment="Not there.", sending=seen))
    assert "changed since you opened it" in text(say(late, again, "it_did_not", comment="Not there.", sending=seen))
    shop.wait(60, step=20)
    assert (Effect.objects.get().ruled_out_by, shop.refunds()) == ([], ["20.00"])


def test_for_an_accepted_write_the_customer_is_told_that_it_failed(shop, monkeypatch):
    shop.sandbox.fault("refund", "pending")
    task = shop.ann.refund(shop.order(), "20.00")
    shop.wait(4 * 86400, step=2 * 86400)
    staff, case = shop.staff(), case_of(task)
    warning = dialog(staff.get(url("doubt", case.pk)), "it_did_not")
    assert "The customer will be told that it failed." in warning and "will be sent again" not in warning
    say(staff, case, "it_did_not", comment="Their support says that it failed.")
    assert outcome(shop.ann.see(task)) == "WAITING_FOR_APPROVAL", "the vendor itself still says that it is pending"
    without_look_up(monkeypatch)
    say(staff, case, "it_did_not", comment="Their support says that it failed.")
    assert (outcome(shop.ann.see(task)), len(shop.sandbox.requests("refund"))) == ("refused", 1)


def test_what_a_frozen_worker_reported_late_is_shown_as_evidence(shop, monkeypatch):
    tool = registry.writes["create_refund"]
    send, seen = tool.send, []

    def freeze(write, key):
        shop.wait(60, step=20)
        seen.append(doubt_on(shop.staff(), case_of(task)))
        return send(write, key)

    monkeypatch.setattr(tool, "send", freeze)
    task = shop.ann.ask(shop.order(), "20.00")
    road.drive(*store.claim(1))
    page = say(shop.staff(), case_of(task), "it_did_not", comment="Not there.", sending=seen[0])
    assert "changed since you opened it" in text(page) and Effect.objects.get().ruled_out_by == []
    [refund] = shop.sandbox.refunds()
    assert re.search(f"A worker reported late Applied .* reference is {refund['reference']}", text(page))
    assert "a worker reported late that the vendor took this write" in dialog(page, "it_did_not")


def test_it_is_claimed_given_away_and_released(shop):
    _, case = in_doubt(shop)
    first, second = shop.staff(), shop.staff("supervisor2")
    assert "Assigned to supervisor" in text(act(first, "doubt", case.pk, "claim"))
    assert "supervisor has this case." in text(act(second, "doubt", case.pk, "claim"))
    act(first, "doubt", case.pk, "reassign", to=second.user.pk)
    act(second, "doubt", case.pk, "release")
    case.refresh_from_db()
    assert (case.assignee, AuditEvent.objects.filter(chain=f"case:{case.pk}").count()) == (None, 3)
