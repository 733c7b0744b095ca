"""Every calculation, and the random inputs that it is timed on."""

from typing import NamedTuple

from tests.benchmarks.timing import mean_seconds
from tests.samples import draw, each_row

SIZES = (1, 1000, 100_000)
# Inside ISO 7730's limits, so that the peer with its defaults answers too.
OFFICES = {
    "tdb": (21, 28),
    "tr": (21, 28),
    "vr": (0.05, 0.4),
    "rh": (20, 70),
    "met": (1.1, 1.6),
    "clo": (0.5, 1.1),
}
AIR = {"tdb": (-10, 45), "rh": (10, 95)}
WEATHER = {"tdb": (18, 32), "tr": (18, 32), "v": (0.1, 1), "t_running_mean": (11, 30)}


class Case(NamedTuple):
    path: str
    standard: str | None
    ranges: dict
    headline: str  # the output that most callers are after

    @property
    def function(self):
        return self.path[1:].replace("/", "_")

    @property
    def options(self):
        return {"standard": self.standard} if self.standard else {}

    def label(self, name):
        return f"`{name}`, {self.standard}" if self.standard else f"`{name}`"

    def readings(self, rows):
        """Fresh columns with two decimals, as sensors send them."""
        return {name: x.round(2) for name, x in draw(self.ranges, rows, seed=None).items()}


CASES = (
    *(
        Case(path, standard, OFFICES, headline)
        for path, headline in (("/pmv", "pmv"), ("/pmv/exact", "pmv"), ("/setpoint", "setpoint"))
        for standard in ("iso", "ashrae")
    ),
    Case("/psychrometrics", None, AIR, "humidity_ratio"),
    *(Case("/adaptive", standard, WEATHER, "t_comfort") for standard in ("ashrae", "en")),
)


def seconds(call, ranges, rows, budget=0.3):
    """CPU time of a call on fresh columns, or for one row on floats."""

    def fresh(count=rows):
        columns = draw(ranges, count, seed=None)
        return each_row(columns)[0] if rows == 1 else columns

    call(fresh(min(rows, 2)))
    return mean_seconds(call, fresh, budget)


def peer_seconds(peer, ranges, rows, budget=0.3):
    """The same for a peer. A slow one is timed on a sample, and scaled."""
    sample = min(rows, peer.sample)
    return seconds(peer.call, ranges, sample, budget) * rows / sample
