"""The people and the service key that an installation starts with. After these, the admin makes them."""

import secrets
from collections.abc import Sequence
from typing import NamedTuple

from django.contrib.auth import password_validation
from django.core.exceptions import ValidationError
from django.db import connection, transaction

from core.errors import Conflict, Declined
from core.identity import keys, people
from core.identity.models import ServiceKey, User
from core.identity.roles import Role


class Newcomer(NamedTuple):
    username: str
    roles: tuple[str, ...]
    password: str

    @classmethod
    def named(cls, username: str, roles: Sequence[str] = ()) -> "Newcomer":
        """With a random password."""
        try:
            User._meta.get_field("username").clean(username, None)
        except ValidationError as error:
            raise Declined(f"{username!r} cannot be a username. {' '.join(error.messages)}") from None
        for role in roles:
            if role not in Role.values:
                raise Declined(f"{role!r} is not a role. The roles are: {', '.join(Role.values)}.")
        return cls(User.normalize_username(username), tuple(roles), secrets.token_urlsafe(15))

    def with_password(self, password: str) -> "Newcomer":
        try:
            password_validation.validate_password(password, User(username=self.username))
        except ValidationError as error:
            raise Declined(f"The password of {self.username}: {' '.join(error.messages)}") from None
        return self._replace(password=password)


def require_nobody() -> None:
    """Safe before the first migration, so that a second run does not upgrade a database by accident."""
    tables = connection.introspection.table_names()
    if any(model._meta.db_table in tables and model.objects.exists() for model in (User, ServiceKey)):
        raise Conflict(
            "This database is already set up. Add people and keys in the admin; "
            "for a lost password, run: countersign changepassword USERNAME"
        )


@transaction.atomic
def create(administrator: Newcomer, others: Sequence[Newcomer], *, key_name: str) -> str:
    """Gives the service key's secret."""
    require_nobody()
    names = [person.username.lower() for person in (administrator, *others)]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise Declined(f"{twice} is named twice. Give a person's roles together, as NAME:ROLE,ROLE.")
    by = User.objects.create_superuser(administrator.username, password=administrator.password)
    for person in others:
        people.add(username=person.username, password=person.password, roles=person.roles, by=by)
    return keys.create_key(name=key_name, by=by)[1]
