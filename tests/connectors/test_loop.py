"""The loop's faults and farewells."""

import asyncio

import pytest
from msgspec.structs import replace

from comfortd.connectors.contract import DeviceError, HostError, Point, PointError
from comfortd.models.bundle import default_bundle
from comfortd.runtime.connecting import StoreHost
from comfortd.runtime.leases import Lease
from comfortd.runtime.store import Store
from tests.connectors.bench import COOLING, HEATING, on_a_bench


async def hand_back(service, times=1):
    service.edit(shadow=True)
    return await service.run(times)


@on_a_bench
async def test_writes_that_time_out_do_not_strand_our_priority(service, plant):
    plant.slots["c"] = {}
    await service.start(COOLING)
    await service.hold(21, 24)
    plant.failure = DeviceError("no answer")
    await service.hold(21, 25, times=5)
    assert service.states["c"] != "overridden"
    plant.failure = None
    await service.connector.close()
    assert plant.slots["c"] == {}


@on_a_bench
async def test_a_restart_during_a_write_is_no_operator(service, plant):
    await service.start()
    await service.hold(21, 24)
    plant.failure = DeviceError("no answer")
    await service.hold(21, 25)
    plant.failure, plant.values = None, {"h": 19.0, "c": 27.0, "t": 22.0}
    assert await service.hold(21, 25) == (21, 25)


@on_a_bench
async def test_a_restart_to_zero_is_written_again_and_restored(service, plant):
    await service.start()
    await service.hold(21, 24)
    await service.start()
    plant.values |= {"h": 0.0, "c": 0.0}
    assert await service.hold(21, 24) == (21, 24)
    assert await hand_back(service) == (19, 27)


@on_a_bench
async def test_a_write_that_shows_late_is_no_operator(service, plant):
    await service.start()
    plant.deaf = {"c"}
    await service.hold(21, 23)
    await service.hold(21, 25)
    plant.deaf, plant.values["c"] = set(), 23.0
    assert await service.hold(21, 25, times=5) == (21, 25)


@on_a_bench
async def test_a_thermostat_s_own_limit_is_no_operator(service, plant):
    plant.limits = (17.0, 30.0)
    await service.start()
    await service.hold(21, 24)
    service.push(occupied=False)
    service.site.zones.override("den", None, None)
    assert await service.run(3) == (17, 30)
    assert await service.hold(21, 24) == (21, 24)


@on_a_bench
async def test_a_release_without_effect_is_tried_again(service, plant):
    await service.start()
    await service.hold(21, 24)
    plant.deaf = {"c"}
    await hand_back(service)
    assert service.states["c"] == "no_effect"
    plant.deaf = set()
    assert await service.run(3) == (19, 27)


@on_a_bench
async def test_a_refused_release_is_tried_ever_more_seldom_and_at_shutdown(service, plant):
    await service.start(COOLING)
    await service.hold(21, 24)
    plant.failure = PointError("locked")
    await hand_back(service, 60)
    assert len(plant.sent) < 9
    plant.failure = None
    await service.connector.close()
    assert plant.values["c"] == 27


@on_a_bench
async def test_a_deaf_point_is_tried_at_least_daily(service, plant):
    await service.start(COOLING)
    plant.deaf = {"c"}
    for _ in range(14):
        service.at += 86400.0
        await service.hold(21, 23)
    assert len(plant.sent) == 14


@on_a_bench
async def test_shadow_mode_never_takes_another_writer_s_value(service, plant):
    plant.slots["c"] = {12: 25.0}
    await service.start(mode="shadow", resume_after=100)
    await service.hold(21, 24, times=5)
    assert plant.sent == []


@on_a_bench
async def test_no_way_is_made_for_an_edge_that_is_no_setpoint(service, plant):
    plant.values["c"] = 0.0
    await service.start(COOLING, HEATING)
    assert await service.hold(18, 24) == (18, 0)


@on_a_bench
async def test_rounding_does_not_make_the_edges_meet(service, plant):
    await service.start(replace(HEATING, step=1.0), replace(COOLING, step=1.0))
    heating, cooling = await service.hold(21.6, 22.4)
    assert heating < cooling


@on_a_bench
async def test_edges_on_two_devices_and_in_two_units_never_cross(service, plant):
    plant.values["c"] = 77.0  # 25 °C
    await service.start(HEATING, replace(COOLING, device="2", unit="F"))
    assert await service.hold(26, 30, times=3) == (26, 86)
    assert plant.sent == [("c", 86), ("h", 26)]
    plant.dead = {"1"}
    assert await service.hold(20, 24, times=2) == (26, 86)
    plant.dead, plant.values["c"] = set(), 68.0  # an operator's 20 °C
    assert await service.hold(20, 24, times=2) == (19, 68)


@on_a_bench
async def test_edges_on_two_devices_are_given_back_in_order(service, plant):
    await service.start(replace(COOLING, device="2"), HEATING)
    await service.hold(28, 30, times=3)
    await service.connector.close()
    assert plant.sent[2:] == [("h", 19), ("c", 27)]


@on_a_bench
async def test_a_flag_without_budget_is_given_back_and_not_left_wrong(service, plant):
    plant.values["d"] = False
    await service.start(Point("den", "dehumidify", "1", "d", written=True), max_writes=4)
    for wanted in (True, False, True, False):
        service.edit(rh=80 if wanted else 40)
        await service.run()
    assert plant.values["d"] is False


