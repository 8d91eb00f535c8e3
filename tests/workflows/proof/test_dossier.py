import json
import re
from uuid import UUID

import pytest
from django.core.management import CommandError
from django.urls import reverse
from hypothesis import given, settings
from hypothesis import strategies as st

from approvals.policy.current import in_force
from core.audit import keys
from core.audit.broken import Broken
from core.audit.models import AuditEvent, PersonalData
from tests.core.audit.support import OTHER_KEY, audit, sql
from tests.support.database import drop_triggers
from tests.support.live import countersign
from tests.workflows.proof.support import approved, check, dossier, key_of
from workflows.calls import rolling_back
from workflows.proof import files


def readable(response):
    return " ".join(re.sub(r"<(style|script).*?</\1>|<[^>]*>", " ", response.text, flags=re.S).split())


def test_a_dossier_answers_for_a_reviewed_refund_from_events_alone(shop):
    order, task = approved(shop)
    sql("UPDATE approvals_decisionrecord SET text = '{}'")
    sql("UPDATE workflows_effect SET reference = 'changed', minor = 1")
    answers = dossier(shop.staff("auditor"), task, format="json").json()["answers"]
    assert (answers["state"], answers["reference"]) == ("applied", task["effects"][0]["reference"])
    assert (answers["asked"]["by"], answers["asked"]["trace_id"]) == (shop.service.actor, task["trace_id"])
    assert answers["write"]["arguments"] == {"order_id": order, "amount": "350.00"}
    assert answers["facts"]["order_amount"] == "400.00"
    assert {rule["rule"] for rule in answers["rules"] if rule["outcome"] != "allow"} == {"within_auto_limit"}
    signers = [(each["capacity"], each["by"].split(":")[2]) for each in answers["policy"]["signatures"]]
    assert signers == [("business", "business"), ("legal", "legal")]
    assert answers["approvers"] == [each["by"] for each in answers["review"]] == [shop.staff().user.actor]
    assert (answers["before"], answers["after"]) == ({"order_refunded": "0.00"}, {"order_refunded": "350.00"})


def test_the_page_tells_of_the_critic_and_of_a_lost_answer_and_needs_nothing_else_to_show(shop):
    order = shop.order()
    shop.sandbox.fault("refund", "drop_after")
    task = shop.ann.refund(order, "59.00")
    shop.wait(6)
    page = dossier(shop.staff(), task)
    for said in (
        f"59.00 CNY on order {order}",
        "The critic approved.",
        "It was not known whether",
        "The vendor applied the write",
        f"legal signed policy version {in_force().number} for legal.",
    ):
        assert said in readable(page)
    assert page["Content-Disposition"].startswith("attachment")
    assert not re.search(r"\b(src|href)=|url\(", page.text)


@pytest.mark.parametrize("form", ["html", "json"])
def test_a_dossier_verifies_with_the_public_key_alone(shop, tmp_path, form):
    _, task = approved(shop)
    (empty := tmp_path / "elsewhere").mkdir()
    audit("dossier", key_of(task), "--format", form, "--output", empty / "file")
    good = countersign("audit", "verify-dossier", "file", "--public-key", audit("public-key"), cwd=empty)
    assert (good.returncode, good.stdout.endswith("was: applied.\n")) == (0, True)
    other = keys.Signer(bytes.fromhex(OTHER_KEY)).public_key
    bad = countersign("audit", "verify-dossier", "file", "--public-key", other, cwd=empty)
    assert (bad.returncode, "not among the trusted" in bad.stderr) == (1, True)
    assert [each.name for each in empty.iterdir()] == ["file"]


def test_what_a_person_reads_cannot_be_changed(shop, tmp_path):
    _, task = approved(shop)
    page, data = (dossier(shop.staff(), task, format=form).content for form in ("html", "json"))
    whole = json.loads(data)
    for changed in (
        page.replace(b"350.00", b"150.00", 1),
        page + b"<h1>Void</h1>",
        b"<h1>Void</h1>" + page,
        json.dumps(whole | {"answers": whole["answers"] | {"approvers": []}}).encode(),
        json.dumps(whole | {"evidence": whole["evidence"][:1]}).encode(),
        json.dumps(whole | {"note": "Void"}).encode(),
        data.replace(b'"state": "applied"', b'"state": "refused", "state": "applied"'),
        b"",
        b"\xff",
    ):
        with pytest.raises(CommandError, match="Verification failed at the "):
            check(changed, tmp_path)

    trusted = keys.trusted()

    @settings(max_examples=150)
    @given(st.sampled_from([page, data]), st.integers(0, 10**9), st.sampled_from(b"0x"))
    def any_byte(content, place, byte):
        place %= len(content)
        if content[place] != byte:
            with pytest.raises(Broken):
                files.check(content[:place] + bytes([byte]) + content[place + 1 :], trusted)

    any_byte()


def test_no_dossier_is_signed_over_events_that_were_changed(shop):
    _, task = approved(shop)
    drop_triggers()
    sql("UPDATE core_auditevent SET actor = 'staff:1:another' WHERE kind = 'review.approved'")
    refused = dossier(shop.staff(), task)
    assert refused.status_code == 409
    assert f"broken at event 1 of review:{task['review_id']}" in refused.text


def test_it_is_masked_unless_asked_and_an_unmasked_one_is_logged(shop, tmp_path):
    words = "</script><b>Call 13812345678"
    _, task = approved(shop, "mei@example.com", words, "Spoke to Mei")
    auditor = shop.staff("auditor")
    for form in ("html", "json"):
        assert not re.search("mei@|13812345678|Spoke", dossier(auditor, task, format=form).text)
    reads = AuditEvent.objects.filter(kind="personal_data.read", actor=auditor.user.actor)
    assert not reads.exists()

    page = dossier(auditor, task, unmasked=1)
    assert all(each in readable(page) for each in ("mei@example.com", "13812345678", "Spoke to Mei"))
    assert "<b>" not in page.text
    assert check(page.content, tmp_path)
    read = reads.get()
    assert (read.actor, json.loads(read.data)) == (auditor.user.actor, {"what": f"dossier:{key_of(task)}"})
    assert PersonalData.objects.get(chain=read.chain).customer_id == "mei@example.com"
    with pytest.raises(CommandError, match="Your role does not allow"):
        audit("dossier", key_of(task), "--unmasked-for", "operator")


def test_only_supervisors_and_auditors_get_one_and_only_of_a_write_that_exists(shop):
    _, task = approved(shop)
    people = ("supervisor", "auditor", "operator", "legal")
    assert [dossier(shop.staff(name), task).status_code for name in people] == [200, 200, 403, 403]
    assert shop.staff().get(reverse("admin:core_auditevent_dossier", args=[task["id"]])).status_code == 404
    assert dossier(shop.staff(), task, format="pdf").status_code == 404


def test_a_rollback_has_a_dossier_and_the_undone_write_says_so(shop, courier, tmp_path):
    task = shop.ann.see(shop.ann.start("resend", {"parcel": "P-1"}))
    task_id = UUID(task["id"])
    shown = rolling_back.preview(task_id)
    rollback = {"id": rolling_back.roll_back(task_id, digest=shown.digest, reason="Wrong.", by=shop.staff().user)}
    shop.settle()
    page = dossier(shop.staff(), rollback)
    assert "Undo: Hold stock for P-1" in readable(page)
    assert "supervisor asked for “rollback”" in readable(page)
    assert check(page.content, tmp_path).endswith("applied.")
    assert check(dossier(shop.staff(), task).content, tmp_path).endswith("undone.")
