"""A real server in another process, for tests and benchmarks."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from http.client import HTTPConnection
from pathlib import Path

import httpx
from prometheus_client.parser import text_string_to_metric_families

from comfortd.models.manifest import default_directory, read_bundle, write_bundle


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(holds, seconds=30):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline, "the condition never came to hold"
        time.sleep(0.05)


def read_to_end(connection):
    """All that the server sends before it closes or resets the connection."""
    received = bytearray()
    with suppress(ConnectionError):
        while chunk := connection.recv(1 << 16):
            received += chunk
    return bytes(received)


def retrain(directory, mark, **changes):
    """Write the shipped bundle under a new id, as training would, and return that id."""
    models = read_bundle(default_directory())
    pmv = replace(models["pmv"], recipe=models["pmv"].recipe | {"mark": mark}, **changes)
    return write_bundle(directory, models | {"pmv": pmv})


@dataclass
class Server:
    process: subprocess.Popen
    port: int
    log: Path
    ready_after: float = 0.0

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def client(self, **options):
        return httpx.Client(base_url=self.url, timeout=60, trust_env=False, **options)

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=20)

    def metric(self, name, **labels):
        """The sum of a metric's samples that have these labels, scraped on a new connection."""
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request("GET", "/metrics")
            text = connection.getresponse().read().decode()
        return sum(
            sample.value
            for family in text_string_to_metric_families(text)
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )

    def wait_until_listening(self):
        started = time.perf_counter()
        while self.process.poll() is None and time.perf_counter() - started < 90:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    self.ready_after = time.perf_counter() - started
                    return
            time.sleep(0.01)
        raise RuntimeError(f"the server did not start:\n{self.log.read_text()}")


@contextmanager
def running(*arguments, env=None, command=(sys.executable, "-m", "comfortd", "serve")):
    port = free_port()
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w") as log:
        process = subprocess.Popen(
            [*command, "--port", str(port), *map(str, arguments)],
            cwd=folder,
            env={**os.environ, **(env or {})},
            stdout=log,
            stderr=log,
        )
        try:
            server = Server(process, port, Path(folder, "log"))
            server.wait_until_listening()
            yield server
        finally:
            process.terminate()
            process.wait(30)
