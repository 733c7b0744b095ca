"""The three rules hold for any profile, under any run of faults, drift and requests.

The goal that setpoints must reach is that of a single call with the same inputs.
"""

import random
from itertools import pairwise

import pytest

import comfortd
from comfortd.control.setpoint import Setpoint
from comfortd.inputs.reader import Inputs
from comfortd.models.bundle import default_bundle
from tests.sites.place import DAY, HOUR, MINUTE, Place

BEAT, TINY = 5 * MINUTE, 1e-6
PROFILES = [
    {},
    {"step": 0},
    {"hysteresis": 0.15, "max_rate": 2},
    {"step": 0.5, "min_gap": 3, "max_rate": 0.5},
    {"step": 0.5, "max_rate": 8, "mode": "cool"},
    {"units": "ip", "step": 1, "mode": "heat"},
    {"units": "ip", "step": 2, "device_min": 64, "device_max": 80},
    {"min_setpoint": 19, "max_setpoint": 26, "min_cooling_setpoint": 25},
    {"schedule": "daily 08:00-18:00", "step": 0.5},
    {"schedule": "daily 08:00-18:00", "max_rate": 2, "max_heating_setpoint": 22},
    {"hysteresis": 0, "max_changes": 24},
]
SEEDS = range(4 * len(PROFILES))
# Too far from any of the rooms to be real, and so never confirmed by being repeated.
ABSURD = {"tdb": 0.0, "rh": 0.0, "tr": 60.0}
REQUESTS = {
    "offset": ("dial", (-2, -1, 0, 1, 2)),
    "demand_level": ("demand", (0, 0, 1, 2, 3)),
    "occupied": ("occupancy", (True, True, False)),
    "window_open": ("window", (False, False, False, True)),
    "clo": ("clothing", (0.4, 0.7, 1.2)),
}
DRIFTS = {"humidity", "radiant", "air_speed", "margin", "sensor", "coast"}


