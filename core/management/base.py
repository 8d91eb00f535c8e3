from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from core.errors import Declined


def add_data_dir(parser: CommandParser) -> None:
    """For --help alone: the CLI has already taken it, before the settings were read."""
    parser.add_argument("--data-dir", metavar="DIR", help="the folder of the embedded database and secrets")


def require_secret() -> None:
    if not settings.HAS_SECRET_KEY:
        raise CommandError("Set COUNTERSIGN_SECRET_KEY to a long random text, the same for every process.")


def require_database() -> None:
    name = connection.settings_dict["NAME"]
    if connection.vendor == "sqlite" and not Path(name).exists():
        raise CommandError(f"There is no database at {name}. Give --data-dir or DATABASE_URL.")
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise CommandError("The database is empty or from an older version. Run: countersign migrate")


class Command(BaseCommand):
    """Turns a refusal or a lost database into one message and exit status 1."""

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except Declined as error:
            raise CommandError(error.message) from None
        except DatabaseError as error:
            raise CommandError(f"The database failed: {error}") from None
