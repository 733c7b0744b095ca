"""Who has a point, on thermostats with the habits of real ones. All options are the defaults."""

import random
import shutil
import sqlite3
from contextlib import closing

import pytest
from msgspec.structs import replace

from comfortd.connectors.contract import Point
from comfortd.runtime.connecting import resume
from tests.connectors.bench import AIR, COOLING, HEATING, Thermostat, on_a_bench

OWN = (19.0, 27.0)
PAIR = [replace(x, field=f"occupied_{x.field}") for x in (HEATING, COOLING)]


def all_held(service):
    return {service.states["h"], service.states["c"]} == {"held"}


@pytest.mark.parametrize("late", [0, 1, 8, 25])
@pytest.mark.parametrize("echoes", [False, True])
@on_a_bench
async def test_rounding_however_late_is_no_operator_and_teaches_the_step(
    service, plant, late, echoes
):
    plant.step, plant.late, plant.echoes = 0.5, late, echoes
    service.edit(step=0.1, offset=0.3)
    await service.start()
    assert service.served[0] % 0.5 or (await service.run(), service.served[0] % 0.5)[1]
    assert await service.run(3 * late + 10) == service.served
    assert all_held(service)


@on_a_bench
async def test_a_mini_split_that_counts_in_celsius_is_served_on_its_own_steps(service, plant):
    act = plant._act
    plant._act = lambda point, f: act(point, round(round((f - 32) / 1.8) * 1.8 + 32, 1))
    plant.values, plant.late, plant.echoes = {"h": 66.2, "c": 80.6, "t": 72.0}, 1, True
    service.edit(units="ip", step=1)
    await service.start()
    assert await service.run(8) == service.served
    assert all_held(service)


@pytest.mark.parametrize("declared", [0.0, 1.0])
@on_a_bench
async def test_the_zone_rounds_once_on_the_devices_step(service, plant, declared):
    plant.step = 1.0
    service.edit(clo=0.6, max_heating_setpoint=21.5)
    await service.start(*(replace(x, step=declared) for x in (HEATING, COOLING)))
    heating, cooling = await service.run(4)
    assert heating == 21
    service.push(demand_level=1)
    assert await service.run() == service.served == (20, cooling + 1)
    assert not declared or all(value % 1 == 0 for _, value in plant.sent)


@pytest.mark.parametrize("beyond", ["limits", "refuses", "resets", "ignores"])
@pytest.mark.parametrize(("late", "echoes"), [(0, False), (1, True), (6, False)])
@on_a_bench
async def test_a_range_is_learned_and_the_room_is_taken_back(service, plant, beyond, late, echoes):
    plant.limits, plant.beyond, plant.late, plant.echoes = (10.0, 30.0), beyond, late, echoes
    await service.start()
    comfort = await service.run(20)
    service.push(window_open=True)
    assert await service.run(200) == service.served == (10, 30)
    service.push(window_open=False)
    assert await service.run(20) == comfort
    sent = len(plant.sent)
    service.push(window_open=True)
    assert await service.run(20) == (10, 30)
    assert {value for _, value in plant.sent[sent:]} == {10, 30}
    assert all_held(service)


@pytest.mark.parametrize("late", [0, 2])
@on_a_bench
async def test_a_device_that_pushes_the_other_edge_teaches_its_gap(service, plant, late):
    plant.gap, plant.late = 3.0, late
    await service.start()
    heating, cooling = await service.run(20)
    assert ((heating, cooling), cooling - heating, all_held(service)) == (service.served, 3, True)


@on_a_bench
async def test_a_devices_own_setback_is_not_left_in_a_room_in_use(service, plant):
    await service.start()
    comfort = await service.run(30)
    plant.values["h"] = 7.0
    assert (await service.run(25))[0] == 7
    assert "half an hour" in service.problems["h"]
    assert await service.run(10) == comfort


