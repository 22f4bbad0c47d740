import argparse
import os
import sys
import tempfile
from pathlib import Path

from benchmarks.speed import bulk, figures, latency, lightness, report, throughput
from benchmarks.speed.articles import articles

MEASURES = {
    "latency": latency.measure,
    "figures": figures.measure,
    "throughput": throughput.measure,
    "growth": throughput.measure_growth,
    "bulk": bulk.measure,
    "add": lightness.measure_add,
    "idle": lightness.measure_idle,
}

parser = argparse.ArgumentParser(description="Exit 1 if a target is missed.")
parser.add_argument("--pages", type=Path, help="a folder of real pages, as .html or .html.gz")
parser.add_argument("--only", action="append", choices=MEASURES)
arguments = parser.parse_args()
os.environ["DO_NOT_TRACK"] = "1"
if not arguments.pages:
    print("No PAGES were given: with small made-up pages, the ratios to a bare loop are worse.")
for name in arguments.only or MEASURES:
    # Not the system's temporary folder, which may be in memory, where fsync is free.
    with tempfile.TemporaryDirectory(prefix=".bench-", dir=Path.cwd()) as folder:
        MEASURES[name](Path(folder), articles(arguments.pages))
sys.exit(bool(report.missed))
