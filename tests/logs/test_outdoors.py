"""A log's weather is what a zone would have made of the same readings."""

from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from comfortd.logs.assessment.outdoors import over_a_log
from comfortd.sites.sensing.weather import outdoors, with_reading

CHICAGO = ZoneInfo("America/Chicago")


def compare(date, steps, rng, blank=0.0, within=1e-6):
    at = datetime.fromisoformat(date).replace(tzinfo=CHICAGO).timestamp() + np.cumsum(steps)
    clock = at + [datetime.fromtimestamp(x, CHICAGO).utcoffset().total_seconds() for x in at]
    t_out = 10 + 6 * np.sin(at / 13751) + 8 * np.sin(at / 2e5) + rng.normal(0, 1, len(at))
    t_out[1:][rng.random(len(at) - 1) < blank] = np.nan
    weather, zone = None, []
    for now, reading in zip(at.tolist(), t_out.tolist(), strict=True):
        if not np.isnan(reading):
            weather = with_reading(weather, reading, now, CHICAGO)
        zone.append(outdoors(weather, now, CHICAGO))
    logged = np.transpose(over_a_log(at, clock, t_out)[:2])
    np.testing.assert_allclose(logged, np.array(zone, float), atol=within)


@pytest.mark.parametrize("seed", range(24))
def test_any_intervals_blanks_and_outages(seed):
    rng = np.random.default_rng(seed)
    minutes = rng.choice([1, 7, 15, 60, 200, 700, 1440], 1 + seed % 3)
    steps = 60.0 * rng.choice(minutes, min(600, 100_000 // minutes.max()))
    steps[rng.integers(len(steps), size=seed % 4)] = 3600 * rng.choice([14, 30, 230], seed % 4)
    compare("2026-03-10", steps, rng, blank=0.4 * (seed % 2))


@pytest.mark.parametrize("date", ["2026-02-27", "2026-10-23"])
def test_when_the_clocks_change(date):
    compare(date, np.full(2000, 600.0), np.random.default_rng(0))


def test_one_row():
    compare("2026-07-01", np.array([54000.0]), np.random.default_rng(0))
