import json
import sys
from getpass import getpass
from typing import Any

from django.core.management import CommandError, CommandParser
from django.db import transaction

from core.identity import first_people
from core.identity.first_people import Newcomer
from core.identity.roles import Role
from core.management import base
from core.project import first_run

DONE = """\
Countersign is set up. Keep what follows: it is not shown again.

{logins}

  Service key  {service_key}

Next:

  1. Start it: countersign serve (and, with a BROKER_URL, countersign worker)
  2. In the admin, under Policies, a signer opens the draft and checks its currency, time zone and limits.
     To use a file of your own instead: countersign policy import thresholds.yaml
  3. The signer submits it. A business signer and a legal signer, two different people, then sign it.
     Sign in as {administrator} to add people. Nothing is written until a policy is in force."""


def _person(text: str) -> Newcomer:
    username, _, roles = text.partition(":")
    if not roles:
        raise CommandError(f"--person takes NAME:ROLE, and {text!r} has no role.")
    return Newcomer.named(username, roles.split(","))


def _asked(person: Newcomer) -> Newcomer:
    if not sys.stdin.isatty():
        return person.with_password(sys.stdin.readline().rstrip("\r\n"))
    chosen = person.with_password(getpass(f"Password for {person.username}: "))
    if getpass("Again: ") != chosen.password:
        raise CommandError("The two passwords differ. Nobody was created.")
    return chosen


class Command(base.Command):
    help = "Prepare an empty database, and create the first people, service key and draft policy. It runs once."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("--admin", default="admin", metavar="NAME", help="who manages people (default: admin)")
        add("--person", action="append", default=[], metavar="NAME:ROLE[,ROLE]", help=", ".join(Role.values))
        add("--key-name", default="agent", metavar="NAME", help="the system that gets the service key")
        add("--ask-passwords", action="store_true", help="prompt for each, or read a line for each from a pipe")
        add("--json", action="store_true", dest="as_json", help="print the secrets as JSON")
        base.add_data_dir(parser)

    def handle(self, admin: str, person: list[str], key_name: str, ask_passwords: bool, **options: Any) -> None:
        everyone = [Newcomer.named(admin), *map(_person, person)]
        first_run.require_key_name(key_name)
        first_run.prepare_database()
        if ask_passwords:
            everyone = list(map(_asked, everyone))
        # Together, or a failure would leave people whose secrets were never shown.
        with transaction.atomic():
            service_key = first_people.create(everyone[0], everyone[1:], key_name=key_name)
            first_run.draft_first_policy()
        if ask_passwords:
            everyone = [each._replace(password="") for each in everyone]
        if options["as_json"]:
            users = {each.username: {"username": each.username, "password": each.password or None} for each in everyone}
            self.stdout.write(json.dumps({"service_key": service_key, "users": users}, indent=2))
            return
        width = max(len(each.username) for each in everyone)
        logins = "\n".join(
            f"  {each.username:<{width}}  {each.password or '(as typed)':<20}  {', '.join(each.roles) or 'superuser'}"
            for each in everyone
        )
        self.stdout.write(DONE.format(logins=logins, service_key=service_key, administrator=admin))