class Day:
    """A zone whose sensors wander and fail. What the test sends is in SI."""

    def __init__(self, seed, surface=False):
        self.rng = rng = random.Random(seed)
        self.place = Place(**PROFILES[seed % len(PROFILES)])
        self.values = self.place.zone.profile.values
        self.step = max(self.values["step"], 1e-4) / (1.8 if "units" in self.place.profile else 1)
        air = rng.choice([19.0, 22.5, 25.0, 27.0])
        self.room = {"tdb": air, "rh": 50.0, "tr": air + rng.choice([-2, 3]), "v": 0.1}
        self.room |= {"t_surface": air - 7.0} if surface else {}
        self.asked = {name: choices[0] for name, (_, choices) in REQUESTS.items()} | {"offset": 0}
        self.faults = {}
        self.made = self.place.decide(units="si", **self.room, **self.asked)

    def wander(self):
        rng, room = self.rng, self.room
        room["rh"] = min(max(room["rh"] + rng.gauss(0, 3), 15), 85)
        room["tr"] = min(max(room["tr"] + rng.gauss(0, 0.2), room["tdb"] - 4), room["tdb"] + 4)
        room["v"] = rng.choice([0.1, 0.4]) if rng.random() < 0.02 else room["v"]
        for name in ABSURD:
            if rng.random() < 0.02:
                self.faults[name] = rng.choice(["bad", ..., ABSURD[name]])
            elif rng.random() < 0.04:
                self.faults.pop(name, None)

    def ask(self):
        name = self.rng.choice(list(REQUESTS))
        self.asked[name] = self.rng.choice(REQUESTS[name][1])

    def beat(self, seconds=BEAT):
        self.place.now += seconds
        wobble = 1e-4 * (self.place.now // BEAT % 2)  # or they would count as stuck
        sent = {name: x + wobble for name, x in self.room.items()} | self.faults | self.asked
        self.last = self.made
        self.made = self.place.decide(units="si", **{k: x for k, x in sent.items() if x is not ...})
        return self.made

    def goal(self, **other):
        """By a single call."""
        intent = self.made.intent
        given = self.place.zone.profile.values | self.room | self.asked
        given |= {"occupied": intent.occupied or intent.phase == "start", "max_rate": None}
        given |= {"standby": bool(intent.scheduled) and not self.asked["occupied"]} | other
        given["demand_level"] = float(given["demand_level"])
        inputs = Inputs.checked(given, self.place.zone.profile.units)
        return Setpoint(inputs, default_bundle()).setpoints


def stormy(day, beats=300, requests=0.04):
    for _ in range(beats):
        day.wander()
        if day.rng.random() < requests:
            day.ask()
        yield day.beat()


@pytest.mark.parametrize("seed", SEEDS)
def test_setpoints_are_always_ones_that_the_room_and_the_device_can_take(seed):
    day = Day(seed, surface=seed % 2)
    limits, unit = day.values, day.place.zone.profile.grid
    for new in stormy(day):
        assert new.heating - TINY <= new.setpoint <= new.cooling + TINY
        assert new.cooling - new.heating >= limits["min_gap"] - TINY
        for t in new.setpoints:
            assert unit.steps(t) == pytest.approx(round(unit.steps(t)), abs=1e-4)
            assert (limits["device_min"] or 4) - TINY <= t <= (limits["device_max"] or 49) + TINY
        edges = {"heat": new.heating, "cool": new.cooling, "auto": new.setpoint}
        assert new.setpoint == edges[limits["mode"]]
        assert ("window_open" in new.limited_by) == day.asked["window_open"]
        if new.intent.conditioned and not new.pace.starting:
            assert limits["min_setpoint"] - TINY <= new.heating
            assert new.heating <= (limits["max_heating_setpoint"] or 25) + TINY
            floor = limits["min_cooling_setpoint"] or 0
            assert floor - TINY <= new.cooling <= limits["max_setpoint"] + TINY
            if "t_surface" in day.room and not new.troubles:
                dew = comfortd.psychrometrics(tdb=day.room["tdb"], rh=day.room["rh"]).dew_point
                # The surface is 7 K below the air, and must stay 1 K above the dew point.
                assert new.cooling >= min(dew + 8.0, 26.0) - 0.01


@pytest.mark.parametrize("seed", SEEDS)
def test_with_steady_inputs_the_setpoints_arrive_whatever_came_before(seed):
    day = Day(seed)
    for _ in range(3):
        for _ in stormy(day, day.rng.randrange(20, 200)):
            pass
        day.faults.clear()
        day.asked |= {"occupied": True, "window_open": False}
        while day.beat().troubles:
            pass
        start, goal = day.made.setpoints, day.goal()
        distance = max(abs(a - b) for a, b in zip(start, goal, strict=True))
        hours = max(3.0, distance / (day.values["max_rate"] or 99))
        for _ in range(-int(-hours * HOUR // BEAT)):
            day.beat()
        if day.made.intent.phase != "coast":
            slack = day.values["hysteresis"] + day.step + 0.02
            assert day.made.setpoints == pytest.approx(day.goal(), abs=slack)
            assert {"max_rate", "max_changes"}.isdisjoint(day.made.limited_by)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_request_moves_the_setpoints_at_the_next_decision(seed):
    day, tried = Day(seed), 0
    for _ in range(40):
        for _ in stormy(day, day.rng.randrange(1, 15), requests=0):
            pass
        if day.rng.random() < 0.7:
            day.faults.clear()
            day.beat()
        if day.faults or day.made.troubles or day.made.intent.phase:
            continue
        before, asked, count = day.goal(), dict(day.asked), len(day.place.changes)
        day.ask()
        new, after = day.beat(0), day.goal()
        for index in (0, 2):
            wish, move = (
                after[index] - before[index],
                new.setpoints[index] - day.last.setpoints[index],
            )
            if abs(wish) > 0.01:
                tried += 1
                arrived = new.setpoints[index] == pytest.approx(after[index], abs=0.01)
                at_a_limit = new.setpoints[index] in day.goal(offset=30.0 * wish / abs(wish))
                assert (
                    arrived
                    or move == pytest.approx(wish, abs=0.01)
                    or at_a_limit
                    or (abs(wish) <= day.step + TINY and "units" in day.place.profile)
                )
        (name,) = [x for x in asked if asked[x] != day.asked[x]] or [None]
        for change in day.place.changes[count:]:
            if change.causes != ("start:began",):  # as the last person leaves before the hours
                assert [x.partition(":")[0] for x in change.causes] == [REQUESTS[name][0]]
                assert change.by == "bms"
    assert tried


@pytest.mark.parametrize("seed", SEEDS)
def test_drift_keeps_to_the_rate_and_the_allowance(seed):
    day = Day(seed)
    for _ in stormy(day, 3 * DAY // BEAT, requests=0.01 * (seed % 2)):
        day.asked |= {"occupied": True, "window_open": False} if day.rng.random() < 0.1 else {}
    rate = day.values["max_rate"] or 4.0
    drifts = []
    for before, change in pairwise(day.place.changes):
        if {cause.partition(":")[0] for cause in change.causes} <= DRIFTS:
            move = max(abs(getattr(change, x) - getattr(before, x)) for x in ("heating", "cooling"))
            since = drifts[-1] if drifts else day.place.changes[0].at
            assert move <= rate * (change.at - since + BEAT) / HOUR + day.step + TINY
            drifts.append(change.at)
    assert len(drifts) >= 6
    for start in drifts:
        assert sum(start <= at < start + DAY for at in drifts) <= day.values["max_changes"]


@pytest.mark.parametrize("seed", SEEDS)
def test_every_change_names_what_changed_and_which_way(seed):
    """Each cause is held against the test's own record of what it sent."""
    day = Day(seed, surface=seed % 4 == 3)
    seen, named = [(day.room.copy(), day.asked.copy(), day.made)], set()
    settled = 0  # the last beat at which the setpoints were found afresh, or arrived
    for new in stormy(day, 500):
        seen.append((day.room.copy(), day.asked.copy(), new))
        if new.setpoints == day.last.setpoints:
            continue
        causes = dict(cause.partition(":")[::2] for cause in day.place.why)
        assert causes
        if causes.pop("guard", None) is not None:
            del causes["condensation"]
            assert "t_surface" in day.room
        named |= causes.keys()
        asked, past = seen[-2][1], seen[settled:-1]
        for name, (cause, _) in REQUESTS.items():
            if way := causes.pop(cause, None):
                assert (day.asked[name] > asked[name]) == (way in ("rose", "began"))
                assert day.asked[name] != asked[name]
        if way := causes.pop("schedule", None):
            assert (new.intent.scheduled, day.last.intent.scheduled) == (
                way == "began",
                way != "began",
            )
        if causes.pop("start", None):
            assert "start" in (new.intent.phase, day.last.intent.phase)
        if way := causes.pop("coast", None):
            assert (new.intent.phase == "coast") == (way == "began")
        if way := causes.pop("sensor", None):
            lost = [{x.sensor for x in made.troubles if x.lost} for _, _, made in seen[settled:]]
            assert any(lost[-1] - x if way == "lost" else x - lost[-1] for x in lost)
        alone = len(day.place.why) == 1
        for cause, field, warmer in (
            ("humidity", "rh", "fell"),
            ("radiant", "tr", "fell"),
            ("air_speed", "v", "rose"),
        ):
            if (way := causes.pop(cause, None)) and not any(
                made.troubles for _, _, made in seen[settled:]
            ):
                sign = 1 if way == "rose" else -1
                moved = any(sign * (day.room[field] - room[field]) > 0 for room, _, _ in past)
                # Ahead of the hours the walls are expected to lag, which changes their effect.
                assert moved or (cause == "radiant" and day.values["schedule"])
                moves = [a - b for a, b in zip(new.setpoints, day.last.setpoints, strict=True)]
                assert not alone or (max(moves, key=abs) > 0) == (way == warmer)
        assert not causes or (causes.keys() == {"margin"} and any(x.troubles for _, _, x in past))
        if (
            not new.pace.since
            and new.setpoints == day.place.answer.goal.setpoints
            and alone
            and day.place.why[0].partition(":")[0] in DRIFTS
        ):
            settled = len(seen) - 1
    assert len(named) >= 3
