"""Many deposits at once, and long documents: time and memory."""

import contextlib
import itertools
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.speed.report import judge
from retenu.records.history import History
from support.owner import RETENU, Owner
from support.pdf import make_pdf
from support.service import Service
from support.web import paragraphs

MANY = 1000
_BARE_LOOP = """import pathlib, sys, trafilatura
for path in pathlib.Path(sys.argv[1]).glob("*/*.html"):
    trafilatura.extract(path.read_bytes())"""


def pss_megabytes(processes: list[psutil.Process]) -> float:
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 1e6


def measure(folder: Path, articles: Iterator[bytes]) -> None:
    pages = list(itertools.islice(articles, MANY))
    direct, served, untouched = (_with(folder / name, pages) for name in ("run", "up", "bare"))
    # The bare loop runs on both sides of each timing, since the machine's pace drifts.
    before = _bare_loop(untouched)
    began = time.perf_counter()
    direct.cli("run")
    seconds = time.perf_counter() - began
    between = _bare_loop(untouched)
    bare = (before + between) / 2
    detail = f"{seconds:.1f} s against {bare:.1f} s; {_filed(direct)} notes"
    judge(f"{MANY:,} articles by `run`, times a bare loop", seconds / bare, 2, detail)

    (waiting := served.root / "waiting").mkdir()
    for entry in list(served.home.inbox.iterdir()):
        entry.rename(waiting / entry.name)
    with Service(served) as service:
        began = time.perf_counter()
        for entry in waiting.iterdir():
            entry.rename(served.home.inbox / entry.name)
        while served.left():
            time.sleep(0.25)
        seconds = time.perf_counter() - began
        runs = service.api.settled()
        errors = sum(run["state_type"] != "COMPLETED" for run in runs)
        errors += sum(log.stat().st_size > 0 for log in served.home.state("logs").iterdir())
        errors += len(service.api("POST", "/logs/filter", {"logs": {"level": {"ge_": 30}}}))
    bare = (between + _bare_loop(untouched)) / 2
    detail = f"{seconds:.1f} s against {bare:.1f} s; {_filed(served)} notes in {len(runs)} runs"
    judge(f"{MANY:,} articles under `up`, times a bare loop", seconds / bare, 3, detail)
    judge("Prefect errors", errors, 0, "failed runs, warnings, and logs that are not empty")


def _bare_loop(owner: Owner) -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-Wignore", "-c", _BARE_LOOP, owner.home.inbox], check=True)
    return time.perf_counter() - began


def measure_growth(folder: Path, articles: Iterator[bytes]) -> None:
    pages = list(itertools.islice(articles, MANY))
    _compare("deposits", *(_with(folder / f"{n}", pages[:n]) for n in (MANY // 10, MANY)))
    books = []
    for length in (100, 1000):
        books.append(Owner(folder / f"book-{length}" / "home"))
        books[-1].add(make_pdf(["\n\n".join(paragraphs(n)) for n in range(length)]), "book.pdf")
    _compare("pages", *books)


def _compare(what: str, small: Owner, large: Owner) -> None:
    (quick, light), (slow, heavy) = _run(small), _run(large)
    judge(f"time for ten times the {what}", slow / quick, 10, f"{quick:.1f} s, {slow:.1f} s")
    judge(f"memory for ten times the {what}", heavy / light, 10, f"{light:.0f} MB, {heavy:.0f} MB")


def _run(owner: Owner) -> tuple[float, float]:
    """Seconds, and the peak memory of all its processes."""
    began, peak = time.perf_counter(), 0.0
    run = psutil.Popen([*RETENU, "run"], env=owner.env, stdout=subprocess.DEVNULL)
    while run.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, pss_megabytes([run, *run.children(recursive=True)]))
        time.sleep(0.1)
    assert run.returncode == 0
    return time.perf_counter() - began, peak


def _with(folder: Path, pages: list[bytes]) -> Owner:
    owner = Owner(folder / "home")
    for number, page in enumerate(pages):
        owner.add(page, f"{number}.html")
    return owner


def _filed(owner: Owner) -> int:
    with History.open(owner.home) as history:
        return history.count_filed()
