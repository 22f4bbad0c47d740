"""What a deposit costs beside many others: in a long list of links, or beside held ones."""

import contextlib
import subprocess
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.speed.report import judge
from retenu.spool.failure_records import FailureRecord, FailureRecords
from support.owner import RETENU, Owner, eventually
from support.web import Web, essay, page

_LINKS_TIMED = 20


def measure(folder: Path, articles: Iterator[bytes]) -> None:
    costs = {size: _links_of_a_list(folder / f"list-{size}", size) for size in (100, 1000, 10_000)}
    _compare(f"{_LINKS_TIMED} links of a list", costs)
    costs = {size: _beside_held(folder / f"held-{size}", size) for size in (50, 500, 5000)}
    _compare("a deposit beside held ones", costs)


def _compare(what: str, costs: dict[int, float]) -> None:
    for size in list(costs)[1:]:
        small, large = costs[size // 10], costs[size]
        detail = f"{small:.2f} and {large:.2f} processor seconds"
        judge(f"{what}, {size:,} against {size // 10:,}", large / small, 2, detail)


def _links_of_a_list(folder: Path, size: int) -> float:
    """From the first note of `retenu run` to the twenty-first."""
    with contextlib.closing(Web()) as web:
        owner = Owner(folder / "home", ALLOW_HOSTS=web.host)
        links = [web.serve(f"/{number}", page(f"Page {number}")) for number in range(size)]
        owner.add("\n".join(links), "links.txt")
        run = psutil.Popen([*RETENU, "run"], env=owner.env, stdout=subprocess.DEVNULL)
        try:
            eventually(owner.notes, 600)
            before = _processor_seconds(run)
            eventually(lambda: len(owner.notes()) > _LINKS_TIMED, 600)
            return _processor_seconds(run) - before
        finally:
            run.kill()
            run.wait()


def _processor_seconds(parent: psutil.Process) -> float:
    total = 0.0
    for process in (parent, *parent.children(recursive=True)):
        with contextlib.suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])  # its own, and that of its ended children
    return total


def _beside_held(folder: Path, size: int) -> float:
    """The whole of `retenu run`, with one new deposit."""
    owner = Owner(folder / "home")
    records = FailureRecords(owner.home.failures("reader"))
    held = FailureRecord(attempts=1, held=True, code="fetch-failed", message="HTTP 404 Not Found")
    with contextlib.closing(Web()) as web:
        for number in range(size):
            records.save(owner.add_link(web.url(f"/{number}")).id, held)
    owner.add(essay("Bees"))
    before = sum(psutil.Process().cpu_times()[2:4])
    owner.cli("run")
    assert len(owner.notes()) == 1
    return sum(psutil.Process().cpu_times()[2:4]) - before
