"""The thermostats. Each maps (zone, readings, occupied) to heating, cooling and air speed."""

import json
from http.client import HTTPConnection

from tests.benchmarks.building.office import FAN_LEVELS, MET, SETBACK, STILL_AIR


class Fixed:
    standard, fanger_band = "iso", None

    def __init__(self, heating, cooling):
        self.pair = (heating, cooling)

    def __call__(self, zone, readings, occupied):
        return *(self.pair if occupied else SETBACK), STILL_AIR


class Fanger(Fixed):
    """EnergyPlus's own, which takes over when the actuators are released."""

    def __init__(self, band):
        super().__init__(None, None)
        self.fanger_band = band


class Comfortd:
    """The service with its defaults, as docs/setpoints.md says to use it."""

    fanger_band = None

    def __init__(self, port, fans=False, **fields):
        self.connection = HTTPConnection("127.0.0.1", port)
        self.standard = "ashrae" if fans else "iso"
        self.fields = {"met": MET, "v": STILL_AIR, "standard": self.standard, **fields}
        self.fans = fans
        self.previous = {}

    def ask(self, fields):
        self.connection.request("POST", "/setpoint", json.dumps(fields).encode())
        reply = json.loads(self.connection.getresponse().read())
        assert "error" not in reply, reply
        return reply

    def __call__(self, zone, readings, occupied):
        fields = self.fields | readings | self.previous.get(zone, {}) | {"occupied": occupied}
        if self.fans and occupied:
            fields["fan_speeds"] = list(FAN_LEVELS)
        reply = self.ask(fields)
        names = ("heating_setpoint", "setpoint", "cooling_setpoint")
        self.previous[zone] = {f"previous_{name}": reply[name] for name in names}
        if "fan_speeds" not in fields:
            return reply["heating_setpoint"], reply["cooling_setpoint"], STILL_AIR
        levels = dict(zip(FAN_LEVELS, reply["fan_cooling_setpoints"], strict=True))
        speed = next((v for v, limit in levels.items() if readings["tdb"] < limit), max(levels))
        return reply["heating_setpoint"], levels[max(levels)], speed
