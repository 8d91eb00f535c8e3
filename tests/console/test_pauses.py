"""The pause switch."""

import re

from tests.console.pages import act, errors, text, url
from tests.support.shop import outcome
from workflows.engine.models import Pause


def switch(staff, name, tool="*", reason="The vendor is double-charging."):
    return act(staff, "pause", None, name, tool=tool, reason=reason)


def test_a_pause_holds_refunds_and_shows_everywhere_until_it_is_lifted(shop):
    operator, auditor = shop.staff("operator"), shop.staff("auditor")
    assert "Writes Running" in text(operator.get("/admin/"))
    switch(operator, "pause")
    tasks = [shop.ann.refund(shop.order(), amount) for amount in ("20.00", "30.00")]
    home = text(operator.get("/admin/"))
    assert re.search("2 tasks are held. All writes paused by operator .* The vendor is double-charging.", home)
    for page in (auditor.get("/admin/"), auditor.get(url("policy")), auditor.get(url("task", tasks[0]["id"]))):
        assert "All writes are paused." in text(page) and "Resume writes" not in page.text
    assert shop.refunds() == []

    page = text(switch(shop.staff(), "resume", reason="They fixed it."))
    assert re.search("Resumed .* by supervisor They fixed it. All writes Paused .* by operator The vendor is", page)
    assert [outcome(shop.ann.see(task)) for task in tasks] == ["done", "done"]
    assert sorted(shop.refunds()) == ["20.00", "30.00"]
    assert "are paused" not in text(auditor.get("/admin/"))


def test_lifting_one_pause_says_that_another_stands(shop):
    staff = shop.staff()
    switch(staff, "pause", "create_refund")
    switch(staff, "pause")
    shop.ann.refund(shop.order(), "20.00")
    page = text(switch(staff, "resume"))
    assert "Another pause still stands." in page and "Paused: Refund." in page
    shop.settle()
    assert shop.refunds() == []


def test_it_takes_a_reason_and_a_second_press_changes_nothing(shop):
    staff = shop.staff()
    assert "reason" in errors(switch(staff, "pause", reason=" "))
    assert "That is not paused." in text(switch(staff, "resume"))
    switch(staff, "pause", reason="First.")
    assert errors(switch(staff, "pause", reason="Second."))["tool"] == ["That is paused already."]
    assert "reason" in errors(switch(staff, "resume", reason=""))
    assert Pause.objects.get().reason == "First."
