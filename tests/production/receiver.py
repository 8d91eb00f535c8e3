"""A calling system's webhook endpoint, which checks signatures with the standard's own library."""

import base64
import secrets
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook


def new_secret():
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append((body, dict(self.headers)))
        self.server.answering.wait()
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


class Receiver(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.secret = f"http://127.0.0.1:{self.server_port}/hooks", new_secret()
        self.requests, self.status, self.answering = [], 200, threading.Event()
        self.answering.set()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.answering.set()
        self.shutdown()
        self.server_close()

    def ids(self):
        return [headers["webhook-id"] for _, headers in self.requests]

    def events(self, secret=None):
        """Raises if any is not signed with the secret, or is more than five minutes old."""
        return [Webhook(secret or self.secret).verify(body, headers) for body, headers in self.requests]

    def story(self):
        """What each event said, in the order of its sequence: what the task waits for, or its outcome."""
        tasks = sorted((event["data"] for event in self.events()), key=lambda task: task["sequence"])
        return [task["outcome"]["code"] if task["outcome"] else task["waiting_for"] for task in tasks]
