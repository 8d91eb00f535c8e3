from typing import Any

from django.core.management import CommandError, CommandParser

from core.audit.verify import Broken, verify
from core.management import base


class Command(base.Command):
    help = "Check the audit log."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        base.add_data_dir(actions.add_parser("verify", help="recompute every hash chain"))

    def handle(self, **options: Any) -> None:
        base.require_database()
        try:
            verified = verify()
        except Broken as error:
            raise CommandError(f"The audit log is broken at {error}.") from None
        self.stdout.write(f"Verified {verified.events} events in {verified.chains} chains.")
