from pathlib import Path
from typing import Any

import psycopg
from django.core import checks
from django.core.management import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from core.errors import Declined


def add_data_dir(parser: CommandParser) -> None:
    """For --help alone: the CLI has already taken it, before the settings were read."""
    parser.add_argument("--data-dir", metavar="DIR", help="the folder of the embedded database and secrets")


def require_checks() -> None:
    """Django's system checks, with one line for each error and no frame around them."""
    if errors := [found.msg for found in checks.run_checks() if found.is_serious() and not found.is_silenced()]:
        raise CommandError("\n".join(errors))


def require_connection() -> None:
    """Outside the pool, which would try for ten seconds and then not say why it failed."""
    if connection.vendor == "postgresql":
        try:
            psycopg.connect(**connection.get_connection_params()).close()
        except psycopg.Error as error:
            raise CommandError(f"Cannot connect to DATABASE_URL: {str(error).splitlines()[0]}") from None


def require_database() -> None:
    name = connection.settings_dict["NAME"]
    if connection.vendor == "sqlite" and not Path(name).exists():
        raise CommandError(
            f"There is no database at {name}. Give --data-dir or DATABASE_URL, or make one with: countersign setup"
        )
    require_connection()
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        if executor.loader.applied_migrations:
            raise CommandError("The database is from an older version. Run: countersign migrate")
        raise CommandError(
            "The database is empty. Run: countersign setup (or, for the tables alone, countersign migrate)"
        )


class Command(BaseCommand):
    """Turns a refusal or a lost database into one message and exit status 1."""

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except Declined as error:
            raise CommandError(error.message) from None
        except DatabaseError as error:
            raise CommandError(f"The database failed: {error}") from None
