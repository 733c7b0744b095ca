"""Another checkout and this one, side by side through HTTP, in the server's CPU time. Needs Linux.

python -m tests.benchmarks.releases CHECKOUT
"""

import asyncio
import os
import sys
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tests.benchmarks import buildings
from tests.benchmarks.speed.report import figure, row, table
from tests.benchmarks.speed.zones import POLL, fill, pushes, send
from tests.benchmarks.timing import cpu_seconds, on_client_core, pinned_server, resident_megabytes

STARTS, ROUNDS, ZONES, CALLS = 5, 8, 200, 1000


def _calls(path):
    return [f"GET {path}?tdb={20 + n / 125}&rh={30 + n % 40}&clo=0.6" for n in range(CALLS)]


def _one_start(trees, figures):
    """Each tree takes each load in turn, so that a change in the machine's pace meets both."""

    def take(label, requests, turn):
        for server, own in list(zip(servers, figures, strict=True))[:: 1 if turn % 2 else -1]:
            used = cpu_seconds(server)
            asyncio.run(send(server.port, requests))
            own[f"{label}, a CPU second"].append(len(requests) / (cpu_seconds(server) - used))

    def weigh(when):
        for server, own in zip(servers, figures, strict=True):
            own[f"Memory {when}, MB"].append(resident_megabytes(server.process.pid))

    with ExitStack() as stack:
        servers = []
        for tree, own in zip(trees, figures, strict=True):
            env = {"PYTHONPATH": str(tree / "service")}
            servers.append(stack.enter_context(pinned_server(env=env)))
            asyncio.run(send(servers[-1].port, _calls("/pmv")[:1]))
            own["First answer, CPU ms"].append(1e3 * cpu_seconds(servers[-1]))
        weigh("at first")
        for turn in range(ROUNDS):
            for path in ("/pmv", "/setpoint"):
                take(f"`{path}`", _calls(path), turn)
        for server in servers:
            fill(server, ZONES)
        polls = [POLL.format(n) for n in range(ZONES)]
        for turn in range(ROUNDS):
            take("Pushes", pushes(ZONES, turn), turn)
            take("Polls that change the setpoints", polls, turn)
            take("Steady polls", polls, turn)
        weigh("with zones")


def _exchanges(trees, figures):
    """A second apart, and five minutes apart, when every zone also learns and is sampled."""
    with ExitStack() as stack:
        envs = ({"PYTHONPATH": str(tree / "service")} for tree in trees)
        sites = [stack.enter_context(buildings.estate(distinct=True, env=env)) for env in envs]
        time = buildings.TUESDAY
        for label, seconds in (("Zones exchanged", 1), ("The same, with learning", 300)):
            for turn in range(2 * ROUNDS):
                time += seconds
                for site, own in list(zip(sites, figures, strict=True))[:: 1 if turn % 2 else -1]:
                    own[f"{label}, a CPU second"].append(
                        buildings.ZONES / site.exchange(time=time)[1]
                    )


def main(other):
    figures = defaultdict(list), defaultdict(list)
    with on_client_core():
        for _ in range(STARTS):
            for measure in (_one_start, _exchanges):
                measure((other, Path(__file__).parents[2]), figures)
    table("Beside another checkout", "Median", other.name, "This tree", "Ratio")
    for label, theirs in figures[0].items():
        ours = figures[1][label]
        ratio = median(a / b for a, b in zip(ours, theirs, strict=True))
        row(label, figure(median(theirs)), figure(median(ours)), f"{ratio:.3f}")


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1], "service", "comfortd").is_dir():
        sys.exit(__doc__)
    with TemporaryDirectory() as cache:
        # Both trees keep compiled modules here, since a read-only checkout could keep none.
        os.environ.update(PYTHONPYCACHEPREFIX=cache, PYTHONDONTWRITEBYTECODE="")
        main(Path(sys.argv[1]).resolve())