@pytest.mark.parametrize("factory", [(20.0, 26.0), (5.0, 35.0), (0.0, 0.0)])
@on_a_bench
async def test_a_reboot_is_written_over(service, plant, factory):
    await service.start()
    comfort = await service.run(30)
    plant.dead = {"1"}
    await service.run()
    plant.dead, plant.values["h"], plant.values["c"] = set(), *factory
    assert await service.run(2) == comfort
    assert await service.stop() == OWN


@pytest.mark.parametrize(
    ("ends", "options", "back"),
    [
        ("setback", {}, True),
        ("day", {}, True),
        ("resume", {"resume_after": "never"}, True),
        ("our value", {"resume_after": "never"}, True),
        ("setback", {"resume_after": "never"}, False),
        ("day", {"resume_after": "never"}, False),
        ("hour", {"resume_after": 3000}, True),
        ("hour", {}, False),
    ],
)
@on_a_bench
async def test_how_long_an_operators_change_lasts(service, plant, ends, options, back):
    await service.start(**options)
    _, cooling = await service.run(3)
    plant.values["c"] = 26.0
    await service.run(3)
    await service.start(**options)  # a restart does not end it
    assert ((await service.run(3))[1], service.states["c"]) == (26, "overridden")
    if ends == "setback":
        service.push(occupied=False)
    elif ends == "resume":
        resume(service.site, "bms", "den")
    elif ends == "our value":
        plant.values["c"] = cooling
    else:
        service.at += {"day": 86400, "hour": 3600}[ends]
    assert (await service.run(2))[1] == (service.served[1] if back else 26)
    assert (await service.stop())[1] == (27 if back else 26)


@on_a_bench
async def test_someone_who_stays_late_may_undo_the_setback(service, plant):
    await service.start()
    await service.run(2)
    service.push(occupied=False)
    await service.run(2)
    plant.values["h"], plant.values["c"] = 21.0, 24.0
    assert (await service.run(60), service.served) == ((21, 24), (16, 32))


@on_a_bench
async def test_a_stronger_priority_stays_theirs(service, plant):
    plant.slots = {"h": {}, "c": {8: 26.0}}
    await service.start()
    await service.run(2)
    service.at += 2 * 86400
    resume(service.site, "bms", "")
    assert ((await service.run(2))[1], service.states["c"]) == (26, "overridden")
    del plant.slots["c"][8]
    assert await service.run() == service.served


@on_a_bench
async def test_an_adjustment_that_clears_our_priority_is_an_operator(service, plant):
    plant.slots = {"h": {}, "c": {}}
    await service.start()
    comfort = await service.run(2)
    plant.slots["c"].clear()
    assert await service.run() == comfort  # as after a restart that went unseen
    plant.slots["c"] = {16: 26.0}
    assert ((await service.run(9))[1], service.states["c"]) == (26, "overridden")
    service.push(occupied=False)
    assert await service.run() == (16, 32)


async def lose_database(service, backup=None):
    await service.new_database()
    if backup:
        with closing(sqlite3.connect(backup)) as old, closing(sqlite3.connect(service.file)) as new:
            old.backup(new)


def backed_up(service):
    with closing(sqlite3.connect(service.file)) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return shutil.copy(service.file, service.folder / "backup.db")


@pytest.mark.parametrize("restored", [False, True])
@pytest.mark.parametrize("prioritised", [False, True])
@on_a_bench
async def test_our_own_leftovers_are_known(service, plant, prioritised, restored):
    plant.slots = {"h": {}, "c": {}} if prioritised else {}
    await service.start()
    comfort, backup = await service.run(2), backed_up(service)
    service.push(occupied=False)
    assert await service.run() == (16, 32)
    await lose_database(service, restored and backup)
    await service.start()
    assert (await service.run(2), all_held(service)) == (comfort, True)
    assert await service.stop() == (OWN if prioritised or restored else (21, 24))


