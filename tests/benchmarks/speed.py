"""Times comfortd beside its peers, one core each. Needs Linux and wrk."""

import os
from urllib.parse import urlencode

from pythermalcomfort.models import pmv_ppd_iso
from scipy.optimize import brentq

import comfortd
from tests.benchmarks.timing import CORES, best_seconds, load, pinned_server, resident_megabytes
from tests.samples import draw, each_row

# Inside ISO 7730's limits, so that the peer with its defaults answers too.
RANGES = {
    "tdb": (21, 28),
    "tr": (21, 28),
    "vr": (0.05, 0.4),
    "rh": (20, 70),
    "met": (1.1, 1.6),
    "clo": (0.5, 1.1),
}


def fresh(rows):
    return lambda: draw(RANGES, rows, seed=None)


def peer_pmv(columns):
    return pmv_ppd_iso(**columns, limit_inputs=False, round_output=False).pmv


def peer_setpoints(columns):
    def error(t, room, target):
        return peer_pmv(room | {"tdb": t, "tr": room["tr"] + t - room["tdb"]}) - target

    return [
        [brentq(error, 0, 45, (room, target), xtol=0.01) for target in (-0.45, 0, 0.45)]
        for room in each_row(columns)
    ]


def main():
    os.sched_setaffinity(0, CORES[:1])
    peer = best_seconds(peer_pmv, fresh(10**6))
    for solve in (comfortd.pmv, comfortd.pmv_exact):
        ours = best_seconds(lambda x, solve=solve: solve(**x).pmv, fresh(10**6))
        print(f"{solve.__name__}: {ours * 1e3:.0f} ns, peer {peer * 1e3:.0f}: {peer / ours:.1f}×")
    peer = best_seconds(peer_setpoints, fresh(10_000), 0)
    ours = best_seconds(lambda x: comfortd.setpoint(**x).setpoint, fresh(10_000))
    print(f"setpoint: {ours * 1e3:.1f} ms, peer {peer:.1f} s: {peer / ours:.0f}×")

    rooms = each_row({name: x.round(2) for name, x in fresh(1000)().items()})
    paths = [f"/pmv?{urlencode(room)}" for room in rooms]
    with pinned_server(
        "uvicorn",
        "--no-access-log",
        "tests.benchmarks.peer_service:app",
        env={"PYTHONPATH": os.getcwd()},
    ) as server:
        peer, _ = load(server, paths)
    with pinned_server() as server:
        ours, p99 = load(server, paths)
        print(f"/pmv: {ours:.0f}/s (p99 {p99:.1f} ms), peer {peer:.0f}/s: {ours / peer:.1f}×")
        print(
            "/setpoint: {:.0f}/s".format(
                load(server, [p.replace("pmv", "setpoint") for p in paths])[0]
            )
        )
        memory = resident_megabytes(server.process.pid)
        print(f"ready in {server.ready_after:.2f} s, {memory:.0f} MB after the load")


if __name__ == "__main__":
    main()
