"""Two web processes and three workers, with a database, a broker and a sandbox of their own."""

import json
import secrets
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from integrations.sandbox.control import Control
from integrations.sandbox.wiring import environment
from tests.chaos.servers import PostgreSQL, Process, RabbitMQ, Redis, free_port
from tests.support.live import COMMAND, bare_environment, countersign

ROOT = Path(__file__).parents[2]
BROKERS = {"redis": Redis, "rabbitmq": RabbitMQ}


class Stack(ExitStack):
    def _run(self, process):
        self.callback(process.kill)
        return process.start()

    def _countersign(self, name, *words, port=None):
        words = [COMMAND, *words, *(["--port", port] if port else []), "--data-dir", self.folder / "data"]
        return self._run(Process(self.folder / f"{name}.log", words, port=port, env=self.env, cwd=self.folder))

    def start(self, folder, broker, *, shop_limit, plant):
        self.folder, self.broker = folder, BROKERS[broker](folder)
        if isinstance(self.broker, RabbitMQ):
            self._run(self.broker.names).wait()
        self._run(self.broker)
        self.database = self._run(PostgreSQL(folder)).wait()
        sandbox_port = free_port()
        self.sandbox = Control(f"http://127.0.0.1:{sandbox_port}")
        self.env = bare_environment(
            DATABASE_URL=self.database.url,
            BROKER_URL=self.broker.url,
            COUNTERSIGN_SECRET_KEY=secrets.token_urlsafe(48),
            **environment(self.sandbox.url),
            **(
                {"COUNTERSIGN_APPS": "tests.chaos.planted.Planted", "PLANT": plant, "PYTHONPATH": str(ROOT)}
                if plant
                else {}
            ),
        )
        sandbox = self._countersign("sandbox", "sandbox", port=sandbox_port)
        words = [sys.executable, "-m", "tests.chaos.first_run", str(shop_limit)]
        self.logins = json.loads(
            subprocess.run(words, env=self.env, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
        )
        self.broker.wait()
        self.webs = [self._countersign(f"web{n}", "serve", port=free_port()) for n in (1, 2)]
        self.workers = [self._countersign(f"worker{n}", "worker") for n in (1, 2, 3)]
        for process in (sandbox, *self.webs):
            process.wait()
        self.urls = [f"http://127.0.0.1:{web.port}" for web in self.webs]

    def verify_audit(self):
        return countersign("audit", "verify", env=self.env, cwd=self.folder)
