import socket
import threading
import time
import traceback
from decimal import Decimal

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import SecretStr

from core.formats import jsontext
from integrations.services import deadline
from integrations.services.failures import NotNow, Unknown
from integrations.transport import pool, sockets
from integrations.transport.auth import StaticKey
from integrations.transport.bodies import dumps
from integrations.transport.caller import Caller, standing_headers
from integrations.transport.exchange import MAX_REPLY_BYTES


def post(url, content=b"{}", **options):
    return Caller(standing_headers(), **options).send(httpx.Request("POST", url, content=content))


@pytest.fixture
def bound():
    """A port that is ours, and that nothing serves."""
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        yield port


def address(port):
    return f"127.0.0.1:{port.getsockname()[1]}"


def test_no_connection_is_not_now(bound):
    with pytest.raises(NotNow, match="nothing was sent"):
        post(f"http://{address(bound)}")


def test_a_tls_handshake_that_stalls_is_not_now(bound, monkeypatch):
    bound.listen()
    monkeypatch.setattr(sockets, "CONNECT_SECONDS", 0.1)
    with pytest.raises(NotNow, match="timed out"):
        post(f"https://{address(bound)}", seconds=3600)


def test_a_name_look_up_that_stalls_is_not_now(stub, monkeypatch):
    released, resolve = threading.Event(), socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda *asked: released.wait(20) and resolve(*asked))
    with pytest.raises(NotNow, match="timed out"):
        post(stub.url, seconds=0.1)
    released.set()
    assert stub.seen == []


@pytest.mark.parametrize("size", [2, 20_000_000], ids=["silent", "not reading"])
def test_a_server_that_takes_the_connection_and_does_nothing_is_unknown(bound, size):
    bound.listen()
    with pytest.raises(Unknown, match="timed out"):
        post(f"http://{address(bound)}", content=b"x" * size, seconds=0.3)


@pytest.mark.parametrize(
    ("opening", "drop"),
    [
        (b"HTTP/1.1 200 OK\r\nX-Slow: ", b"a"),
        (b"HTTP/1.1 200 OK\r\nContent-Length: 100000\r\n\r\n", b" "),
        (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n", b"d\r\n: keep-alive\n\r\n"),
        (b"", b"HTTP/1.1 102 Processing\r\n\r\n"),
    ],
    ids=["headers", "body", "comments", "interim replies"],
)
def test_a_dripping_reply_does_not_outlast_the_deadline(stub, opening, drop):
    def drip(handler):
        handler.close_connection = True
        handler.wfile.write(opening)
        for _ in range(1000):
            handler.wfile.write(drop)
            time.sleep(0.02)

    stub.behave = drip
    with pytest.raises(Unknown, match="timed out"), deadline.within(0.3):
        post(stub.url)


def test_a_caller_can_allow_more_than_the_default(stub):
    stub.behave = lambda handler: time.sleep(0.1) or handler.answer({})
    with deadline.within(30):
        assert post(stub.url, seconds=0.01).status == 200


def test_an_inner_deadline_cannot_outlast_the_outer_and_neither_outlives_its_block(stub):
    with pytest.raises(NotNow), deadline.within(0), deadline.within(30):
        post(stub.url)
    assert post(stub.url).ok
    assert len(stub.seen) == 1


@pytest.mark.parametrize("raw", [b"", b"nonsense\r\n\r\n", b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{}"])
def test_a_broken_reply_is_unknown_and_not_retried(stub, raw):
    def hang_up(handler):
        handler.wfile.write(raw)
        handler.close_connection = True

    post(stub.url)
    stub.behave = hang_up
    with pytest.raises(Unknown):
        post(stub.url)
    assert len(stub.seen) == 2


def test_an_oversized_reply_is_unknown(stub):
    stub.answers("x" * (MAX_REPLY_BYTES + 1))
    with pytest.raises(Unknown, match="more than"):
        post(stub.url)


def test_a_redirect_is_not_followed(stub):
    stub.answers("", 307, Location=f"{stub.url}/elsewhere")
    assert post(stub.url).unlisted_failure is Unknown
    assert len(stub.seen) == 1


def test_a_connection_is_reused_until_it_has_been_idle_too_long(stub, monkeypatch):
    monkeypatch.setattr(pool, "IDLE_SECONDS", 3600)
    post(stub.url)
    post(stub.url)
    monkeypatch.setattr(pool, "IDLE_SECONDS", 0)
    post(stub.url)
    first, second, third = (request.port for request in stub.seen)
    assert first == second != third


def test_a_connection_that_the_server_has_closed_is_not_written_to(stub):
    closed = threading.Event()

    def answer_and_close(handler):
        handler.answer({})
        handler.connection.shutdown(socket.SHUT_RDWR)
        closed.set()

    stub.behave = answer_and_close
    post(stub.url)
    assert closed.wait(20)
    assert post(stub.url).ok


@pytest.mark.parametrize(("environment", "header"), [("", None), ("production", None), ("uat", "uat")])
def test_the_staging_header_is_sent_outside_production(stub, configure, environment, header):
    configure(COUNTERSIGN_ENVIRONMENT=environment)
    post(stub.url)
    assert stub.seen[0].headers["X-Environment"] == header


def test_a_key_that_cannot_be_sent_is_not_quoted(stub):
    key = StaticKey(SecretStr("hunter2\nmore"))
    with pytest.raises(NotNow) as failure:
        post(stub.url, auth=key)
    assert "hunter2" not in "".join(traceback.format_exception(failure.value)) + repr(Caller({}, key))


def test_numbers_are_read_exactly(stub):
    stub.answers('{"paid": 19.990000000000000001}')
    assert post(stub.url).json() == {"paid": Decimal("19.990000000000000001")}


SCALARS = st.none() | st.booleans() | st.integers() | st.text() | st.decimals(-(10**12), 10**12, places=3)


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=8))
def test_what_is_written_reads_back_the_same(value):
    assert jsontext.loads(dumps(value)) == value
