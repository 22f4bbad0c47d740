"""What `retenu add` costs, and what the service costs while nothing happens."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.speed.report import judge
from benchmarks.speed.throughput import pss_megabytes
from support.owner import Owner, eventually
from support.service import Service

IDLE_SECONDS, WARM_UP, DEPOSITS, AT_A_TIME = 60, 100, 500, 5


def measure_add(folder: Path, articles: Iterator[bytes]) -> None:
    owner, page = Owner(folder / "home"), folder / "page.html"
    owner.add(next(articles), "first.html")
    owner.run()
    page.write_bytes(next(articles))
    add = [str(Path(sys.executable).with_name("retenu")), "add", str(page)]
    commands = (add, [sys.executable, "-c", "from prefect import flow"])

    def seconds(command: list[str]) -> float:
        began = time.perf_counter()
        subprocess.run(command, env=owner.env, check=True, capture_output=True)
        return time.perf_counter() - began

    ours, theirs = map(median, zip(*([*map(seconds, commands)] for _ in range(11)), strict=True))
    detail = f"{ours * 1000:.0f} ms against {theirs * 1000:.0f} ms"
    judge("`add`, as a share of importing Prefect's flow", ours / theirs, 1 / 8, detail)


def measure_idle(folder: Path, articles: Iterator[bytes]) -> None:
    owner = Owner(folder / "home")
    (owner.home.inbox / "a folder").mkdir()
    owner.add(b"", "held.txt")
    with Service(owner) as service:

        def after(deposits: int) -> float:
            for _ in range(deposits // AT_A_TIME):
                for _ in range(AT_A_TIME):
                    owner.add(next(articles), "page.html")
                eventually(lambda: not owner.status().waiting)
            time.sleep(15)  # the server is still recording the runs
            return pss_megabytes(service.family())

        before = after(WARM_UP)
        memory = after(DEPOSITS)
        runs, spent = service.api("POST", "/flow_runs/count", {}), _cpu(service)
        time.sleep(IDLE_SECONDS)
        share = 100 * (_cpu(service) - spent) / IDLE_SECONDS
        started = service.api("POST", "/flow_runs/count", {}) - runs
    judge("runs while idle", started, 0, f"in {IDLE_SECONDS} s, with a held file and a sub-folder")
    judge("idle CPU, in % of a core", share, 5, "all processes")
    judge("idle memory, in MB (PSS)", memory, 600, f"after {runs} runs")
    detail = f"{before:.0f} MB, then {memory:.0f} MB"
    judge(f"growth over {DEPOSITS} deposits, in %", 100 * (memory / before - 1), 2, detail)


def _cpu(service: Service) -> float:
    return sum(sum(process.cpu_times()[:4]) for process in service.family())
