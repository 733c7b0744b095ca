"""A thermostat that behaves as one on Zigbee2MQTT does, behind mosquitto."""

import getpass
import json
import shutil
import subprocess
import threading
from contextlib import contextmanager

from paho.mqtt.client import CallbackAPIVersion, Client

from tests.server import Server, eventually, free_port
from tests.shared_data import program

TOPIC = "zigbee2mqtt/den"
KEYS = {
    "tdb": "local_temperature",
    "rh": "humidity",
    "heating_setpoint": "occupied_heating_setpoint",
    "cooling_setpoint": "occupied_cooling_setpoint",
}
_START = {"tdb": 22, "rh": 40, "heating_setpoint": 19, "cooling_setpoint": 27}
_REPORTS_EVERY = 0.2  # s


class Broker:
    """It keeps nothing over a restart. `more` is added to its configuration."""

    def __init__(self, folder, more=""):
        self.port, self.file, self.log = free_port(), folder / "broker.conf", folder / "broker.log"
        self.address = f"127.0.0.1:{self.port}"
        self.file.write_text(
            f"user {getpass.getuser()}\nper_listener_settings true\nset_tcp_nodelay true\n"
            f"listener {self.port} 127.0.0.1\nallow_anonymous true\n{more}"
        )

    def __enter__(self):
        mosquitto = shutil.which("/usr/sbin/mosquitto") or program("mosquitto")
        with self.log.open("a") as log:
            self.process = subprocess.Popen([mosquitto, "-c", self.file], stdout=log, stderr=log)
        Server(self.process, self.port, self.log).wait_until_listening()
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    @contextmanager
    def down(self):
        self.__exit__()
        try:
            yield
        finally:
            self.__enter__()


class Peer:
    """Another client of the broker, which hears every message and connects again by itself."""

    def __init__(self, broker, answer=None):
        self.heard, self._answer, self.ready = [], answer, threading.Event()
        self._client = client = Client(CallbackAPIVersion.VERSION2)
        client.on_connect = lambda *_: client.subscribe("#")
        client.on_subscribe = lambda *_: self.ready.set()
        client.on_disconnect = lambda *_: self.ready.clear()
        client.on_message = lambda _, __, message: self._hear(message)
        client.reconnect_delay_set(0.1, 0.1)
        client.connect("127.0.0.1", broker.port)

    def __enter__(self):
        self._client.loop_start()
        assert self.ready.wait(20)
        return self

    def __exit__(self, *_):
        self._client.disconnect()
        self._client.loop_stop()

    def _hear(self, message):
        self.heard.append(message)
        if self._answer:
            self._answer(message)

    def send(self, topic, payload, retain=False):
        payload = json.dumps(payload) if isinstance(payload, dict) else payload
        self._client.publish(topic, payload, retain=retain)

    def settle(self):
        """Wait until the broker has passed on all that this client has sent."""
        before = len(self.payloads("settled"))
        self.send("settled", "?")
        eventually(lambda: len(self.payloads("settled")) > before)

    def payloads(self, topic):
        return [x.payload for x in list(self.heard) if x.topic == topic]


def retained(broker):
    with Peer(broker) as newcomer:
        newcomer.settle()
        return {x.topic: x.payload for x in newcomer.heard if x.retain}


class Thermostat:
    def __init__(self, broker):
        self.broker, self.peer = broker, Peer(broker, self._obey)
        self.config = {"protocol": "mqtt", "address": broker.address}
        self.points = {
            field: {"point": f"{TOPIC}{'/set' * field.endswith('setpoint')}#{key}"}
            | {"unit": "%" if field == "rh" else "C"}
            for field, key in KEYS.items()
        }
        self.dead = {"point": "zigbee2mqtt/attic#temperature"}
        self._state, self._writes, self._garbled = dict(_START), [], False
        self._lock = threading.Lock()

    def _obey(self, message):
        if message.topic == f"{TOPIC}/set":
            command = json.loads(message.payload)
            for field in (field for field, key in KEYS.items() if key in command):
                self._writes.append((field, command[KEYS[field]]))
                self.operate(*self._writes[-1])

    def report(self):
        with self._lock:
            text = json.dumps({KEYS[field]: x for field, x in self._state.items()})
            self.peer.send(TOPIC, text[:-9] if self._garbled else text, retain=True)

    def value(self, field):
        return self._state[field]

    def writes(self):
        return list(self._writes)

    def measure(self, field, value):
        self._state[field] = value
        self.report()

    operate = answer = measure

    @contextmanager
    def down(self):
        with self.broker.down():
            self._state = dict(_START)
            yield

    @contextmanager
    def garbled(self):
        self._garbled = True
        try:
            yield
        finally:
            self._garbled = False


@contextmanager
def thermostat(folder):
    stop = threading.Event()

    def keep_reporting():
        while not stop.wait(_REPORTS_EVERY):
            device.report()

    with Broker(folder) as broker, (device := Thermostat(broker)).peer:
        device.report()
        (reporter := threading.Thread(target=keep_reporting)).start()
        try:
            yield device
        finally:
            stop.set()
            reporter.join()
