"""The faults of BACnet in the field, against rusty-bacnet and a relay that adds them."""

import asyncio
import re
import socket
import time
from contextlib import asynccontextmanager, closing
from functools import wraps

import pytest
from msgspec.structs import replace

from comfortd.connectors.bacnet import Config
from comfortd.connectors.check import check_connector
from comfortd.connectors.contract import DeviceError, Point, PointError, Priorities, Report
from comfortd.connectors.settings import Planned, read_connectors
from comfortd.connectors.values import as_written, reading_of
from comfortd.inputs.quantities import SI
from tests.connectors.peers.bacnet import (
    FAHRENHEIT,
    OBJECTS,
    POINTS,
    PORT,
    Thermostat,
    rusty_devices,
)
from tests.connectors.peers.bacnet_wire import (
    DROP,
    READ,
    READ_MULTIPLE,
    SUBSCRIBE,
    WRITE,
    decoded,
    wire_to,
)
from tests.connectors.rig import EDGES, Rig
from tests.namespace import isolated
from tests.server import eventually

NOTIFICATION = b"\x10\x02"
NO_STATE_TEXT = bytes.fromhex("296e5e910291205f")  # unknown-property
PLAIN = {"present_value_access": "writable"}


def configured(**options):
    usual = {"name": "bms", "protocol": "bacnet", "address": "127.0.0.2/8", "timeout": 0.4}
    return Config(**usual | options)


class Bench:
    def __init__(self, call, wire):
        self.call, self.wire = call, wire

    def start(self, objects, **options):
        policy = {"max_subscriptions_per_peer": 500}
        self.call("start", PORT, objects, {"cov_policy": policy} | options)

    def sensors(self, count, **options):
        """Each reads its own number."""
        objects = {f"analog-input:{n}": {"present_value": n} for n in range(count)}
        self.start(objects, **options)
        return [self.point(x) for x in objects]

    def point(self, point, field="tdb", written=False):
        return Point("den", field, self.wire.address, point, written=written)

    def set(self, point, name, *value):
        self.call("write", PORT, point, name, *value)

    def measure(self, points, value):
        self.call("measure", PORT, {x.point: value for x in points})

    @asynccontextmanager
    async def linked(self, **options):
        self.link = configured(**options).link()
        await self.link.open([])
        try:
            yield self.link
        finally:
            await self.link.close()

    async def reports(self, points, thorough=False):
        await asyncio.sleep(0.1)  # for notifications
        self.wire.requests.clear()
        return await self.link.read(points[0].device, points, thorough)

    async def values(self, points, thorough=False):
        return [x.value for x in await self.reports(points, thorough)]

    def polled(self):
        """How many sensors the last read asked for."""
        asked = (x for y in self.wire.sent(READ_MULTIPLE) for x in y.listOfReadAccessSpecs)
        return sum("input" in str(x.objectIdentifier) for x in asked)


@pytest.fixture
def bench():
    with isolated(), rusty_devices() as call, wire_to(PORT) as wire:
        yield Bench(call, wire)


def in_a_loop(test):
    return wraps(test)(lambda **fixtures: asyncio.run(test(**fixtures)))


def too_long(apdu):
    if apdu[3] == READ_MULTIPLE:
        return (
            sum(len(x.listOfPropertyReferences) for x in decoded(apdu).listOfReadAccessSpecs) > 14
        )


@pytest.mark.parametrize(
    ("intercept", "most"),
    [
        (lambda x: None, 1),
        (lambda x: bytes([0x71, x[2], 4]) if too_long(x) else None, 15),
        (lambda x: bytes([0x60, x[2], 1]) if too_long(x) else None, 15),
        (lambda x: DROP if too_long(x) else None, 15),
        (lambda x: bytes([0x60, x[2], 9]) if x[3] == READ_MULTIPLE else None, 102),
    ],
    ids=["willing", "no segmentation", "overflow", "drops it", "no ReadPropertyMultiple"],
)
@in_a_loop
async def test_requests_shrink_to_what_a_device_takes(bench, intercept, most):
    points, bench.wire.intercept = bench.sensors(50), intercept
    async with bench.linked(cov=False, timeout=0.2):
        for _ in range(2):
            assert await bench.values(points) == list(range(50))
    assert len({x[2] for x in bench.wire.requests}) <= most
    assert not any(map(intercept, bench.wire.requests))


