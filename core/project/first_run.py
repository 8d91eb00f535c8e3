"""Takes an empty folder or database to one that `serve` accepts."""

from django.core.management import CommandError, call_command
from django.db import connection

from approvals.policy import starter
from approvals.policy.models import Policy
from core.identity import first_people
from core.identity.models import ServiceKey
from core.management import base, data_folder
from core.project import startup
from workflows.demo import cast


def require_key_name(name: str) -> None:
    longest = ServiceKey._meta.get_field("name").max_length or 0
    if not 0 < len(name.strip()) <= longest or name == cast.KEY_NAME:
        raise CommandError(f"--key-name takes 1 to {longest} characters, and not the name of the demo's key.")


def prepare_database() -> None:
    embedded = connection.vendor == "sqlite"
    if embedded:
        data_folder.create()
    base.require_connection()
    first_people.require_nobody()
    # Processes that share PostgreSQL need not share a folder, so their secret comes from the environment.
    if embedded:
        data_folder.keep_secret()
    startup.require_own_secret()
    call_command("migrate", verbosity=0, skip_checks=True)


def draft_first_policy() -> None:
    """Unless one was imported before there were people."""
    if not Policy.objects.exists():
        starter.draft(by=None)
