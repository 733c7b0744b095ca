"""comfortd as a BACnet device, seen by @bacnet-js/client. Numbers are the standard's."""

import asyncio
import json
import os
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
from bacpypes3.basetypes import COVSubscription
from bacpypes3.constructeddata import ListOf

from comfortd.connectors.bacnet import Config
from comfortd.connectors.contract import Shown
from tests.connectors.peers.bacnet_wire import decoded, framed
from tests.connectors.peers.node import node_environment
from tests.namespace import isolated
from tests.server import eventually, running

US = {"address": "127.0.0.2"}
CONFIG = {"name": "zones", "protocol": "bacnet", "address": "127.0.0.2/8", "device_id": 4001}
AI, AV, BI, BV, DEVICE, MSI = 0, 2, 3, 5, 8, 13
ALL, OBJECT_LIST, NAME, OUT_OF_SERVICE, VALUE, FLAGS, UNITS = 8, 76, 77, 81, 85, 111, 117
NULL, BOOLEAN, REAL, TEXT, ENUMERATED = 0, 1, 4, 7, 9
WRONG_TYPE, UNKNOWN_OBJECT, OUT_OF_RANGE, DENIED = 9, 31, 37, 40
FAULT = [2]  # as this client gives the status flags


class Bms:
    def __init__(self, process):
        self.process = process

    def call(self, *request):
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def read(self, kind, instance, name=VALUE, **options):
        answer = self.call("readProperty", US, {"type": kind, "instance": instance}, name, options)
        if "error" in answer:
            return answer["error"]
        values = [x["value"] for x in answer["result"]["values"]]
        return values[0] if len(values) == 1 else values

    def write(self, kind, instance, tag, value, name=VALUE, multiple=False):
        """The error, if any."""
        where, values = {"type": kind, "instance": instance}, [{"type": tag, "value": value}]
        if not multiple:
            return self.call("writeProperty", US, where, name, values, {"priority": 9}).get("error")
        write = {"property": {"id": name, "index": 0xFFFFFFFF}, "value": values, "priority": 9}
        writes = [{"objectId": where, "values": [write]}]
        return self.call("writePropertyMultiple", US, writes).get("error")

    def subscribe(self, kind, instance, confirmed, lifetime=60, cancel=False):
        where = {"type": kind, "instance": instance}
        answer = self.call("subscribeCov", US, where, 7, cancel, confirmed, lifetime)
        assert "error" not in answer

    def heard(self, event):
        return [x for x in self.call("heard")["result"] if x["event"] == event]

    def notified(self, event):
        pairs = (x["values"] for x in self.heard(event))
        return [(x["value"][0]["value"], y["value"][0]["value"]["value"]) for x, y in pairs]