@in_a_loop
async def test_a_wrong_row_troubles_no_other_even_if_the_device_fails_the_whole_request(bench):
    points = [*bench.sensors(2), bench.point("analog-input:77")]
    expected = [Report(0, None, "°C"), Report(1, None, "°C")]
    expected.append(Report(None, "the device answers unknown-object"))
    async with bench.linked():
        assert await bench.reports(points) == expected
        bench.wire.intercept = lambda x: (
            bytes([0x50, x[2], x[3], 0x91, 1, 0x91, 31]) if x[3] == READ_MULTIPLE else None
        )
        assert await bench.reports(points) == expected


@in_a_loop
async def test_flags_units_and_kinds_of_object(bench):
    bench.start(
        {
            "analog-input:1": {"present_value": 72.5, "units": FAHRENHEIT},
            "analog-input:2": {"set": {"out_of_service": ["boolean", True]}},
            "analog-input:3": {"set": {"out_of_service": ["boolean", True]}},
            "analog-input:4": {"units": 95},
            "analog-input:5": {"units": 48},
            "binary-input:1": {},
            "multi-state-input:1": {"number_of_states": 2},
        }
    )
    bench.set("analog-input:3", "reliability", ["enumerated", 4])  # an open loop
    for index, text in enumerate(("Unoccupied", "Occupied"), 1):
        bench.set("multi-state-input:1", "state_text", ["character_string", text], None, index)
    points = [bench.point(f"analog-input:{n}") for n in range(1, 6)]
    points += [bench.point(x, "occupied") for x in ("binary-input:1", "multi-state-input:1")]
    bench.measure(points[5:6], ["enumerated", 1])
    async with bench.linked():
        assert await bench.reports(points) == [
            Report(72.5, None, "°F"),
            Report(0, "it is out of service", "°C"),
            Report(0, "the device flags it as faulty", "°C"),
            Report(0),
            Report(0, None, "kilowatts"),
            Report(True),
            Report(False),
        ]


def meant(points, reports):
    readings = [reading_of(*pair, SI, 0.0) for pair in zip(points, reports, strict=True)]
    return [x.error.message if x.error else x.value for x in readings]


@in_a_loop
async def test_states_are_understood_by_their_usual_names(bench):
    names = dict.fromkeys(
        ("Temporary Occupied", "TempOcc", "Occupied Bypass", "OCC_OVERRIDE"), True
    )
    names |= dict.fromkeys(("Stand-By", "Unoccup", "Un-Occupied", "Not Occupied"), False)
    bench.start({"multi-state-input:1": {"number_of_states": len(names)}})
    points = [bench.point("multi-state-input:1", "occupied")]
    for index, name in enumerate(names, 1):
        bench.set(points[0].point, "state_text", ["character_string", name], None, index)
    async with bench.linked(cov=False):
        for index, name in enumerate(names, 1):
            bench.measure(points, ["unsigned", index])
            assert meant(points, await bench.reports(points)) == [names[name]], name


@in_a_loop
async def test_a_rows_values_and_unit_overrule_the_device(bench):
    bench.start(
        {
            "binary-input:1": {"set": {"inactive_text": ["character_string", "DAY"]}},
            "multi-state-input:1": {"number_of_states": 2},
            "analog-input:1": {"present_value": 21.5, "units": 98},  # per cent
            "multi-state-value:1": {"number_of_states": 2},
        }
    )
    bench.set("multi-state-input:1", "state_text", ["character_string", "Night"], None, 1)
    by_name, by_number = (("day", "true"), ("night", "false")), (("0", "true"), ("1", "false"))
    points = [
        replace(bench.point(x, "occupied"), values=values)
        for x in ("binary-input:1", "multi-state-input:1")
        for values in (by_name, by_number)
    ]
    points += [replace(air := bench.point("analog-input:1"), unit="C"), air]
    flag = bench.point("multi-state-value:1", "in_control", True)
    flag = replace(flag, values=(("2", "true"), ("1", "false")))
    async with bench.linked() as link:
        for point in (*points, flag):
            link.resolution(point)
        with pytest.raises(PointError, match="by its number"):
            link.resolution(replace(flag, values=by_name))
        reports = await bench.reports(points)
        assert [(x.value, x.state_name) for x in reports[:4:2]] == [(0, "DAY"), (1, "Night")]
        *found, unlisted = meant(points, reports)
        assert found == [True, True, False, False, 21.5]
        assert "give the unit in the list" in unlisted
        await link.write(flag, as_written(flag, True))
        assert await bench.values([flag]) == [2]
    bench.wire.alter = lambda x: re.sub(rb"(?s)\x29\x6e\x4e.*?\x4f", NO_STATE_TEXT, x)
    async with bench.linked():
        reports = await bench.reports(points[3:4])
        assert (reports, meant(points[3:4], reports)) == ([Report(1)], [False])


