"""A thermostat on rusty-bacnet, which binds every address and so runs in a namespace."""

import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from bacpypes3.primitivedata import Real

from tests.connectors.peers.bacnet_wire import WRITE, wire_to
from tests.namespace import isolated

PORT = 47900
CELSIUS, FAHRENHEIT, HUMIDITY = 62, 64, 29
POINTS = {
    "tdb": "analog-input:1",
    "rh": "analog-input:2",
    "heating_setpoint": "analog-value:1",
    "cooling_setpoint": "analog-value:2",
}
OBJECTS = {
    "analog-input:1": {"name": "ZN-T", "present_value": 22},
    "analog-input:2": {"name": "ZN-H", "present_value": 40, "units": HUMIDITY},
    "analog-value:1": {"name": "HTG-SP", "set": {"relinquish_default": 19}},
    "analog-value:2": {"name": "CLG-SP", "set": {"relinquish_default": 27}},
}


@contextmanager
def rusty_devices():
    """A function that calls a method of `bacnet_rusty.Devices`. Use it inside `isolated`."""
    command = [sys.executable, "-P", Path(__file__).with_name("bacnet_rusty.py")]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as peer:

        def call(*request):
            print(json.dumps(request), file=peer.stdin, flush=True)
            return json.loads(peer.stdout.readline())

        try:
            yield call
        finally:
            peer.kill()


class Thermostat:
    def __init__(self, call, wire):
        self.call, self.wire = call, wire
        self.config = {"protocol": "bacnet", "address": "127.0.0.1", "timeout": 0.5}
        self.points = {field: {"device": wire.address, "point": x} for field, x in POINTS.items()}
        self.dead = {"device": "127.0.0.1:47999", "point": "analog-input:1"}

    def value(self, field):
        return self.call("read", PORT, POINTS[field], "present_value")

    def writes(self):
        fields = {point.replace(":", ","): field for field, point in POINTS.items()}
        return [
            (fields[str(x.objectIdentifier)], x.propertyValue.cast_out(Real, null=True) or None)
            for x in self.wire.sent(WRITE)
        ]

    def measure(self, field, value):
        self.call("measure", PORT, {POINTS[field]: value})

    def operate(self, field, value):
        self.call("write", PORT, POINTS[field], "present_value", value, 8)

    def answer(self, field, value):
        self.call("write", PORT, POINTS[field], "present_value", value, 12)

    @contextmanager
    def down(self):
        self.call("stop", PORT)
        try:
            yield
        finally:
            self.call("start", PORT, OBJECTS, {})

    @contextmanager
    def garbled(self):
        usual, self.wire.alter = self.wire.alter, lambda apdu: apdu[:-2]
        try:
            yield
        finally:
            self.wire.alter = usual


@contextmanager
def thermostat(folder):
    with isolated(), rusty_devices() as call, wire_to(PORT) as wire:
        call("start", PORT, OBJECTS, {})
        yield Thermostat(call, wire)
