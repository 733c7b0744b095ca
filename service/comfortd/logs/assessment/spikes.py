"""A zone's rule for suspect readings, `comfortd.sites.sensing.sensors`, on a whole log's column."""

import numpy as np

from comfortd.physics.namespace import Values
from comfortd.sites.sensing.sensors import Rule, Sensor, take


def spikes(rule: Rule, time: Values, readings: Values, usable: Values) -> Values:
    """Which rows a zone would hold as suspect, less those that later readings confirm."""
    suspect = np.zeros(len(readings), dtype=bool)
    if not (whole := usable.all()):
        time, readings = time[usable], readings[usable]
    # Any other reading is believed if the one before it was, so the rule runs only from these.
    unusual = (readings < rule.low) | (readings > rule.high)
    unusual[1:] |= abs(np.diff(readings)) > rule.at_once
    found: list[int] = []
    end = -1
    for start in np.flatnonzero(unusual).tolist():
        if start <= end:
            continue
        sensor = Sensor(readings.item(start - 1), time.item(start - 1)) if start else Sensor()
        agreed = end = start
        while end < len(readings) and not take(sensor, rule, readings.item(end), time.item(end)):
            agreed = end if sensor.agreeing == 1 else agreed
            end += 1
        # A confirmed change was real from its first reading, which a zone could not yet know.
        held = readings.item(start - 1) if start else np.inf
        real = start < end < len(readings) and (
            abs(readings[end] - readings[end - 1]) <= min(rule.at_once, abs(readings[end] - held))
        )
        found += range(start, agreed if real else end)
    suspect[found if whole else np.flatnonzero(usable)[found]] = True
    return suspect
