"""Runs the office for a year under one thermostat, and scores it."""

import tempfile
from pathlib import Path

import numpy as np
from pyenergyplus.api import EnergyPlusAPI

import comfortd
from comfortd.physics.namespace import Floats
from comfortd.physics.occupant import clothing_for_weather
from tests.benchmarks.building import office
from tests.benchmarks.building.office import ZONES

_ROOM = ("Zone Mean Air Temperature", "Zone Mean Radiant Temperature", "Zone Air Relative Humidity")
_SETPOINTS = tuple(f"Zone Thermostat {x} Setpoint Temperature" for x in ("Heating", "Cooling"))
_METERS = {
    "heating": "Heating:NaturalGas",
    "cooling": "Cooling:Electricity",
    "supply_fans": "Fans:Electricity",
}
_WEATHER_RUN = 3  # as against the design days that size the plant
_JOULES_PER_MWH = 3.6e9


class Simulation:
    """At each timestep a thermostat gets each zone's last readings, and returns its commands."""

    def __init__(self, thermostat):
        self.thermostat = thermostat
        self.api = EnergyPlusAPI()
        self.exchange = self.api.exchange
        self.rooms = self.t_out = None
        self.speeds = [office.STILL_AIR] * len(ZONES)
        self.sent = {}
        self.calendar, self.energy, self.states = [], [], []

    def run(self, city):
        state = self.api.state_manager.new_state()
        self.api.runtime.set_console_output_status(state, False)
        for zone in ZONES:
            for name in _ROOM + _SETPOINTS:
                self.exchange.request_variable(state, name, zone)
        self.api.runtime.callback_begin_zone_timestep_before_init_heat_balance(state, self._command)
        self.api.runtime.callback_end_zone_timestep_after_zone_reporting(state, self._record)
        with tempfile.TemporaryDirectory() as folder:
            model = Path(folder, "office.idf")
            model.write_text(office.model_text(self.thermostat.fanger_band))
            arguments = ["-d", folder, "-w", str(office.weather_file(city)), str(model)]
            if self.api.runtime.run_energyplus(state, arguments):
                raise RuntimeError(Path(folder, "eplusout.err").read_text())
        self.api.state_manager.delete_state(state)
        # An exception in a callback is only printed, so a lost step must be looked for.
        assert len(self.states) == 8760 / office.STEP_HOURS
        return self

    def _find_handles(self, state):
        x = self.exchange
        self.rooms = [
            [x.get_variable_handle(state, n, z) for n in _ROOM + _SETPOINTS] for z in ZONES
        ]
        self.meters = [x.get_meter_handle(state, name) for name in _METERS.values()]
        self.clothing = x.get_actuator_handle(
            state, "Schedule:Compact", "Schedule Value", "CLOTHING_SCH"
        )
        self.actuators = [
            (
                x.get_actuator_handle(state, "Zone Temperature Control", "Heating Setpoint", z),
                x.get_actuator_handle(state, "Zone Temperature Control", "Cooling Setpoint", z),
                x.get_actuator_handle(state, "ElectricEquipment", "Electricity Rate", f"{z} Fans"),
            )
            for z in ZONES
        ]
        assert min(np.min(self.rooms), *self.meters, self.clothing, np.min(self.actuators)) >= 0

    def _command(self, state):
        x = self.exchange
        self.now = None
        if x.kind_of_sim(state) != _WEATHER_RUN or not x.api_data_fully_ready(state):
            return
        if self.rooms is None:
            self._find_handles(state)
        hour = x.hour(state)
        if hour >= 6 or self.t_out is None:
            self.t_out = x.today_weather_outdoor_dry_bulb_at_time(state, 5, 6)
        working = 2 <= x.day_of_week(state) <= 6 and not x.holiday_index(state)
        occupied = working and office.RUN_HOURS[0] <= hour < office.RUN_HOURS[1]
        x.set_actuator_value(state, self.clothing, clothing_for_weather(Floats, self.t_out))
        watts, warming_up = 0.0, x.warmup_flag(state)
        for index, actuators in enumerate(self.actuators):
            if warming_up or not self.states:
                heating, cooling, speed = *office.SETBACK, office.STILL_AIR
            else:
                tdb, tr, rh, *_ = self.states[-1][index]
                readings = {"tdb": tdb, "tr": tr, "rh": max(rh, 2.0), "t_out": self.t_out}
                heating, cooling, speed = self.thermostat(index, readings, occupied)
            self.speeds[index] = speed
            fans = office.FAN_LEVELS[speed] * office.FLOOR_AREAS[index] / office.FAN_AREA
            watts += fans
            for handle, value in zip(actuators, (heating, cooling, fans), strict=True):
                if self.sent.get(handle, "nothing") == value and not warming_up:
                    continue
                self.sent[handle] = value
                if value is None:
                    x.reset_actuator(state, handle)
                else:
                    x.set_actuator_value(state, handle, value)
        self.now = (hour, working, self.t_out, watts)

    def _record(self, state):
        x = self.exchange
        if self.now is None or x.warmup_flag(state):
            return
        *calendar, watts = self.now
        self.calendar.append(calendar)
        meters = [x.get_meter_value(state, meter) for meter in self.meters]
        self.energy.append([*meters, watts * office.STEP_HOURS * 3600])
        rooms = zip(self.rooms, self.speeds, strict=True)
        self.states.append(
            [[*(x.get_variable_value(state, h) for h in room), v] for room, v in rooms]
        )

    def votes(self):
        """Which steps are judged, and then each zone's PMV by the exact solver."""
        hour, working, t_out = np.array(self.calendar, float).T
        judged = (working > 0) & (hour >= office.JUDGED_HOURS[0]) & (hour < office.JUDGED_HOURS[1])
        tdb, tr, rh, _, _, v = np.array(self.states)[judged].transpose(2, 0, 1)
        room = {"tdb": tdb, "tr": tr, "rh": rh.clip(2, 100), "v": v, "t_out": t_out[judged, None]}
        result = comfortd.pmv_exact(**room, met=office.MET, standard=self.thermostat.standard)
        assert not result.errors
        return judged, result.pmv

    def score(self):
        """Energy [MWh], judged hours outside the band [%], and changes a zone and working day."""
        judged, pmv = self.votes()
        energy = np.sum(self.energy, axis=0) / _JOULES_PER_MWH
        hour, working, _ = np.array(self.calendar, float).T
        running = (working > 0) & (hour >= office.RUN_HOURS[0]) & (hour < office.RUN_HOURS[1])
        changed = (abs(np.diff(np.array(self.states)[:, :, 3:5], axis=0)) > 1e-3).any(axis=2)
        days = judged.sum() * office.STEP_HOURS / np.ptp(office.JUDGED_HOURS)
        return dict(zip([*_METERS, "ceiling_fans"], energy.tolist(), strict=True)) | {
            "too_cool": 100 * float(np.mean(pmv < -0.5)),
            "too_warm": 100 * float(np.mean(pmv > 0.5)),
            "changes": float(changed[running[1:] & running[:-1]].sum() / len(ZONES) / days),
        }
