import hashlib
from io import BytesIO

import docx
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from approvals.policy import signing
from approvals.policy.current import in_force
from approvals.policy.lint import lint
from approvals.policy.models import Scan
from core.audit.models import AuditEvent
from tests.approvals.signing.steps import carry, hours, person
from tests.console.pages import act, errors, url


def attach(shop, content, who="legal"):
    return act(shop.staff(who), "policy", in_force().number, "attach_scan", file=SimpleUploadedFile("a.pdf", content))


def test_the_sheet_holds_what_was_signed(shop):
    policy = signing.draft(lint(shop.changed(refund_auto_max="400.00")), note="双十一 <b>\x0b", by=person("business"))
    signing.set_dates(policy, starts_at=None, ends_at=hours(5), by=person("business"))
    address, auditor = url("policy", carry(policy).number, "sheet"), shop.staff("auditor")
    sheet = docx.Document(BytesIO(auditor.get(address, {"language": "en"}).content))
    rows = [[cell.text for cell in row.cells] for table in sheet.tables for row in table.rows]
    assert ["Largest automatic refund", "200.00 CNY", "400.00 CNY", "Looser"] in rows
    assert ["Reason for the change", "双十一 <b>\ufffd"] in rows
    assert ["Afterwards", f"Version {policy.base_id} returns"] in rows
    assert ["Critic's model", "simulated-critic", "simulated-critic"] in rows
    assert [row[1].split()[0] for row in rows[-2:]] == ["business", "legal"]
    assert policy.signing_digest in [paragraph.text for paragraph in sheet.paragraphs]
    assert [auditor.get(address, {"language": code}).status_code for code in ("zh-hans", "fr")] == [200, 404]


def test_a_scan_is_kept_audited_and_only_downloaded(shop):
    content = b"%PDF-1.7 " + bytes(range(256))
    sha256 = hashlib.sha256(content).hexdigest()
    assert sha256 in attach(shop, content).text and sha256 in AuditEvent.objects.get(kind="policy.scan_attached").data
    address = url("policy", in_force().number, "scan")
    scan = shop.staff("auditor").get(address, {"sha256": sha256})
    assert scan.content == content and scan["Content-Disposition"].startswith("attachment")
    assert shop.staff("operator").get(address, {"sha256": sha256}).status_code == 403
    assert attach(shop, b"%PDF-2", "auditor").status_code == 403


@pytest.mark.parametrize(("opening", "size", "cause"), [(b"<html>", 0, "not a PDF"), (b"%PDF-", 10**7, "than 10 MB")])
def test_another_kind_or_size_of_file_is_refused(shop, opening, size, cause):
    assert cause in errors(attach(shop, opening + bytes(size)))["file"][0] and not Scan.objects.exists()
