"""How long each row of a log lasts, and when its sensors were silent or stuck. All in seconds."""

from typing import NamedTuple

import numpy as np
import polars as pl

from comfortd.physics.namespace import Values
from comfortd.sites.sensing import sensors

HOUR = 3600.0
DAY = 24 * HOUR
_GAP_INTERVALS = 2.5  # one missed sample is bridged, and two are a gap
_LONGEST_INTERVAL = 4 * HOUR  # a reading says little about a room after this
_NEIGHBOURS = 11


class Spells(NamedTuple):
    """Periods: when each starts on the wall clock, and its length."""

    clock: Values
    seconds: Values


def epoch_seconds(times: pl.Series) -> Values:
    return times.to_numpy().astype("datetime64[ms]").view(np.int64) / 1000.0


def durations(time: Values, max_gap: float | None) -> tuple[Values, float]:
    """How long each row lasts, and the log's usual interval. A lone row lasts no time."""
    steps = np.diff(time)
    if not len(steps):
        return np.zeros(len(time)), 0.0
    usual = min(float(np.quantile(steps, 0.5, method="lower")), max_gap or _LONGEST_INTERVAL)
    expected: Values = usual
    if max_gap is None and steps.max() > _GAP_INTERVALS * usual:
        # A trend that was slowed down for a while has a longer interval there, and no gaps.
        nearby = pl.Series(steps).rolling_median(_NEIGHBOURS, center=True)
        around = nearby.forward_fill().backward_fill().fill_null(usual).to_numpy()
        expected = np.where(around <= HOUR, np.maximum(around, usual), usual)
    lasting = np.where(steps <= (max_gap or _GAP_INTERVALS * expected), steps, expected)
    return np.append(lasting, usual), usual


def _silence_after(time: Values, seconds: Values) -> Values:
    return np.append(np.diff(time) - seconds[:-1], 0.0)


def gaps(time: Values, clock: Values, seconds: Values, good: Values) -> Spells:
    """The periods without rows, or with rows that have no result."""
    covered = np.where(good, seconds, 0.0)
    lost = _silence_after(time, seconds) + (seconds - covered)
    # A good row ends the gap before it, and may open the next.
    firsts = np.flatnonzero(np.append(True, good[1:]))
    lengths = np.add.reduceat(lost, firsts)
    firsts = firsts[lengths > 0]
    return Spells(clock[firsts] + covered[firsts], lengths[lengths > 0])


def stuck(time: Values, clock: Values, seconds: Values, readings: Values) -> Spells:
    """The periods in which a sensor repeated one value for so long that a zone would doubt it."""
    if not (known := ~np.isnan(readings)).all():
        time, clock, seconds, readings = (x[known] for x in (time, clock, seconds, readings))
    firsts = np.flatnonzero(np.append(True, readings[1:] != readings[:-1]))
    counts, lengths = np.diff(firsts, append=len(time)), np.add.reduceat(seconds, firsts)
    kept = lengths - seconds[firsts + counts - 1]  # from the first report to the last
    runs = np.flatnonzero((kept >= sensors.STUCK_SOONEST) & (counts >= sensors.STUCK_REPEATS))
    if len(runs):
        changes = np.cumsum(np.append(0, abs(np.diff(readings[firsts])) < sensors.FINE_CHANGE))
        longest = np.append(0.0, np.maximum.accumulate(kept))
        runs = runs[kept[runs] >= list(map(sensors.stuck_after, changes[runs], longest[runs]))]
    return Spells(clock[firsts[runs]], lengths[runs])