@on_a_bench
async def test_a_changed_priority_is_given_back_at_the_old_one(service, plant):
    plant.slots["c"] = {}
    await service.start(replace(COOLING, priority=12))
    await service.hold(21, 24)
    await service.start(replace(COOLING, priority=14))
    await service.hold(21, 24, times=2)
    assert plant.slots["c"] == {14: 24}


@on_a_bench
async def test_a_point_that_shows_nothing_is_sent_again_after_a_failure(service, plant):
    plant.silent, plant.failure = {"c"}, DeviceError("the broker has gone")
    await service.start(COOLING)
    await service.hold(21, 24)
    plant.failure = None
    assert await service.hold(21, 24, times=3) == (19, 24)
    assert len(plant.sent) == 2


@on_a_bench
async def test_a_row_that_has_left_the_list_is_not_reported_for_ever(service, plant):
    await service.start()
    await service.hold(21, 24)
    await service.start(COOLING)
    assert await service.hold(21, 24) == (19, 24)
    await service.hold(21, 24, times=5)
    seen = service.site.zones.find("den").memory.device_setpoints
    assert seen["heating_setpoint"][1] < seen["cooling_setpoint"][1] - 240


@on_a_bench
async def test_a_state_that_is_sent_once_outlasts_a_database_outage(service, plant):
    await service.start(Point("den", "window_open", "1", "w"))
    plant.values["w"], service.down = True, True
    await service.run()
    plant.silent, service.down = {"w"}, False
    await service.run(2)
    assert service.served == (4, 49)


@on_a_bench
async def test_the_heartbeat_changes_whenever_zones_were_decided_and_only_then(service, plant):
    await service.start(Point("", "heartbeat", "1", "b", written=True))
    for service.down in (False, True, False, True, False):
        await service.run()
    assert plant.sent == [("b", 1), ("b", 0), ("b", 1)]
    plant.failure = PointError("locked")
    await service.run()
    assert service.states["b"] == "fault"


@on_a_bench
async def test_nothing_is_stored_unless_something_must_outlive_a_kill(service, plant):
    await service.start(mode="shadow")
    for heating in (20, 21, 22):
        await service.hold(heating, 24)
    assert service.saves == 0


@on_a_bench
async def test_points_are_given_back_without_the_database_but_not_behind_a_successor(
    service, plant
):
    for left, expected in ((0.0, (21, 24)), (3.0, (19, 27))):
        service.down, service.left = False, 15.0
        await service.start()
        await service.hold(21, 24)
        service.down, service.left = True, left
        await service.connector.close()
        assert (plant.values["h"], plant.values["c"]) == expected


@on_a_bench
async def test_a_worker_that_wakes_without_its_lease_writes_nothing(service, plant):
    save, pauses = service.save, False

    async def save_and_pause(*arguments):
        await save(*arguments)
        service.left = -1.0 if pauses else 15.0

    service.save = save_and_pause
    await service.start()
    await service.hold(21, 24)
    pauses = True
    assert await service.hold(22, 25) == await service.stop() == (21, 24)


def test_a_worker_whose_lease_has_passed_on_stores_nothing(tmp_path):
    store = Store(f"sqlite:///{tmp_path}/site.db", default_bundle)
    lease = Lease(store, "bms")

    async def scenario():
        site, host = await store.site(), StoreHost("bms", store, lease)
        assert await lease.acquire()
        await host.save("1", [])
        site.leases.claim("bms", "successor", site.leases.claim("bms", "successor", None))
        assert lease.time_left() > 0.0  # as far as it knows
        with pytest.raises(HostError):
            await host.save("2", [])
        assert list(await host.load()) == ["1"]
        store.close()

    asyncio.run(scenario())


async def run_until(event, store, lease, job):
    await store.site()
    running = asyncio.create_task(lease.run(job))
    await event.wait()
    running.cancel()
    await asyncio.wait([running])
    store.close()


def test_a_lease_is_kept_while_its_job_tidies_up(tmp_path):
    store, left = Store(f"sqlite:///{tmp_path}/site.db", default_bundle), []
    lease, begun = Lease(store, "bms", term=1.5), asyncio.Event()

    async def job():
        begun.set()
        try:
            await asyncio.Event().wait()
        finally:
            await asyncio.sleep(2.5)
            left.append(lease.time_left())

    asyncio.run(run_until(begun, store, lease, job))
    assert left[0] > 0.0


def test_a_lease_that_another_has_taken_leaves_no_time_to_give_back(tmp_path):
    store, left = Store(f"sqlite:///{tmp_path}/site.db", default_bundle), []
    lease, ended = Lease(store, "bms", term=3.0), asyncio.Event()

    def take_over(site):
        site.leases.claim("bms", "successor", site.leases.claim("bms", "successor", None))

    async def job():
        left.append(lease.time_left())
        try:
            await store.write(take_over)
            await asyncio.Event().wait()
        finally:
            left.append(lease.time_left())
            ended.set()

    asyncio.run(run_until(ended, store, lease, job))
    assert left[0] > 0.0 > left[1]
