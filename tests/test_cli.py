import json
import subprocess
import sys

import pytest


def run(line):
    command = [sys.executable, "-m", "comfortd", *line.split()]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def test_json_is_the_service_reply(client):
    printed = run("setpoint --tdb 29 --rh 60 --t-out -2 --json").stdout
    assert json.loads(printed) == client.get("/setpoint?tdb=29&rh=60&t_out=-2").json()


def test_table_and_single_value():
    assert "\ncomfortable  no\n" in run("pmv --tdb 22 --vr 0.1 --rh 60 --clo summer").stdout
    frost_point = run("psychrometrics --tdb 0 --rh 50 --field dew_point").stdout
    assert float(frost_point) == pytest.approx(-8.16, abs=0.01)


@pytest.mark.parametrize(
    ("line", "words"), [("pmv --tdb 72 --rh 50 --clo 1", "°F"), ("serve --workers 0", "workers")]
)
def test_bad_input_is_one_line(line, words):
    result = run(line)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert words in result.stderr
