"""``comfortd discover`` against rusty-bacnet."""

import csv
import io
import json
import socket

import pytest
from typer.testing import CliRunner

from comfortd.cli import app
from tests.connectors.peers.bacnet import OBJECTS, PORT, rusty_devices
from tests.connectors.peers.bacnet_wire import wire_to
from tests.namespace import isolated

GUESSED = [("vav-1", x) for x in ("tdb", "rh", "heating_setpoint", "cooling_setpoint")]


@pytest.fixture
def call():
    with isolated(), rusty_devices() as call:
        yield call


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def guessed(text):
    rows = csv.DictReader(io.StringIO(text))
    return sorted((x["target"], x["field"]) for x in rows if not x["target"].startswith("#"))


def test_the_draft_of_a_large_routed_device_passes_the_check(call, tmp_path):
    awkward = {
        "analog-input:3": {"name": "Room Temp", "present_value": 21},  # a second one
        "analog-input:4": {"name": "=1+1;@cmd\n\x1b[2J"},
        "analog-value:3": {"name": "Heat Setpoint"},  # which would be released to 0
        **{f"binary-value:{n}": {} for n in range(400)},  # the list no longer fits one message
    }
    call("start", PORT, OBJECTS | awkward, {})
    draft, file = tmp_path / "points.csv", tmp_path / "connectors.yaml"
    connector = {"name": "bms", "protocol": "bacnet", "address": "127.0.0.2", "points": draft.name}
    file.write_text(json.dumps({"connectors": [connector]}))
    with wire_to(PORT) as wire:
        command = ("discover", "127.0.0.2", "--device", f"5:12@{wire.address}", "--out", draft)
        assert run(*command).exit_code == 0
        assert (checked := run("check", file)).exit_code == 0, checked.output
        assert "exists already" in str(run(*command).exception)
    text = draft.read_text("utf-8-sig")
    assert guessed(text) == sorted(GUESSED)
    notes = {x["point"]: x["note"] for x in csv.DictReader(io.StringIO(text))}
    assert len(notes) == 407
    assert notes["analog-input:4"] == "'=1+1 @cmd [2J"
    assert "would leave it at 0.0" in notes["analog-value:3"]


@pytest.mark.parametrize(
    "arguments", [(f"127.0.0.2/8:{PORT}",), ("127.0.0.2", "--bbmd", f"127.0.0.1:{PORT}")]
)
def test_devices_are_found_by_broadcast(call, arguments):
    call("start", PORT, OBJECTS, {"is_bbmd": "--bbmd" in arguments, "share_port_by_address": True})
    found = run("discover", *arguments, "--wait", 0.6)
    assert guessed(found.stdout) == sorted(GUESSED), (found.output, found.exception)


def test_an_empty_network_and_a_missing_subnet_are_explained():
    with isolated():
        assert "No points were found" in run("discover", "127.0.0.2/8", "--wait", 0.1).stderr
        assert "needs our subnet" in str(run("discover", "127.0.0.2").exception)


def test_a_site_file_is_never_overwritten(tmp_path):
    (tmp_path / "a-site.yaml").write_text("mine")
    with isolated():
        refused = run("discover", "127.0.0.2/8", "--out", tmp_path / "a.csv")
    assert "a-site.yaml exists already" in str(refused.exception)


def test_it_says_when_a_device_is_asked_on_another_port_than_ours(call):
    call("start", 47808, OBJECTS, {})
    found = run("discover", "127.0.0.2:47809", "--device", "127.0.0.1")
    assert "127.0.0.1 is asked on port 47808" in found.stderr
    assert guessed(found.stdout) == sorted(GUESSED)


def test_a_named_device_may_answer_by_broadcast(call):
    """An old device: it knows no wildcard device number, and broadcasts its I-Am."""
    call("start", PORT, OBJECTS, {})
    i_am = bytes.fromhex("810b0014 0100 1000 c4") + (8 << 22 | PORT).to_bytes(4)
    i_am += bytes.fromhex("2205c4 9103 2100")
    with wire_to(PORT) as wire:
        wildcard = bytes.fromhex("023fffff")
        wire.intercept = lambda x: (
            bytes([0x50, x[2], x[3], 0x91, 1, 0x91, 31]) if wildcard in x else None
        )
        forward = wire._forward

        def answer_everyone(sender, data):
            if data[6:8] != b"\x10\x08":  # Who-Is
                return forward(sender, data)
            wire._front.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
            return wire._front.sendto(i_am, ("127.255.255.255", 47808))

        wire._forward = answer_everyone
        found = run("discover", "127.0.0.2/8", "--device", wire.address, "--wait", 0.5)
    assert guessed(found.stdout) == sorted(GUESSED), found.output