@pytest.mark.parametrize("units", ["si", "ip"])
@on_a_bench
async def test_a_points_unit_does_not_change_with_its_zones(service, plant, units):
    if units == "ip":
        plant.values = {"h": 66.0, "c": 80.0, "t": 72.0}
    service.edit(units=units, step=0.1)
    await service.start()
    before = await service.run(2)
    service.edit(units="si" if units == "ip" else "ip", step=0.1)
    await service.start()
    assert await service.run(20) == pytest.approx(before, abs=0.2)
    assert (service.poll()["status"], all_held(service)) == ("ok", True)


async def meetings(service, count):
    for _ in range(count):
        for present in (False, True):
            service.push(occupied=present)
            yield present, await service.run(2)


@on_a_bench
async def test_ten_meetings_a_day_reach_no_fuse(service, plant):
    service.edit(schedule="0-24")
    await service.start()
    async for _, edges in meetings(service, 10):
        assert edges == service.served


@pytest.mark.parametrize("schedule", ["0-24", None])
@on_a_bench
async def test_the_fuse_skips_standby_and_setbacks_but_no_request(service, plant, schedule):
    service.edit(**{"schedule": schedule} if schedule else {"offset": 0})
    await service.start()
    comfort = await service.run()
    async for present, edges in meetings(service, 40):
        assert not present or edges == comfort
    assert len(plant.sent) <= 2 * (26 if schedule else 48)
    service.push(window_open=True)
    await service.run(2)
    service.push(window_open=False, demand_level=2)
    assert await service.run(2) == (comfort[0] - 1, comfort[1] + 1)
    assert await service.hold(18, 20, times=2) == (18, 20)
    assert await service.stop() == OWN


@on_a_bench
async def test_a_write_without_effect_is_noticed_and_tried_ever_more_seldom(service, plant):
    plant.deaf = {"h"}
    await service.start()
    await service.run(60)
    assert (service.states["h"], service.states["c"]) == ("no_effect", "held")
    assert 3 < len(plant.sent) < 9


@on_a_bench
async def test_a_point_that_would_fall_back_to_nonsense_is_not_taken(service, plant):
    plant.values["c"], plant.slots["c"] = 0.0, {}
    await service.start(COOLING)
    await service.run(2)
    assert (plant.sent, service.states["c"]) == ([], "unsafe")


@on_a_bench
async def test_the_occupied_pair_is_never_set_back_and_takes_every_request(service, plant):
    service.edit(schedule="00:00-01:00")
    await service.start(*PAIR)
    heating, cooling = await service.run(2)
    for state in ({"occupied": False}, {"window_open": True}, {"window_open": False}):
        service.push(**state)
        assert await service.run(25) == (heating, cooling) != service.served
    assert (service.served, len(plant.sent)) == ((16, 32), 2)
    service.edit(offset=1)
    service.push(demand_level=1)
    assert await service.run() == (heating + 0.5, cooling + 1.5)
    service.push(v=0.1)
    await service.run(2)
    for _ in range(20):  # it follows drift at night too
        service.push(v=0.4)
        edges = await service.run(10)
    assert edges[0] > heating + 1


@on_a_bench
async def test_a_base_setpoint_and_its_offsets_give_the_occupied_edges(service, plant):
    plant.values |= {"b": 22.0, "down": 1.0, "up": 1.0}
    fields = {"b": "base_setpoint", "down": "heating_offset", "up": "cooling_offset"}
    await service.start(*(Point("den", x, "1", name, written=True) for name, x in fields.items()))
    await service.run()
    comfort = service.served
    service.push(occupied=False)
    await service.run()
    base, down, up = (plant.values[name] for name in fields)
    assert (base - down, base + up) == comfort
    assert abs(up - down) <= 0.5


@on_a_bench
async def test_a_dial_that_the_device_adds_counts_once(service, plant):
    plant.values["d"] = 0.0
    await service.start(*PAIR, Point("den", "device_offset", "1", "d"))
    heating, cooling = await service.run(2)
    for plant.values["d"] in (1.48, 1.55, 1.3):
        assert await service.run(2) == (heating, cooling)
        assert service.served == (heating + 1.5, cooling + 1.5)
    assert len(plant.sent) == 2