@pytest.mark.parametrize("named", ["", f"#{PORT}"])
@in_a_loop
async def test_another_device_at_the_address_is_neither_read_nor_written(bench, named):
    point = bench.point("analog-value:1", "occupied_heating_setpoint", True)
    point = replace(point, device=point.device + named)
    mismatch = f"device 7 answers at the address of device {PORT}"
    bench.start(OBJECTS)
    async with bench.linked(timeout=0.2) as link:
        for outage in (False, True):
            await bench.values([point])
            assert (await bench.values([point]), len(bench.wire.requests)) == ([19], 1)
            bench.call("stop", PORT)
            if outage:
                with pytest.raises(DeviceError, match="no answer"):
                    await bench.values([point])
            bench.start(OBJECTS, instance=7)
            for points in ([], [point]):  # a device with only a heartbeat has none to read
                with pytest.raises(DeviceError, match=mismatch):
                    await link.read(point.device, points, False)
                with pytest.raises(DeviceError, match=mismatch):
                    await link.write(point, 21.0)
            assert not bench.wire.sent(WRITE)
            bench.call("stop", PORT)
            bench.start(OBJECTS)
        await link.write(point, 21.0)
        assert await bench.values([point]) == [21]


@in_a_loop
async def test_a_device_without_the_wildcard_is_checked_if_its_row_names_it(bench):
    bench.start(OBJECTS)
    wildcard = bytes.fromhex("0c023fffff")
    bench.wire.intercept = lambda x: (
        bytes([0x50, x[2], x[3], 0x91, 1, 0x91, 31]) if wildcard in x else None
    )
    point = bench.point("analog-value:1", "setpoint", True)
    async with bench.linked() as link:
        for right in (point, replace(point, device=f"{point.device}#{PORT}")):
            await bench.values([right])
            assert (await bench.values([right]), len(bench.wire.requests)) == ([19], 1)
        with pytest.raises(DeviceError, match="another device answers at the address of device 0"):
            await link.write(replace(point, device=f"{point.device}#0"), 21.0)
    assert not bench.wire.sent(WRITE)


@in_a_loop
async def test_notifications_replace_polls_but_not_for_a_dead_device(bench):
    points = bench.sensors(30)
    async with bench.linked():
        await bench.values(points)
        assert [x.lifetime for x in bench.wire.sent(SUBSCRIBE)] == [3600] * 30
        bench.measure(points, 21.5)
        assert (await bench.values(points), bench.polled()) == ([21.5] * 30, 4)
        assert (await bench.values(points, True), bench.polled()) == ([21.5] * 30, 30)
        bench.call("stop", PORT)
        for _ in range(2):
            started = time.monotonic()
            with pytest.raises(DeviceError, match="no answer"):
                await bench.values(points)
        assert time.monotonic() - started < 5  # bacpypes3's own defaults take 12 s
        bench.sensors(30)
        for _ in range(2):
            assert await bench.values(points) == list(range(30))
        assert bench.polled() == 4


@pytest.mark.parametrize("dated", [False, True])
@in_a_loop
async def test_a_restart_between_two_beats_is_noticed(bench, dated):
    def start(stamp):
        if dated:  # the peer has no time-of-device-restart, so a time stamp replaces its error
            error, value = bytes.fromhex("29cb5e910291205f"), bytes.fromhex(f"29cb4e19{stamp}4f")
            bench.wire.alter = lambda x: x.replace(error, value)
        return bench.sensors(30)

    points = start("01")
    async with bench.linked():
        await bench.values(points)
        await bench.values(points)
        bench.call("stop", PORT)
        bench.measure(start("02"), 50)
        assert {(x.value, x.reconnected) for x in await bench.reports(points)} == {(50, dated)}
        for _ in range(2):
            await bench.values(points)
        bench.measure(points, 21)
        assert (await bench.values(points), bench.polled()) == ([21] * 30, 4)


