"""A real server in another process, for tests and benchmarks."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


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
