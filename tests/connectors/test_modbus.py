"""Modbus's known faults."""

import asyncio
import signal
import struct
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import pairwise

import pytest

from comfortd.connectors.contract import DeviceError, Point, PointError
from comfortd.connectors.modbus import Config
from comfortd.connectors.modbus.registers import decoded, encoded, register_of
from comfortd.connectors.values import as_written, reading_of
from comfortd.inputs.quantities import SI
from tests.connectors.peers.modbus import thermostat
from tests.connectors.rig import Rig
from tests.server import eventually

TIMEOUT = 0.4  # s
HIGH, LOW = struct.unpack(">HH", struct.pack(">f", 22.5))


@pytest.mark.parametrize(
    ("point", "cells", "value"),
    [
        ("holding:0", [65132], -404),
        ("input:0:uint16", [404], 404),
        ("input:0:int32", [0xFFFF, 0xFFFE], -2),
        ("input:0:uint32:little", [1, 2], 0x20001),
        ("input:0:float32", [HIGH, LOW], 22.5),
        ("Input:0:float32:little", [LOW, HIGH], 22.5),
    ],
)
def test_types_and_word_orders(point, cells, value):
    register = register_of(point, "big")
    assert decoded(register, cells, ()).value == value
    assert encoded(register, value) == cells


@pytest.mark.parametrize(
    ("point", "cells", "cause"),
    [
        ("input:0:int16", [0x8000], "no reading"),
        ("input:0:int16", [9999], "no reading"),
        ("input:0:float32", [0x7FC0, 0], "no reading"),
        ("input:0:float32", [LOW, HIGH], "word order"),
        ("input:0:uint16", [65132], "int16"),
    ],
)
def test_what_is_no_reading_is_a_fault(point, cells, cause):
    report = decoded(register_of(point, "big"), cells, [9999])
    assert report.value is None
    assert cause in report.fault


@pytest.mark.parametrize("point", ["40001", "holding:65535:int32", "coil:1:int16", "holding:-1"])
def test_a_wrong_address_says_how_to_count(point):
    with pytest.raises(PointError, match="count from 0"):
        register_of(point, "big")


def test_blocks_are_read_whole_and_split_where_a_register_is_unmapped(tmp_path):
    registers = {n: 200 + n for n in [*range(50), *range(55, 100)]}
    rows = [
        {"target": f"z{n}", "field": "tdb", "device": 1, "point": f"holding:{n}", "scale": 0.1}
        for n in [*registers, 40001]
    ]
    with thermostat(tmp_path, registers) as peer:
        rig = Rig(peer, tmp_path)
        rig.configure(without=peer.points, more=rows, interval=1)
        command = [sys.executable, "-m", "comfortd", "check", rig.file]
        checked = subprocess.run(command, capture_output=True, text=True, timeout=60)
        (wrong,) = [line for line in checked.stdout.splitlines() if "no such register" in line]
        assert (checked.returncode, wrong.split()[:2]) == (1, ["97", "z40001"])
        with rig.serving() as client:
            client.put("/zones/z99", json={})
            eventually(lambda: client.get("/zones/z99/readings").json()["sensors"])
            assert client.get("/zones/z99/readings").json()["sensors"]["tdb"]["value"] == 29.9
            at, reads = rig.status()["time"], peer.tell()["reads"]
            eventually(lambda: rig.status()["time"] != at)
            assert peer.tell()["reads"] - reads < 20


def test_one_worker_of_several_holds_it_and_beats_its_heart(tmp_path):
    registers = {0: 220, 1: 400, 10: 66, 11: 80, 20: 0}
    with thermostat(tmp_path, registers) as peer:
        for edge in ("heating_setpoint", "cooling_setpoint"):
            peer.points[edge] |= {"unit": "°F", "scale": 1}
        rig = Rig(peer, tmp_path)
        rig.configure(more=[{"field": "heartbeat", "device": 1, "point": "holding:20"}])
        with rig.serving("--workers", 2):
            eventually(lambda: len(peer.tell()["writes"]) > 8)
            writes = peer.tell()["writes"]
            wanted = [round(1.8 * t + 32) for t in rig.wanted()]
        assert [x for address, x in sorted(writes) if address != 20] == wanted
        beats = [x for address, x in writes if address == 20]
        assert all(a + b == 1 for a, b in pairwise(beats))
        assert peer.tell()["registers"].items() >= {"10": 66, "11": 80}.items()


