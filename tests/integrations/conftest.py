import os

import pytest

from integrations.sandbox.control import Control
from integrations.sandbox.server import Sandbox
from integrations.sandbox.wiring import environment
from integrations.services import backends
from integrations.services.breaker import CircuitBreaker
from tests.integrations.stub import EXAMPLE, Stub


@pytest.fixture(autouse=True)
def configure(monkeypatch):
    """Starts each test with nothing configured, and sets variables as a new process would find them."""
    for name in list(os.environ):
        if name.startswith("COUNTERSIGN_") or name == "SERVICES_BACKEND":
            monkeypatch.delenv(name)

    def configure(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))
        backends.reset()

    backends.reset()
    yield configure
    backends.reset()


@pytest.fixture(autouse=True)
def no_breaker(monkeypatch):
    """These tests are of the adapters, and have no database. The breaker's are in tests/production."""
    monkeypatch.setattr(CircuitBreaker, "call", lambda self, vendor: vendor())


@pytest.fixture
def box(tmp_path, configure):
    """A sandbox of the test's own, with the real adapters pointed at it."""
    sandbox = Sandbox(0, tmp_path / "sandbox").start()
    configure(**environment(sandbox.url))
    yield sandbox
    sandbox.stop()


@pytest.fixture
def remote(box):
    control = Control(box.url)
    control.orders([{"order_id": "A", "customer_id": "ann", "amount": "100.00"}])
    return control


@pytest.fixture
def stub():
    with Stub() as server:
        yield server


@pytest.fixture
def acme(stub, configure, tmp_path):
    """Connects the documentation's example mapping, after any (old, new) edits, to the stub."""

    def connect(*edits):
        text = EXAMPLE
        for old, new in edits:
            assert text.count(old) == 1, old
            text = text.replace(old, new)
        file = tmp_path / "acme.yaml"
        file.write_text(text)
        configure(COUNTERSIGN_MAPPING=file, ACME_URL=f"{stub.url}/api/", ACME_KEY="acme-secret")
        return file

    connect()
    return connect
