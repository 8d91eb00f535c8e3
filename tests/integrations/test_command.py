import os
import signal
import subprocess
import sys
from contextlib import ExitStack
from decimal import Decimal
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from core.formats.money import Money
from integrations.sandbox.control import Control
from integrations.sandbox.server import STORE
from integrations.sandbox.wiring import environment
from integrations.services.backends import client
from integrations.services.refunds import RefundClient

MANAGE = Path(__file__).parents[2] / "manage.py"


@pytest.fixture
def launch(tmp_path):
    def launch(port):
        process = started.enter_context(
            subprocess.Popen(
                [sys.executable, MANAGE, "sandbox", "--port", str(port), "--data-dir", tmp_path / "data"],
                env=os.environ | {"DJANGO_SETTINGS_MODULE": "core.project.settings", "PYTHONUNBUFFERED": ""},
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
            )
        )
        started.callback(process.kill)
        return process

    with ExitStack() as started:
        yield launch


def address(process):
    line = process.stdout.readline()
    assert line.startswith("Sandbox listening at http://127.0.0.1:"), line or process.stderr.read()
    return line.split()[-1]


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_it_carries_on_after_being_killed_and_stops_cleanly(launch, configure, tmp_path, stop):
    first = launch(0)
    url = address(first)
    configure(**environment(url))
    Control(url).orders([{"order_id": "A", "customer_id": "ann", "amount": "100.00"}])
    money = Money(amount=Decimal("59.00"), currency="CNY")
    receipt = client(RefundClient).refund(key="k", order_id="A", money=money, reason="")
    first.kill()
    first.wait()

    second = launch(url.rpartition(":")[2])
    assert address(second) == url
    assert client(RefundClient).find_refund(key="k", order_id="A") == receipt
    second.send_signal(stop)
    assert (second.communicate(timeout=30), second.returncode) == (("", ""), 0)
    assert (tmp_path / "data" / STORE).exists()


def test_a_port_in_use_is_one_line(launch, box):
    process = launch(box.port)
    assert process.communicate(timeout=60) == (
        "",
        f"CommandError: Cannot use port {box.port}: Address already in use.\n",
    )
    assert process.returncode == 1


def test_a_folder_that_cannot_be_used_is_named(tmp_path):
    (tmp_path / STORE).write_text("These are not the bytes of a database, by any means.")
    for folder in (tmp_path, tmp_path / STORE):
        with pytest.raises(CommandError, match=f"Cannot use .*{STORE}"):
            call_command("sandbox", port=0, data_dir=str(folder))