class Bench:
    def __init__(self, peer, run):
        self.peer, self.run = peer, run
        self.link = Config(name="bms", **peer.config | {"timeout": TIMEOUT}).link()

    def read(self, *points):
        return self.run(self.link.read("1", points, False))

    def values(self, *addresses):
        return [x.value for x in self.read(*map(holding, addresses))]

    def write(self, address, value):
        self.run(self.link.write(holding(address, "base_setpoint", written=True), value))


def holding(address, field="tdb", **more):
    return Point("den", field, "1", f"holding:{address}", **more)


@contextmanager
def linked(folder, **habits):
    with thermostat(folder, **habits) as peer, asyncio.Runner() as runner:
        yield (bench := Bench(peer, runner.run))
        runner.run(bench.link.close())


@pytest.mark.parametrize("refusal", [4, 11, "silence"])
def test_an_unclear_refusal_troubles_only_its_own_point(tmp_path, refusal):
    with linked(tmp_path, refusal=refusal, most=300) as bench:
        assert bench.values(0, 1, 5, 10, 11) == [220, 400, None, 190, 270]
        started = time.monotonic()
        assert bench.values(0, 1, 5, 10, 11) == [220, 400, None, 190, 270]
        assert time.monotonic() - started < TIMEOUT
        for value in (200, 210):  # before and after it is known to take function 6
            with pytest.raises(PointError, match="refuses"):
                bench.write(11, 490)
            bench.write(10, value)
            assert bench.values(10, 11) == [value, 270]


def test_a_wrong_first_row_does_not_hide_a_device_for_long(tmp_path):
    with linked(tmp_path, registers={10: 190}, refusal=4) as bench:
        assert bench.values(0, 10) == [None, 190]
    with linked(tmp_path, registers={10: 190}, refusal="silence") as bench:
        with pytest.raises(DeviceError):
            bench.values(0, 10)
        assert bench.values(0, 10) == [None, 190]


def test_a_dead_device_costs_one_time_out(tmp_path):
    with linked(tmp_path) as bench:
        assert bench.values(0, 1, 10, 11) == [220, 400, 190, 270]
        bench.peer.process.send_signal(signal.SIGSTOP)
        for attempt in (*[lambda: bench.values(0, 1, 10, 11)] * 2, lambda: bench.write(10, 200)):
            started = time.monotonic()
            with pytest.raises(DeviceError, match="no valid reply"):
                attempt()
            assert time.monotonic() - started < 1.9 * TIMEOUT
        bench.peer.process.send_signal(signal.SIGCONT)
        assert bench.values(0, 1, 10, 11) == [220, 400, 190, 270]


@pytest.mark.parametrize(
    ("habits", "functions"),
    [
        ({}, [6, 6]),
        ({"ignores": {6: "silence"}}, [6, 16, 16]),
        ({"ignores": {6: "acknowledgement"}}, [6, 16, 16]),
        ({"ignores": {16: "silence"}, "lag": 200}, [6, 16, 6]),
    ],
)
def test_a_device_gets_the_function_that_it_takes(tmp_path, habits, functions):
    with linked(tmp_path, **habits) as bench:
        bench.values(10)
        for value in (200, 210):
            bench.write(10, value)
            eventually(lambda x=value: bench.values(10) == [x])
        assert bench.peer.tell()["functions"] == functions


def test_a_rows_values_say_what_a_number_means(tmp_path):
    values = (("0", "true"), ("65535", "false"))  # which would otherwise mean no reading
    points = [holding(f"{n}:uint16", "motion", values=values) for n in range(2)]
    flag = holding("0:uint16", "in_control", written=True, values=values)
    with linked(tmp_path, registers={0: 0, 1: 0xFFFF}) as bench:
        readings = [reading_of(x, bench.read(x)[0], SI, 0.0) for x in points]
        assert [x.value for x in readings] == [True, False]
        bench.run(bench.link.write(flag, as_written(flag, False)))
        assert bench.read(flag)[0].value == 0xFFFF
        with pytest.raises(PointError, match="no names"):
            bench.link.resolution(holding(0, "occupied", values=(("day", "true"),)))
