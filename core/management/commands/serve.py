from contextlib import nullcontext
from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from core.management import base
from core.runtime import server, sql, worker


class Command(base.Command):
    help = "Run the API and the admin. Without a BROKER_URL, a worker runs in the same process."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        base.add_data_dir(parser)

    def handle(self, host: str, port: int, **options: Any) -> None:
        base.require_secret()
        base.require_database()
        sql.release()
        port = server.free_port(host, port)
        with worker.working() if settings.EMBEDDED_BROKER else nullcontext():
            server.serve(host, port, lambda: print(f"Serving on http://{host}:{port}", flush=True))
