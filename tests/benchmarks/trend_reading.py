"""Time and memory to read one-minute trend logs: python -m tests.benchmarks.trend_reading."""

import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from comfortd.logs.trends import TrendOptions, read_trends


def write(path, years):
    minute = pl.int_range(years * 525_600)
    stamp = pl.datetime(2016, 1, 1) + pl.duration(minutes=minute)
    pl.select(
        time=stamp.dt.strftime("%m/%d/%Y %I:%M:%S %p"),
        temperature=(23 + 3 * (minute / 229).sin()).round(2),
        humidity=(45 + 9 * (minute / 997).sin()).round(1),
        occupied=minute // 720 % 2,
    ).write_csv(path)


def measure(path):
    start, cpu = time.perf_counter(), time.process_time()
    rows = read_trends([path], TrendOptions()).zones["zone"].height
    wall, cpu = time.perf_counter() - start, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{rows:,} rows: {wall:.2f} s, {cpu:.2f} s of CPU, {peak:.0f} MB at the peak")


if __name__ == "__main__":
    if len(sys.argv) == 3:
        write(Path(sys.argv[1]), int(sys.argv[2]))
    elif len(sys.argv) == 2:
        measure(Path(sys.argv[1]))
    else:
        # Each step has its own process, so that the peak is the reading's alone.
        with TemporaryDirectory() as folder:
            command = [sys.executable, "-m", __spec__.name, f"{folder}/log.csv"]
            for years in ("1", "10"):
                subprocess.run([*command, years], check=True)
                subprocess.run(command, check=True)
