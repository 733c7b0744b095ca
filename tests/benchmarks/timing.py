"""Timers that the speed benchmarks share."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager

from tests.server import running

CORES = sorted(os.sched_getaffinity(0))
SERVER_CORE, CLIENT_CORE = str(CORES[0]), str(CORES[-1])


def best_seconds(call, fresh_arguments, budget=1.0):
    """The quickest of at least three calls after a warm-up, each on arguments of its own."""
    call(fresh_arguments())
    times, deadline = [], time.perf_counter() + budget
    while len(times) < 3 or time.perf_counter() < deadline:
        arguments = fresh_arguments()
        started = time.perf_counter()
        call(arguments)
        times.append(time.perf_counter() - started)
    return min(times)


@contextmanager
def pinned_server(*module, **options):
    """comfortd, or another Python module that serves, on one core."""
    command = ("taskset", "-c", SERVER_CORE, sys.executable, "-m")
    with running(command=command + (module or ("comfortd", "serve")), **options) as server:
        yield server


def load(server, paths, seconds=5, connections=32):
    """Requests a second and the 99th percentile [ms] of wrk on the other core, cycling paths."""
    script = server.log.with_name("paths.lua")
    script.write_text(
        "paths = {" + ",".join(f'"{path}"' for path in paths) + "}\n"
        "init = function() for i, p in ipairs(paths) do paths[i] = wrk.format(nil, p) end end\n"
        "n = 0\nrequest = function() n = n % #paths + 1; return paths[n] end\n"
    )

    def wrk(duration):
        command = ["taskset", "-c", CLIENT_CORE, "wrk", "-t1", f"-c{connections}", "--latency"]
        command += [f"-d{duration}s", "--timeout", "10s", "-s", script, server.url]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    with server.client() as client:
        client.get(paths[0]).raise_for_status()
    wrk(1)
    report = wrk(seconds)
    if "Non-2xx" in report or "Socket errors" in report:
        raise RuntimeError(report)
    p99, unit = re.search(r"99%\s+([\d.]+)(\w+)", report).groups()
    rate = float(re.search(r"Requests/sec:\s+([\d.]+)", report)[1])
    return rate, float(p99) * {"us": 1e-3, "ms": 1, "s": 1e3}[unit]


def resident_megabytes(pid):
    with open(f"/proc/{pid}/status") as status:
        return int(re.search(r"VmRSS:\s+(\d+)", status.read())[1]) * 1024 / 1e6
