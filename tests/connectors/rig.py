"""A real service, connected to a peer's thermostat."""

import csv
import os
import subprocess
import sys
import time
from contextlib import contextmanager

import yaml

from tests.server import running

INTERVAL = 0.3  # s
EDGES = ("heating_setpoint", "cooling_setpoint")
PROFILE = {"clo": 1.0, "step": 0.5}


class Rig:
    def __init__(self, peer, folder):
        self.peer, self.folder = peer, folder
        self.file = folder / "connectors.yaml"
        self.env = {"COMFORTD_DATABASE_URL": f"sqlite:///{folder}/site.db"}

    def configure(self, mode="control", without=(), more=(), **options):
        rows = [
            {"target": "den", "field": field, **cells}
            for field, cells in self.peer.points.items()
            if field not in without
        ]
        with (self.folder / "points.csv").open("w", newline="") as file:
            columns = ["target", "field", "device", "point", "unit", "scale", "readback"]
            writer = csv.DictWriter(file, columns)
            writer.writeheader()
            writer.writerows([*rows, *more])
        connector = {"name": "bms", "interval": INTERVAL, "points": "points.csv"}
        connector |= self.peer.config | options | ({"mode": mode} if mode else {})
        self.file.write_text(yaml.safe_dump({"connectors": [connector]}))

    @contextmanager
    def serving(self, *arguments, profile=PROFILE):
        with (
            running("--connectors", self.file, *arguments, env=self.env) as server,
            server.client() as client,
        ):
            self.server, self.client = server, client
            client.put("/zones/den", json=profile).raise_for_status()
            yield client
            assert "Traceback" not in server.log.read_text(), server.log.read_text()

    def command(self, name):
        line, env = [sys.executable, "-m", "comfortd", name, self.file], os.environ | self.env
        return subprocess.run(line, capture_output=True, text=True, timeout=60, env=env)

    def wanted(self):
        reply = self.client.get("/zones/den/setpoint").json()
        return reply["ok"] and tuple(reply[edge] for edge in EDGES)

    def in_force(self):
        return tuple(round(self.peer.value(edge), 2) for edge in EDGES)

    def in_control(self):
        return self.in_force() == self.wanted() and set(map(self.state, EDGES)) == {"held"}

    def status(self):
        return self.client.get("/connectors/bms").json()

    def point(self, field):
        return next((x for x in self.status()["points"] if x["field"] == field), {})

    def state(self, field):
        return self.point(field).get("state")

    def beats(self, count=4):
        time.sleep(count * INTERVAL)