@pytest.fixture
def bms():
    env = os.environ | node_environment("@bacnet-js/client@3.3.2")
    command = ["node", Path(__file__).parent / "peers/bacnet_client.js"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with isolated(), subprocess.Popen(command, env=env, **pipes) as process:
        yield Bms(process)


@contextmanager
def serving(folder):
    file = folder / "connectors.yaml"
    file.write_text(json.dumps({"connectors": [CONFIG | {"interval": 0.2}]}))
    env = {"COMFORTD_DATABASE_URL": f"sqlite:///{folder}/site.db"}
    with running("--connectors", file, env=env) as server, server.client() as client:
        yield client
        assert "Traceback" not in server.log.read_text(), server.log.read_text()


def test_a_bms_finds_feeds_and_follows_a_zone(bms, tmp_path):
    with serving(tmp_path) as client:
        for number, zone in enumerate(("hall", "den"), 1):
            client.put(f"/zones/{zone}", json={"clo": 1.0, "units": "ip"}).raise_for_status()
            eventually(lambda n=number, x=zone: bms.read(AV, 100 * n + 11, NAME) == f"{x}.tdb")
        bms.call("whoIs", {"lowLimit": 1, "highLimit": 4000})
        bms.call("whoIs")
        assert bms.read(AI, 203, FLAGS)["value"] == FAULT
        eventually(lambda: bms.heard("iAm"))
        assert [x["deviceId"] for x in bms.heard("iAm")] == [4001]
        assert [bms.read(AV, x, UNITS) for x in (211, 212, 213, 214, 215)] == [64, 29, 64, 77, 64]
        bms.subscribe(AI, 203, confirmed=True)
        bms.subscribe(MSI, 206, confirmed=False)

        assert bms.write(AV, 211, REAL, 72.5) is None
        assert bms.write(AV, 212, REAL, 40, multiple=True) is None
        assert bms.write(BV, 221, ENUMERATED, 1) is None
        eventually(lambda: (bms.read(BI, 207), bms.read(MSI, 206)) == (1, 1))
        reply = client.get("/zones/den/setpoint").json()
        shown = [bms.read(AI, x) for x in (201, 202, 203, 204)]
        fields = ("heating_setpoint", "setpoint", "cooling_setpoint", "pmv_now")
        assert shown == pytest.approx([reply[x] for x in fields], abs=0.01)
        same = client.get("/pmv", params={"tdb": 72.5, "rh": 40, "clo": 1, "units": "ip"}).json()
        assert shown[3] == pytest.approx(same["pmv"], abs=0.02)
        eventually(lambda: bms.notified("covNotify")[-1] == (shown[2], [0]))
        eventually(lambda: bms.notified("covNotifyUnconfirmed")[-1] == (1, [0]))

        everything = {
            "objectId": {"type": DEVICE, "instance": 4194303},
            "properties": [{"id": ALL}],
        }
        device = bms.call("readPropertyMultiple", US, [everything])["result"]["values"][0]
        assert len(next(x["value"] for x in device["values"] if x["id"] == OBJECT_LIST)) == 33

        bms.subscribe(AI, 103, confirmed=True)
        client.delete("/zones/hall").raise_for_status()
        eventually(lambda: bms.read(DEVICE, 4001, OBJECT_LIST, arrayIndex=0) == 17)
    with serving(tmp_path) as client:
        client.put("/zones/attic", json={}).raise_for_status()
        eventually(lambda: bms.read(AI, 301, NAME) == "attic.heating_setpoint")
        assert bms.read(AI, 201, NAME) == "den.heating_setpoint"
        assert f"Code:{UNKNOWN_OBJECT}" in bms.read(AI, 101, NAME)


def with_zones(count, story, interval=60):
    """Run the story in a thread. It gets the link, and a function that shows a setpoint."""

    async def main():
        link, loop = Config(**CONFIG, interval=interval).link(), asyncio.get_running_loop()

        def show(cooling, count=count):
            values = {"cooling_setpoint": cooling, "status": "ok", "ok": True}
            zones = [Shown(f"z{n}", n, "", "si", values) for n in range(1, count + 1)]
            asyncio.run_coroutine_threadsafe(link.show(zones), loop).result()

        await link.open([])
        try:
            await asyncio.to_thread(show, 25.0)
            await asyncio.to_thread(story, link, show)
        finally:
            await link.close()

    asyncio.run(main())


def test_only_sensible_readings_can_be_written(bms):
    refused = [
        ((AI, 103, REAL, 20), DENIED),
        ((BI, 107, ENUMERATED, 0), DENIED),
        ((AV, 111, TEXT, "mine", NAME), DENIED),
        ((AV, 111, BOOLEAN, True, OUT_OF_SERVICE), DENIED),
        ((DEVICE, 4001, TEXT, "mine", NAME), DENIED),
        ((AV, 111, REAL, "NaN"), OUT_OF_RANGE),
        ((AV, 112, REAL, 140), OUT_OF_RANGE),
        ((BV, 121, ENUMERATED, 2), OUT_OF_RANGE),
        ((AV, 111, TEXT, "21"), WRONG_TYPE),
        ((AV, 103, REAL, 20), UNKNOWN_OBJECT),
    ]

    def story(link, show):
        for write, code in refused:
            assert f"Code:{code}" in bms.write(*write), write
            assert bms.write(*write, multiple=True) not in (None, "ERR_TIMEOUT"), write
        assert bms.write(AV, 111, NULL, None) is None
        assert (link.received(), bms.read(AI, 103), bms.read(AV, 111, NAME)) == ([], 25, "z1.tdb")
        assert [bms.write(AV, 111, REAL, x) for x in (20, 21.3)] == [None, None]
        assert bms.write(BV, 123, ENUMERATED, 1) is None
        assert link.received() == [("z1", "tdb", 21.3), ("z1", "motion", 1)]

    with_zones(1, story)


def test_a_long_object_list_comes_in_segments_or_by_index(bms):
    def story(link, show):
        listed = bms.read(DEVICE, 4001, OBJECT_LIST)
        assert (len(listed), listed[-1]) == (1 + 40 * 16, {"type": BV, "instance": 4023})
        show(25.0, 2000)
        assert "Abort" in bms.read(DEVICE, 4001, OBJECT_LIST)
        assert bms.read(DEVICE, 4001, OBJECT_LIST, arrayIndex=32_001)["instance"] == 200_023

    with_zones(40, story)


def test_subscribers_hear_of_changes_and_of_values_gone_stale(bms):
    def told(*expected):
        eventually(lambda: len(bms.notified("covNotify")) >= len(expected))
        assert bms.notified("covNotify") == list(expected)

    def story(link, show):
        bms.subscribe(AI, 203, confirmed=True)
        told((25, [0]))
        show(25.0, 1)
        told((25, [0]), (None, FAULT))  # deleted; JSON has no NaN
        bms.subscribe(AI, 103, confirmed=False, lifetime=1)
        bms.subscribe(AI, 103, confirmed=False, cancel=True)
        bms.subscribe(AI, 103, confirmed=True)
        told((25, [0]), (None, FAULT), (25, [0]))
        show(25.0, 1)
        show(26.0, 1)
        # Then three seconds pass without a beat, as when the database is lost.
        told((25, [0]), (None, FAULT), (25, [0]), (26, [0]), (26, FAULT))
        assert bms.read(BI, 107) == 0

    with_zones(2, story, interval=1)


def test_the_active_subscriptions_are_listed(bms):
    def active():
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as udp:
            udp.bind(("127.0.0.8", 0))
            udp.settimeout(5)
            # ReadProperty of device 4001's property 152
            udp.sendto(framed(bytes.fromhex("01040005010c0c02000fa11998")), (US["address"], 47808))
            return decoded(udp.recv(2000)[6:]).propertyValue.cast_out(ListOf(COVSubscription))

    def story(link, show):
        assert active() == []
        bms.subscribe(AI, 103, confirmed=True)
        bms.subscribe(BI, 107, confirmed=False, lifetime=0)
        first, second = active()
        address = first.recipient.recipient.address
        assert (address.networkNumber, address.macAddress.hex()) == (0, "7f000009bac1")
        assert first.recipient.processIdentifier == 7
        assert str(first.monitoredPropertyReference.objectIdentifier) == "analog-input,103"
        assert first.issueConfirmedNotifications and 50 < first.timeRemaining <= 60
        assert (second.issueConfirmedNotifications, second.timeRemaining) == (False, 0)
        bms.subscribe(AI, 103, confirmed=True, cancel=True)
        assert len(active()) == 1

    with_zones(1, story)
