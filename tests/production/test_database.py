"""`serve`, with its worker, on a PostgreSQL of the test's own, which it stops and starts again."""

import shutil
import tempfile
from functools import partial
from pathlib import Path

import httpx
import pytest

from tests.chaos.servers import PostgreSQL
from tests.production.installation import Installation, own_secret, terminated
from tests.support.live import eventually
from tests.support.shop import outcome, together


@pytest.fixture
def site():
    if not (shutil.which("initdb") or any(Path("/usr/lib/postgresql").glob("*/bin/initdb"))):
        pytest.skip("PostgreSQL's server is not installed")
    # Not under tmp_path, which the user that PostgreSQL runs as may not enter.
    with tempfile.TemporaryDirectory() as folder, Installation(Path(folder)) as site:
        site.folder.chmod(0o755)
        site.database = site.start(PostgreSQL(site.folder)).wait()
        yield site.set_up(DATABASE_URL=site.database.url, **own_secret())


def test_it_says_when_the_database_is_gone_and_carries_on_when_it_is_back(site):
    def status(path):
        return httpx.get(site.url + path, timeout=8).status_code

    def refund_at_once(customers):
        return {
            outcome(task) for task in together(*(partial(agent.refund, order, "9.00") for agent, order in customers))
        }

    web = site.serve()
    before, after, later = ([site.customer() for _ in range(count)] for count in (12, 12, 1))
    assert refund_at_once(before) == {"done"}

    # The pool is now full of dead connections, and no request may meet one.
    site.database.restart()
    assert refund_at_once(after) == {"done"}

    site.database.kill()
    assert (status("/readyz"), status("/healthz")) == (503, 200)
    refused = site.run("serve", "--port", 0)
    assert (refused.returncode, len(refused.stderr.splitlines())) == (1, 1)
    assert "Cannot connect to DATABASE_URL" in refused.stderr

    site.database.start().wait()
    eventually(lambda: status("/readyz") == 200)
    assert refund_at_once(later) == {"done"}
    assert [site.refunds(order) for _, order in before + after + later] == [["9.00"]] * 25
    assert terminated(web) == 0