@in_a_loop
async def test_subscriptions_that_die_silently_are_found_out_and_made_again(bench):
    points = bench.sensors(30)
    async with bench.linked():
        await bench.values(points)
        await bench.values(points)
        bench.wire.alter = lambda x: DROP if x.startswith(NOTIFICATION) else x
        bench.measure(points, 50)
        assert await bench.values(points) == [50] * 30
        bench.wire.alter = lambda x: x
        await bench.values(points)
        assert len(bench.wire.sent(SUBSCRIBE)) == 30
        assert (await bench.values(points), bench.polled()) == ([50] * 30, 4)

        bench.wire.alter = lambda x: DROP if x.startswith(NOTIFICATION) else x
        bench.set(points[0].point, "out_of_service", ["boolean", True])
        assert (await bench.reports(points, True))[0].fault == "it is out of service"


@in_a_loop
async def test_a_failed_renewal_is_not_the_last(bench):
    points = bench.sensors(8)
    async with bench.linked(cov_lifetime=2):
        await bench.values(points)
        await asyncio.sleep(1.0)
        bench.wire.intercept = lambda x: DROP if x[3] == SUBSCRIBE else None
        await bench.values(points)
        assert bench.wire.sent(SUBSCRIBE)
        bench.wire.intercept = lambda x: None
        await asyncio.sleep(0.3)
        bench.measure(points, 50)
        assert (await bench.values(points), bench.polled()) == ([50] * 8, 8)
        assert (await bench.values(points), bench.polled()) == ([50] * 8, 4)


@in_a_loop
async def test_a_notification_may_overtake_its_acknowledgement(bench):
    points, held = bench.sensors(8), []

    def swapped(apdu):
        if apdu[0] == 0x20 and apdu not in held:
            held.append(apdu)
            return DROP  # until the second try
        return apdu

    bench.wire.alter = swapped
    async with bench.linked(timeout=0.1):
        await bench.values(points)
        assert (await bench.values(points), bench.polled()) == (list(range(8)), 4)


@in_a_loop
async def test_what_cannot_notify_well_is_polled(bench):
    points = bench.sensors(20, cov_policy={"max_subscriptions_per_peer": 10})
    bench.set(points[0].point, "cov_increment", 2.0)
    async with bench.linked():
        await bench.values(points)
        assert len(bench.wire.sent(SUBSCRIBE)) == 11  # the last is refused
        bench.measure(points, 1.5)
        assert await bench.values(points) == [1.5] * 20
        assert not bench.wire.sent(SUBSCRIBE)


@in_a_loop
async def test_priorities_are_written_read_back_and_relinquished(bench):
    bench.start(OBJECTS)
    point = bench.point("analog-value:2", "cooling_setpoint", True)

    async def state():
        (report,) = await bench.reports([point])
        return report.value, report.priorities

    async with bench.linked() as link:
        assert await state() == (27, Priorities(None, False, 27))
        await link.write(point, 24.5)
        assert bench.call("read", PORT, point.point, "priority_array", 12) == 24.5
        bench.set(point.point, "present_value", 26, 15)  # the BMS's schedule
        assert await state() == (24.5, Priorities(24.5, False, 26))
        bench.set(point.point, "present_value", 20, 8)
        await link.write(point, 25.0)
        assert await state() == (20, Priorities(25, True, 26))
        await link.write(point, None)
        assert await state() == (20, Priorities(None, True, 26))


@in_a_loop
async def test_a_point_keeps_the_priority_that_it_was_listed_with(bench, tmp_path):
    bench.start(OBJECTS)
    (tmp_path / "p.csv").write_text(
        f"target,field,device,point\nden,cooling_setpoint,{bench.wire.address},analog-value:2"
    )
    (file := tmp_path / "c.yaml").write_text(
        "connectors: [{name: a, protocol: bacnet, address: 127.0.0.2/8, points: p.csv}]"
    )
    (point,) = read_connectors(file)[0].points
    bench.set(point.point, "present_value", 24, 12)
    async with bench.linked(priority=14) as link:
        assert (await bench.reports([point]))[0].priorities == Priorities(24, False, 27)
        await link.write(point, None)
        assert await bench.values([point]) == [27]


