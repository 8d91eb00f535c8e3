from typing import Any

from django.core.management import CommandError, CommandParser

from core.management import base
from workflows.engine import pausing
from workflows.engine.models import Pause


class Command(base.Command):
    help = "Hold every write, or one tool's. Tasks wait and none is lost; a write that is under way finishes."
    # A mistake in the vendors' settings must not stand in the way of the switch.
    requires_system_checks = []
    switch = staticmethod(pausing.pause)

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--tool", default=Pause.EVERY_TOOL, help="default: the switch for every tool")
        parser.add_argument("--reason", required=True, help="kept in the audit log")
        base.add_data_dir(parser)

    def handle(self, tool: str, reason: str, **options: Any) -> None:
        if not reason.strip():
            raise CommandError("Give a --reason.")
        base.require_database()
        self.switch(tool, reason=reason, by=None)
        paused = ["every tool" if each.tool == Pause.EVERY_TOOL else each.tool for each in Pause.objects.order_by("pk")]
        self.stdout.write(f"Paused: {', '.join(paused)}." if paused else "Nothing is paused.")
