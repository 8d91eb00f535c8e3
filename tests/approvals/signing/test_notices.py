import pytest
from pydantic import ValidationError

from approvals.policy import in_use, signing
from approvals.policy.current import in_force
from approvals.policy.models import Notice
from core.audit.models import AuditEvent
from core.identity.models import User
from core.outbox.models import OutboxMessage
from core.project.environment import Environment, explain
from tests.approvals.signing.steps import carry, draft, person
from tests.console.pages import act, text, url


def with_addresses():
    for name in ("business", "legal", "auditor"):
        User.objects.filter(username=name).update(email=f"{name}@example.com")


def test_signers_get_each_email_once(shop, settings, mailoutbox):
    settings.EMAIL_HOST, settings.PUBLIC_URL = "127.0.0.1", "https://countersign.example.com"
    with_addresses()
    policy = shop.submit(refund_auto_max="400.00")
    signing.decline(policy, reason="Too high.", by=person("legal"))
    shop.wait(120, step=60)
    declined, waiting = sorted(mailoutbox, key=lambda mail: mail.to)
    assert waiting.to == ["legal@example.com"] and "waits for your signature" in waiting.subject
    assert waiting.body.endswith(f"https://countersign.example.com{url('policy', policy.number)}")
    assert declined.to == ["business@example.com"] and "Too high." in declined.body


def test_without_a_mail_server_the_news_is_on_the_home_page(shop):
    with_addresses()
    sale = carry(draft(shop, "400.00", end=1))
    shop.clock.advance(hours=2)
    legal = shop.staff("legal")
    home = text(legal.get("/admin/"))
    assert f"version {sale.number} came into force." in home and f"version {sale.number} ended" in home
    assert "News for signers" not in text(act(legal, "policy", None, "read_notices", up_to=Notice.objects.last().pk))
    assert "News for signers" in text(shop.staff("business").get("/admin/"))
    assert not OutboxMessage.objects.exists()


def test_a_rolling_upgrade_is_told_once_and_so_is_its_rollback(shop, monkeypatch):
    old = in_use.here()
    new = old | {"critic_model": "a-newer-model"}

    def run(minutes, *workers):
        for _ in range(minutes // 2):
            shop.clock.advance(minutes=2)
            for parts in workers:
                monkeypatch.setattr(in_use, "here", parts.copy)
                in_use.report()
        told = Notice.objects.filter(kind="in_use", to=person("legal")).count()
        assert told == AuditEvent.objects.filter(kind="setup.changed").count()
        return told

    assert [run(4, old, old), run(30, old, new, old, new), run(20, new)] == [0, 1, 1]
    legal = shop.staff("legal")
    assert "Critic's model: simulated-critic → a-newer-model" in text(legal.get("/admin/"))
    page = text(legal.get(url("policy", in_force().number)))
    assert "a-newer-model Changed When signed: simulated-critic" in page
    assert (run(20, new, old), in_use.now()) == (2, old)
    assert (run(14, new), in_use.now()) == (3, new)


def test_a_mail_server_needs_a_sender(monkeypatch):
    monkeypatch.setenv("COUNTERSIGN_EMAIL_HOST", "127.0.0.1")
    with pytest.raises(ValidationError) as refusal:
        Environment()
    assert explain(refusal.value).startswith("COUNTERSIGN_EMAIL_FROM: With a mail server")