@in_a_loop
async def test_each_kind_of_object_is_written_in_its_own_type(bench):
    cases = {
        "analog-value:1": (PLAIN, "setpoint", 21.5),
        "analog-output:1": ({}, "ok", True),
        "binary-value:1": ({}, "heartbeat", 1.0),
        "multi-state-value:1": ({"number_of_states": 3}, "action", 3.0),
        "integer-value:1": ({}, "pmv_now", -129.0),
        "positive-integer-value:1": ({}, "setpoint", 215.0),
        "large-analog-value:1": ({}, "setpoint", 21.1),
    }
    fixed = {"analog-value:2": {"present_value_access": "read_only"}}
    bench.start({x: case[0] for x, case in cases.items()} | fixed)
    async with bench.linked() as link:
        for name, (facts, field, value) in cases.items():
            await link.write(point := bench.point(name, field, True), value)
            (report,) = await bench.reports([point])
            assert report.value == bench.call("read", PORT, name, "present_value") == value
            assert (report.priorities is None) == (facts is PLAIN)  # the loop then restores it
        with pytest.raises(PointError, match="write-access-denied"):
            await link.write(bench.point("analog-value:2", "setpoint", True), 20.0)


@in_a_loop
async def test_a_trunk_gets_one_request_at_a_time_and_nothing_is_broadcast(bench):
    bench.sensors(1)
    bench.wire.delay, bench.wire.absent = 0.01, {b"\x09"}
    points = [
        Point("den", "tdb", f"5:{mac}@{bench.wire.address}", "analog-input:0")
        for mac in (9, 1, 2, 3, "0x0102")
    ]
    with closing(socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM, socket.htons(0x800))) as tap:
        async with bench.linked(cov=False, timeout=1) as link:

            async def read(point):
                await link.read(point.device, [point], True)

            dead, *live = await asyncio.gather(*map(read, points), return_exceptions=True)
            assert isinstance(dead, DeviceError)
            assert (live, bench.wire.most_in_flight) == ([None] * 4, 1)
            dead = asyncio.create_task(read(points[0]))
            await asyncio.gather(*map(read, points[1:]))
            assert not dead.done()
            dead.cancel()
        tap.setblocking(False)
        ours = set()
        with pytest.raises(BlockingIOError):
            while packet := tap.recv(2000):
                if socket.inet_ntoa(packet[12:16]) == "127.0.0.2":
                    ours.add((int.from_bytes(packet[20:22]), socket.inet_ntoa(packet[16:20])))
    assert ours == {(47808, "127.0.0.1")}  # from the standard port, to the router alone


@in_a_loop
async def test_more_requests_than_there_are_invoke_ids_and_a_device_on_our_own_port(bench):
    bench.call("start", 47808, OBJECTS, {"share_port_by_address": True})
    point = Point("den", "setpoint", "127.0.0.1", "analog-value:1", written=True)
    async with bench.linked() as link:
        await asyncio.gather(*(link.write(point, float(n)) for n in range(300)))
        assert await bench.values([point]) == [299]


@pytest.mark.parametrize(
    "alter",
    [
        lambda x: x[:-1],
        lambda x: x[:3] + b"\xff" * 9,
        lambda x: x.replace(b"\x29\x55", b"\x29\x56"),
    ],
    ids=["cut short", "noise", "another property"],
)
@in_a_loop
async def test_a_malformed_answer_is_never_a_value(bench, alter):
    points = bench.sensors(3)
    async with bench.linked():
        await bench.values(points)
        bench.wire.alter = alter
        with pytest.raises(DeviceError, match="malformed"):
            await bench.values(points)
        bench.wire.alter = lambda x: x
        assert await bench.values(points) == [0, 1, 2]


