"""A superuser manages people, and an operator service keys."""

import re

import pytest
from django.test import Client

from core.audit.models import AuditEvent
from core.identity import keys
from core.identity.models import ServiceKey, User
from tests.console.pages import act, errors, newcomer, text, url

PASSWORD = {"password": "plum kettle 71", "again": "plum kettle 71"}


@pytest.fixture
def root(shop):
    return newcomer(shop, "root", is_superuser=True)


def signed_in(username):
    client = Client()
    client.post("/admin/login/", {"username": username, "password": PASSWORD["password"]})
    return client


def test_a_person_is_added_changed_and_shut_out_with_history(root):
    page = act(root, "person", None, "add", username="night", roles=["supervisor"], is_active="on", **PASSWORD)
    assert "Roles Supervisor" in text(page)
    person, client = User.objects.get(username="night"), signed_in("night")
    assert client.get(url("review")).status_code == 200
    assert root.get(url("person", person.pk, "edit")).context["offer"].form["roles"].value() == ["supervisor"]
    act(root, "person", person.pk, "edit", roles=["supervisor", "legal"], is_active="on")
    assert client.get(url("policy")).status_code == 200
    act(root, "person", person.pk, "edit", roles=["supervisor", "legal"])
    assert client.get(url("policy")).status_code == 302
    history = text(root.get(url("person", person.pk, "history")))
    assert re.search(
        "Changed by root .* May sign in yes → no .* Supervisor → Legal signer, Supervisor .* Created by root", history
    )
    assert set(AuditEvent.objects.filter(chain=f"user:{person.pk}").values_list("actor", flat=True)) == {
        root.user.actor
    }


@pytest.mark.parametrize(
    ("field", "mistake"),
    [
        ("username", {"username": "Legal"}),
        ("again", {"again": "other"}),
        ("password", dict.fromkeys(PASSWORD, "123")),
        ("roles", {"roles": "king"}),
    ],
)
def test_a_mistake_adds_nobody(root, field, mistake):
    before = User.objects.count()
    assert list(errors(act(root, "person", None, "add", **{"username": "night", **PASSWORD, **mistake}))) == [field]
    assert User.objects.count() == before


def test_a_superuser_sets_a_password_and_it_leaves_a_trace(shop, root):
    legal = shop.staff("legal")
    act(root, "person", legal.user.pk, "password", **PASSWORD)
    assert legal.get("/admin/").status_code == 302
    assert signed_in("legal").get("/admin/").status_code == 200
    assert "Password set by root" in text(root.get(url("person", legal.user.pk, "history")))
    assert AuditEvent.objects.get(kind="user.password_set").actor == root.user.actor


def test_a_superuser_cannot_lock_themselves_out(root):
    assert "cannot take away your own access" in text(act(root, "person", root.user.pk, "edit", is_active="on"))
    assert "The password is set." in text(act(root, "person", root.user.pk, "password", **PASSWORD))
    assert User.objects.get(username="root").is_superuser


def test_a_keys_secret_is_shown_once_and_works_until_it_is_revoked(shop):
    operator = shop.staff("operator")
    page = act(operator, "key", None, "create", name="Support bot", scopes=["read"])
    secret, key = page.context["secret"], ServiceKey.objects.get(name="Support bot")
    assert secret in text(page) and "no-store" in page["Cache-Control"]
    assert keys.identify(secret).scopes == {"read"}
    for address in (url("key"), url("key", key.pk), url("key", key.pk, "history")):
        assert secret not in operator.get(address).text
    act(operator, "key", key.pk, "revoke")
    assert keys.identify(secret) is None
    assert re.search(
        "Changed by operator .* Revoked no → 2.* Created by operator", text(operator.get(url("key", key.pk, "history")))
    )