@pytest.mark.parametrize("where", ["zone", "building"])
@on_a_bench
async def test_shadow_hands_back_at_the_next_beat_and_takes_over_again(service, plant, where):
    profiles = service.site.profiles
    profiles.put_building("hq", {}, None)
    service.edit(building="hq", shadow=False)
    await service.start()
    comfort = await service.run(2)
    put, name = (profiles.put_zone, "den") if where == "zone" else (profiles.put_building, "hq")
    for shadow, edges, state in ((True, OWN, "shadow"), (False, comfort, "held")):
        put(name, {"shadow": shadow}, None, patch=True)
        assert (await service.run(), service.states["h"]) == (edges, state)
        assert (service.poll()["in_control"], service.served) == (not shadow, comfort)
    await service.start(mode="shadow")
    assert (await service.run(), service.poll()["in_control"]) == (OWN, False)


@on_a_bench
async def test_a_flag_is_written_as_the_row_spells_it(service, plant):
    plant.values["f"] = 1.0
    await service.start(
        Point("den", "in_control", "1", "f", written=True, values=(("1", "false"), ("2", "true")))
    )
    await service.run(2)
    assert plant.sent == [("f", 2.0)]


def with_habits(rng):
    plant = Thermostat(step=rng.choice([0.0, 0.5, 1.0]), late=rng.choice([0, 0, 1, 4]))
    plant.echoes, plant.gap = rng.random() < 0.5, rng.choice([0.0, 0.0, 2.0, 3.0])
    plant.limits = rng.choice([(-99.0, 199.0), (5.0, 30.0), (10.0, 35.0), (17.0, 30.0)])
    plant.beyond = rng.choice(["limits", "refuses", "resets", "ignores"])
    plant.slots = {"h": {}, "c": {}} if rng.random() < 0.3 else {}
    return plant


@pytest.mark.parametrize("seed", [*range(25), 53, 106, 120, 155, 186, 193])
@on_a_bench
async def test_after_any_mishaps_the_room_has_its_setpoints_or_the_point_says_why(service, _, seed):
    rng = random.Random(seed)
    plant = service.plant = with_habits(rng)
    service.edit(step=rng.choice([0.1, 0.5]))
    await service.start()
    backup, touched = backed_up(service), False
    for _ in range(10):
        mishap = rng.choice(["ask", "ask", "ask", "edit", "kill", "restore", "reboot", "operator"])
        if mishap == "ask":
            service.push(occupied=rng.random() < 0.5, window_open=rng.random() < 0.3)
        elif mishap == "edit":
            service.edit(offset=rng.choice([-1, 0.3, 1]), shadow=rng.random() < 0.2)
        elif mishap in ("kill", "restore"):
            if mishap == "restore":
                await lose_database(service, rng.choice([None, backup]))
            await service.start()
        elif mishap == "reboot":
            plant.dead = {AIR.device} if rng.random() < 0.7 else set()
            await service.run()
            touched |= not plant.dead  # unseen, it looks like an operator
            plant.dead, plant.pending = set(), []
            plant.values["h"], plant.values["c"] = rng.choice([(20.0, 26.0), (10.0, 30.0)])
            plant.slots = {name: {} for name in plant.slots}
        else:
            touched = True
            plant.values[rng.choice("hc")] += rng.choice([-1.0, 1.0])
        await service.run(rng.choice([1, 3, 12]))
    service.edit(shadow=False)
    service.push(occupied=True, window_open=False)
    edges = await service.run(50)
    assert edges[0] > 17.5 and edges[1] < 29.5
    for name, has, wanted in zip("hc", edges, service.served, strict=True):
        if "overridden" in service.states.values():
            assert touched and any(service.problems.values())
        else:
            assert (has, service.states[name]) == (
                pytest.approx(wanted, abs=plant.step / 2),
                "held",
            )
    resume(service.site, "bms", "")
    assert await service.run(30) == pytest.approx(service.served, abs=plant.step / 2)
