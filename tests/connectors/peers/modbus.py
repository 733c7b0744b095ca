"""A thermostat on npm's modbus-serial."""

import json
import os
import socketserver
import subprocess
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.connectors.peers.node import node_environment
from tests.server import free_port

ADDRESSES = {"tdb": 0, "rh": 1, "heating_setpoint": 10, "cooling_setpoint": 11}
_START = {0: 220, 1: 400, 10: 190, 11: 270}


class _Truncating(socketserver.BaseRequestHandler):
    """Answers each request with one byte of its data."""

    def handle(self):
        with suppress(OSError):
            if request := self.request.recv(256):
                self.request.sendall(request[:4] + b"\0\4" + request[6:8] + b"\1\7")


class _Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True


class Thermostat:
    def __init__(self, registers, habits):
        self.habits = json.dumps(habits)
        self.port, self.registers, self.earlier = free_port(), registers, []
        self.config = {"protocol": "modbus", "address": f"127.0.0.1:{self.port}", "timeout": 1}
        self.points = {
            field: {"device": "1", "point": f"holding:{address}:int16", "scale": "0.1"}
            | {"unit": "%" if field == "rh" else "C"}
            for field, address in ADDRESSES.items()
        }
        self.dead = self.points["tdb"] | {"device": "9"}

    def start(self):
        script = Path(__file__).with_name("modbus.js")
        self.process = subprocess.Popen(
            ["node", script, str(self.port), json.dumps({1: self.registers}), self.habits],
            env=os.environ | node_environment("modbus-serial@8.0.25"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        assert self.process.stdout.readline()

    def stop(self):
        self.process.kill()
        self.process.communicate()

    def tell(self, registers=None):
        print(json.dumps(registers or {}), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def value(self, field):
        return self.tell()["registers"][str(ADDRESSES[field])] / 10

    def writes(self):
        fields = {address: field for field, address in ADDRESSES.items()}
        return self.earlier + [(fields[address], x / 10) for address, x in self.tell()["writes"]]

    def measure(self, field, value):
        self.tell({ADDRESSES[field]: round(10 * value) % 0x10000})

    operate = answer = measure

    @contextmanager
    def down(self):
        self.earlier = self.writes()
        self.stop()
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def garbled(self):
        with self.down(), _Server(("127.0.0.1", self.port), _Truncating) as server:
            threading.Thread(target=server.serve_forever, args=(0.05,)).start()
            try:
                yield
            finally:
                server.shutdown()


@contextmanager
def thermostat(folder, registers=_START, **habits):
    """modbus.js lists the habits."""
    device = Thermostat(registers, habits)
    device.start()
    try:
        yield device
    finally:
        device.stop()