@in_a_loop
async def test_a_wrong_address_or_a_taken_port_is_named_and_check_still_works(bench):
    bench.start(OBJECTS | {"analog-value:3": {}})
    points = [bench.point(f"analog-value:{n}", "setpoint", True) for n in (1, 3)]
    with pytest.raises(DeviceError, match="not an address of this machine"):
        await configured(address="192.0.2.10/24").link().open([])
    async with bench.linked(device_id=9):
        with pytest.raises(DeviceError, match="another program has UDP port 47808"):
            await configured().link().open([])
        good, zero = await check_connector(Planned(configured(device_id=9), points))
    assert (good.problem, good.report.writable) == (None, True)
    assert "would leave it at 0.0" in zero.problem
    assert {x[3] for x in bench.wire.requests} & {READ, WRITE, SUBSCRIBE} == {READ}


@in_a_loop
async def test_registration_outlasts_a_refusal_and_an_outage(bench):
    loop = asyncio.get_running_loop()
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as bbmd:
        bbmd.bind(("127.0.0.3", 47808))
        bbmd.setblocking(False)
        async with bench.linked(bbmd="127.0.0.3", bbmd_ttl=1), asyncio.timeout(10):
            for code in (0, 0x30, None, None, None, 0):
                request, sender = await loop.sock_recvfrom(bbmd, 100)
                assert request == bytes.fromhex("810500060001")
                if code is not None:
                    bbmd.sendto(bytes.fromhex("8100000600") + bytes([code]), sender)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"priority": 8}, "overrule operators"),
        ({"priority": 1, "outranks_operators": True}, "priority"),
        ({"cov_lifetime": 0}, "cov_lifetime"),
        ({"address": "0.0.0.0"}, "this machine's own"),
        ({"address": "192.0.2.10", "device_id": 1}, "subnet"),
        ({"bbmd": "bbmd.example"}, "not one device's address"),
    ],
)
def test_unsafe_options_are_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        configured(**options)


@pytest.mark.parametrize(
    ("field", "device", "point", "cause"),
    [
        ("tdb", "192.0.2.255", "analog-input:1", "broadcast"),
        ("tdb", "255.255.255.255", "analog-input:1", "one device"),
        ("tdb", "5:255@192.0.2.1", "analog-input:1", "one device"),
        ("tdb", "192.0.2.21#4194303", "analog-input:1", "one device"),
        ("tdb", "192.0.2.21#", "analog-input:1", "one device"),
        ("heating_offset", "5:12@192.0.2.1#7", "binary-value:1", "cannot hold"),
        ("tdb", "192.0.2.10", "analog-input:1", "our own"),
        ("tdb", "192.0.2.21", "analogInput:1", "analog-input"),
        ("tdb", "192.0.2.21", "analog-input:4194303", "not an object"),
        ("tdb", "192.0.2.21", "binary-input:1", "cannot hold"),
        ("setpoint", "192.0.2.21", "analog-input:1", "is an input"),
        ("ok", "192.0.2.21", "multi-state-value:1", "cannot hold"),
    ],
)
def test_wrong_rows_are_refused_without_the_network(field, device, point, cause):
    link = configured(address="192.0.2.10/24").link()
    with pytest.raises(PointError, match=cause):
        link.resolution(Point("den", field, device, point, written=field != "tdb"))


def test_a_stop_releases_sixty_points_on_a_slow_trunk(tmp_path):
    rooms, objects, rows = range(30), {}, []
    for n in rooms:
        objects[f"analog-input:{n}"] = {"name": f"T{n}", "present_value": 22}
        rows.append((n, "tdb", f"analog-input:{n}"))
        for m, (field, usual) in enumerate(zip(EDGES, (19, 27), strict=True), 2 * n):
            objects[f"analog-value:{m}"] = {"name": f"S{m}", "set": {"relinquish_default": usual}}
            rows.append((n, field, f"analog-value:{m}"))
    with isolated(), rusty_devices() as call, wire_to(PORT) as wire:
        call("start", PORT, objects, {})
        rig = Rig(Thermostat(call, wire), tmp_path)
        more = [
            {"target": f"z{n}", "field": field, "device": wire.address, "point": point}
            for n, field, point in rows
        ]
        rig.configure(without=POINTS, more=more)

        def values():
            return [call("read", PORT, f"analog-value:{m}", "present_value") for m in range(60)]

        with rig.serving() as client:
            for n in rooms:
                client.put(f"/zones/z{n}", json={"clo": 1})
            eventually(lambda: not {19, 27} & set(values()))
            wire.delay = 0.1
        assert values() == [19, 27] * 30
