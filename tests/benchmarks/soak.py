"""A million requests over loopback while the bundle is swapped: failures and memory."""

import argparse
import itertools
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.timing import resident_megabytes
from tests.server import eventually, retrain, running

ROUND_SECONDS = 5
BAD_EVERY = 4


def wrk_script(path):
    rng = random.Random(0)
    routes = ["/pmv"] * 8 + ["/setpoint", "/psychrometrics"]
    lines = ["requests = {}", "init = function()"]
    for index in range(1, 1001):
        route = rng.choice(routes)
        query = f"tdb={rng.uniform(16, 32):.2f}&rh={rng.uniform(20, 80):.1f}"
        query += "" if route == "/psychrometrics" else f"&clo={rng.uniform(0.4, 1.2):.2f}"
        call = f'"GET", "{route}?{query}"' if index % 5 else f'"POST", "{route}", nil, "{query}"'
        lines.append(f"requests[{index}] = wrk.format({call})")
    lines += ["end", "n = 0", "request = function() n = n % #requests + 1; return requests[n] end"]
    path.write_text("\n".join(lines))
    return path


def swap(server, client, directory, number):
    """Offer a bundle, and wait until the service has taken or refused it."""
    if number % BAD_EVERY:
        new = retrain(directory, number)
        eventually(lambda: client.get("/health").json()["model"] == new)
    else:
        retrain(directory, number, gate={"worst": 1e-12})
        refusals = number // BAD_EVERY
        eventually(lambda: server.metric("comfortd_bundle_reload_failures_total") == refusals)


def soak(total, folder):
    directory, script = folder / "bundle", wrk_script(folder / "requests.lua")
    retrain(directory, 0)
    sent = failed = 0
    with running("--models", directory) as server, server.client() as client:
        command = ["wrk", "-t1", "-c32", f"-d{ROUND_SECONDS}s", "--timeout", "5s"]
        for number in itertools.count(1):
            with subprocess.Popen(
                [*command, "-s", script, server.url], stdout=subprocess.PIPE, text=True
            ) as wrk:
                time.sleep(0.5)
                swap(server, client, directory, number)
                report = wrk.communicate()[0]
            answered = int(re.search(r"(\d+) requests in", report)[1])
            if not answered:
                sys.exit(f"The service stopped answering:\n{report}")
            faults = " ".join(re.findall(r"(?:Socket errors|3xx responses):(.*)", report))
            sent += answered
            failed += sum(map(int, re.findall(r"\d+", faults)))
            megabytes = resident_megabytes(server.process.pid)
            print(f"{sent:>9,} requests, {failed} failed, {megabytes:.1f} MB", flush=True)
            if sent >= total:
                break
        taken = server.metric("comfortd_bundle_reloads_total")
        refused = server.metric("comfortd_bundle_reload_failures_total")
    print(f"{taken:.0f} bundles taken up and {refused:.0f} bad ones refused")
    return failed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=1_000_000)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(soak(parser.parse_args().requests, Path(scratch)) > 0)
