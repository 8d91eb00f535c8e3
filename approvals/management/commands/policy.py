from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from approvals.policy import files, signing
from approvals.policy.current import in_force
from approvals.policy.document import PolicyDocument
from core.errors import Invalid
from core.formats.yamltext import MAX_BYTES
from core.management import base


def read(path: Path, reader: Callable[[bytes], PolicyDocument] = files.read) -> PolicyDocument:
    try:
        with path.open("rb") as file:
            return reader(file.read(MAX_BYTES + 1))
    except OSError as error:
        raise CommandError(f"{path}: {error.strerror}") from None
    except Invalid as error:
        raise CommandError("\n".join(f"{path}: {problem}" for problem in error.problems)) from None


class Command(base.Command):
    help = "Export, check or import the policy as thresholds.yaml."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        base.add_data_dir(actions.add_parser("export", help="print the policy in force"))
        actions.add_parser("check", help="check a file and its examples, and print its digest").add_argument(
            "file", type=Path
        )
        importing = actions.add_parser("import", help="make a draft from a file, for the signers to sign")
        importing.add_argument("file", type=Path)
        base.add_data_dir(importing)

    def handle(self, action: str, **options: Any) -> None:
        if action == "check":
            self.stdout.write(read(options["file"], files.check).digest)
            return
        base.require_database()
        if action == "import":
            policy = signing.draft(read(options["file"]), by=None)
            self.stdout.write(f"Version {policy.number} is a draft, with digest {policy.digest}.")
        elif signed := in_force():
            self.stdout.write(files.write(signed.document))
        else:
            raise CommandError("No policy is in force.")
