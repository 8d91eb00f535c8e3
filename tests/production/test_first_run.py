"""`countersign setup`, and the commands that an operator runs next."""

import io
import json
import stat

import pytest
from django.contrib.auth import authenticate
from django.core.management import CommandError, call_command

from approvals.policy import starter
from approvals.policy.models import Policy
from core.identity import keys
from core.identity.models import User
from tests.production.installation import Installation, terminated
from tests.support.shop import outcome


def said(*arguments):
    out = io.StringIO()
    call_command(*arguments, stdout=out)
    return out.getvalue()


@pytest.fixture
def empty(database, settings, tmp_path):
    settings.DATA_DIR = tmp_path


def test_an_empty_folder_and_no_settings_but_the_vendors_make_a_real_installation(tmp_path):
    with Installation(tmp_path) as site:
        refused = site.run("serve")
        assert (refused.returncode, len(refused.stderr.splitlines())) == (1, 1)
        assert "countersign setup" in refused.stderr

        site.set_up()
        assert stat.S_IMODE((tmp_path / "countersign-data/secret_key").stat().st_mode) == 0o600
        web = site.serve()
        assert site.staff("admin").get("/admin/core/user/").status_code == 200
        agent, order = site.customer()
        assert (outcome(agent.refund(order, "59.00")), site.refunds(order)) == ("done", ["59.00"])
        assert terminated(web) == 0
        assert web.log.read_text() == f"Serving on {site.url}\n"


def test_it_shows_working_secrets_once_and_says_what_comes_next(empty):
    shown = said("setup", "--admin", "root", "--person", "desk:supervisor,operator")
    lines = {words[0]: words for words in map(str.split, shown.splitlines()[:6]) if words}
    root, desk = (authenticate(username=name, password=lines[name][1]) for name in ("root", "desk"))
    assert (root.is_superuser, root.groups.count(), desk.is_superuser) == (True, 0, False)
    assert sorted(desk.groups.values_list("name", flat=True)) == ["operator", "supervisor"]
    assert keys.identify(lines["Service"][2]).actor.endswith(":agent")
    assert "a signer opens the draft" in shown and "countersign policy import" in shown
    assert [(each.state, each.digest) for each in Policy.objects.all()] == [("draft", starter.document().digest)]

    with pytest.raises(CommandError, match="already set up"):
        said("setup", "--admin", "another")
    assert User.objects.count() == 2


def test_passwords_from_a_pipe_are_checked_and_not_shown(empty, monkeypatch):
    arguments = ("setup", "--json", "--ask-passwords", "--person", "counsel:legal")
    monkeypatch.setattr("sys.stdin", io.StringIO("a long first phrase\npassword\n"))
    with pytest.raises(CommandError, match=r"password of counsel.*too common"):
        said(*arguments)
    monkeypatch.setattr("sys.stdin", io.StringIO("a long first phrase\na long second phrase\n"))
    assert json.loads(said(*arguments))["users"]["counsel"] == {"username": "counsel", "password": None}
    assert authenticate(username="counsel", password="a long second phrase")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--person", "desk"], "has no role"),
        (["--person", "desk:boss"], "The roles are: business, legal"),
        (["--person", "two words:legal"], "cannot be a username"),
        (["--person", "Admin:legal"], "named twice"),
        (["--key-name", "countersign demo"], "not the name of the demo's key"),
    ],
)
def test_a_mistake_creates_nobody(empty, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        said("setup", *arguments)
    assert not User.objects.exists()


def test_pause_holds_a_refund_until_resume(shop):
    assert said("pause", "--reason", "An incident.") == "Paused: every tool.\n"
    assert said("pause", "--tool", "create_refund", "--reason", "A bug.") == "Paused: every tool, create_refund.\n"
    task = shop.ann.refund(shop.order(), "59.00")
    assert said("resume", "--reason", "It is over.") == "Paused: create_refund.\n"
    assert (outcome(shop.ann.see(task)), shop.refunds()) == ("WAITING_FOR_APPROVAL", [])
    assert said("resume", "--tool", "create_refund", "--reason", "Fixed.") == "Nothing is paused.\n"
    assert (outcome(shop.ann.see(task)), shop.refunds()) == ("done", ["59.00"])
    for arguments, cause in (
        (["resume", "--reason", "Again."], "not paused"),
        (["pause", "--tool", "query_order", "--reason", "A typo."], "no write tool"),
        (["pause", "--reason", " "], "Give a --reason"),
    ):
        with pytest.raises(CommandError, match=cause):
            said(*arguments)
