"""A loopback server that answers as a test tells it to."""

import json
import re
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from threading import Thread
from typing import Any, NamedTuple

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLE = re.findall(r"```yaml\n(.*?)```", (DOCS / "connect.md").read_text(), re.DOTALL)[0]


class Seen(NamedTuple):
    target: str
    headers: Any
    body: bytes
    port: int


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(Seen(self.path, self.headers, body, self.client_address[1]))
        with suppress(ConnectionError):
            self.server.behave(self)

    do_GET = do_POST = serve

    def answer(self, body, status=200, **headers):
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response_only(status)
        for name, value in {"Content-Length": len(data), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)


class Stub(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.seen = []
        self.answers({})
        Thread(target=self.serve_forever, args=[0.005], daemon=True).start()

    def answers(self, body, status=200, **headers):
        self.behave = lambda handler: handler.answer(body, status, **headers)

    def __exit__(self, *details):
        self.shutdown()
        self.server_close()


def eventually(condition):
    patience = time.monotonic() + 20
    while not (result := condition()):
        assert time.monotonic() < patience, "it never happened"
        time.sleep(0.01)
    return result
