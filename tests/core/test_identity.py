"""Service keys, customer tokens and roles."""

import jwt
import pytest
from django.contrib.auth.models import Group

from core.identity import keys, roles
from core.identity.models import ServiceKey, User


@pytest.fixture
def secret(database):
    return keys.create_key(name="chat widget", scopes=["read"], by=None)[1]


def test_a_keys_secret_is_not_stored(secret):
    assert keys.identify(secret).scopes == {"read"}
    assert secret not in str([*ServiceKey.objects.values(), *ServiceKey.history.values()])


def test_a_token_is_one_customers_and_has_its_keys_scopes(secret):
    service = keys.identify(secret)
    token, _ = keys.mint_token(service, "顾客 7")
    assert keys.identify(token) == keys.Caller("顾客 7", service.actor, frozenset({"read"}))


def test_what_we_did_not_issue_identifies_nobody(secret, settings):
    token, _ = keys.mint_token(keys.identify(secret), "ann")
    unsigned = jwt.encode(jwt.decode(token, options={"verify_signature": False}), None, "none")
    for bearer in ("", "é", "a.b.c", keys.PREFIX, secret[:-1], token[:-5], unsigned):
        assert keys.identify(bearer) is None
    settings.SECRET_KEY = "the secret of another installation"
    assert keys.identify(token) is None


def test_history_shows_who_revoked_a_key(secret):
    operator = User.objects.create_user("olga")
    keys.revoke_key(ServiceKey.objects.get(), by=operator)
    assert keys.identify(secret) is None
    assert ServiceKey.history.latest().history_user == operator


@pytest.mark.parametrize(("change", "may"), [({}, True), ({"is_active": False}, False), ({"is_staff": False}, False)])
def test_a_role_counts_only_for_active_staff(database, change, may):
    person = User.objects.create(username="sam", **{"is_staff": True} | change)
    person.groups.add(Group.objects.get(name="supervisor"))
    assert roles.may(person, "approvals.decide_review") is may


def test_a_superuser_has_no_role(database):
    assert roles.granted(User.objects.create_superuser("root")) == set()
