import json
import select
import socket
from contextlib import ExitStack, suppress

import pytest

from tests.server import eventually, read_to_end, running

GET = b"GET /pmv?tdb=25&rh=50&clo=0.5 HTTP/1.1\r\n\r\n"
ROWS = json.dumps({"tdb": [25] * 100_000, "rh": 50, "clo": 0.5}).encode()


def post(path, length):
    return b"POST %s HTTP/1.1\r\nContent-Length: %d\r\n\r\n" % (path, length)


@pytest.fixture(scope="module")
def hasty():
    with running(env={"COMFORTD_CLIENT_TIMEOUT": "0.4"}) as server:
        yield server
        assert "Traceback" not in server.log.read_text()


@pytest.fixture(scope="module")
def patient():
    env = {"COMFORTD_CLIENT_TIMEOUT": "600", "COMFORTD_MAX_CONNECTIONS": "8"}
    with running(env=env) as server:
        yield server


@pytest.mark.parametrize(
    ("opening", "dribble"),
    [
        (b"", b""),
        (b"GET /pmv HTTP/1.1\r\nX: ", b"x"),
        (post(b"/pmv/batch", 10**6), b" "),
        (post(b"/pmv", 10**9), b" "),
        (GET, b"\r\n"),
    ],
    ids=["silent", "head", "body", "refused body", "blank lines"],
)
def test_a_slow_sender_is_dropped(hasty, opening, dribble):
    def dropped():
        try:
            connection.sendall(dribble)
            return select.select([connection], [], [], 0)[0] and not connection.recv(4096)
        except ConnectionError:
            return True

    with hasty.connect() as connection:
        connection.sendall(opening)
        eventually(dropped, 15)


def test_an_idle_connection_outlives_a_silent_one(hasty):
    with hasty.connect() as idle:
        for _ in range(2):
            idle.sendall(GET)
            reply = idle.recv(4096)
            assert b"200 OK" in reply
            assert reply.endswith(b"}")  # head and body come as one packet
            with hasty.connect() as silent:
                assert read_to_end(silent) == b""


def test_a_client_that_does_not_read_is_dropped(hasty):
    with socket.socket() as connection:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        connection.connect(("127.0.0.1", hasty.port))
        connection.sendall(post(b"/pmv/exact/batch", len(ROWS)) + ROWS)
        # A request is counted once its reply is let go of.
        eventually(lambda: hasty.metric("comfortd_requests_total", route="/pmv/exact/batch"))
        assert b'"errors"' not in read_to_end(connection)


def test_pipelining_is_answered_and_a_flood_is_cut_off(hasty):
    last = GET.replace(b"1.1", b"1.0")
    with hasty.connect() as connection:
        connection.sendall(GET * 9 + last)
        assert read_to_end(connection).count(b"200 OK") == 10
    with hasty.connect() as connection:
        connection.sendall(GET * 1000 + last)
        assert read_to_end(connection).count(b"200 OK") < 1000


@pytest.mark.parametrize(
    "opening",
    [b"GET /pmv HTTP/1.1\r\n", b"POST /pmv HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n"],
)
def test_endless_headers_or_trailers_are_refused(patient, opening):
    with patient.connect() as connection, pytest.raises(ConnectionError):
        connection.sendall(opening)
        for _ in range(20_000):
            connection.sendall(b"X: " + b"x" * 1000 + b"\r\n")


def test_silent_connections_make_way(patient):
    with ExitStack() as stack:
        silent = [stack.enter_context(patient.connect()) for _ in range(20)]
        with patient.client() as client:
            assert client.get("/health").status_code == 200
        assert len(select.select(silent, [], [], 5)[0]) >= 20 - 8


def test_batch_bodies_share_a_budget(patient):
    size = 32 * 1024 * 1024
    with patient.client() as client:

        def status():
            return client.post("/pmv/batch?field=pmv", content=ROWS).status_code

        with ExitStack() as stack:
            for _ in range(4):
                with suppress(ConnectionError):
                    connection = stack.enter_context(patient.connect())
                    connection.sendall(post(b"/pmv/batch", size) + b" " * (size - 1))
            # Single rows go on, and each gives the service a turn to read the uploads.
            for _ in range(200):
                assert client.get("/pmv?tdb=25&rh=50&clo=0.5").status_code == 200
            assert status() == 429
        eventually(lambda: status() == 200)
