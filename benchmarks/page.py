"""How much longer the page's views take at 20,000 notes than at 100. Exit 1 if over twice.

python benchmarks/page.py [FOLDER]

The homes take minutes to make and index. With a FOLDER they are kept there for the next run.
"""

import contextlib
import dataclasses
import itertools
import os
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import httpx
from search import WORD, ZIPF, archived, fill

from retenu.home import Home
from retenu.owner.recall import recent
from retenu.owner.web_page import access
from retenu.records.history import History
from retenu.records.ledger import Ledger
from retenu.records.outcome import Outcome
from retenu.records.schema import RowState
from retenu.settings import parse

SIZES, ROUNDS, MAX_RATIO = (100, 20_000), 15, 2
SITES = 3000


def web_note(home: Home, number: int, when: float, pick: random.Random) -> Outcome:
    """One of two broad tags, four others and a site by Zipf's law, and a PDF in five."""
    note = archived(home, number, when, pick)
    [site] = pick.choices(WORD[:SITES], cum_weights=ZIPF[:SITES])
    tags = [("work", "home")[number % 2], *pick.choices(WORD, cum_weights=ZIPF, k=4)]
    is_pdf = number % 5 == 0
    (home.root / note.note).parent.mkdir(exist_ok=True)
    (home.root / note.note).write_text(f"---\nretenu_id: {note.id}\n---\n")
    return dataclasses.replace(
        note,
        tags=list(dict.fromkeys(tags)),
        url=f"https://{site}.example/{number}",
        is_web_page=not is_pdf,
        files={"original.pdf" if is_pdf else "original.html": ""},
    )


def make_home(folder: str, size: int) -> Home:
    home = fill(Path(folder, f"page-{size}").absolute(), size, web_note)
    recent(home)  # makes the search index
    return home


class Page:
    """A page's own process, asked over HTTP."""

    def __init__(self, home: Home, client: httpx.Client, pid: int) -> None:
        self.home, self.client, self.pid = home, client, pid
        with History.open(home) as history:
            self.count = history.count_filed()

    def get(self, path: str, **query: object) -> dict:
        return self.client.get(f"/page/{path}", params=query).raise_for_status().json()

    def full_page(self, path: str, **query: object) -> None:
        """Like is compared with like only if both homes fill the page."""
        assert self.get(path, **query)["hasMore"], query

    def first_list(self) -> None:
        self.get("recent")
        self.full_page("notes")

    def id(self, share: float) -> str:
        return f"{int(self.count * share):012x}"

    def file_note(self) -> None:
        note = web_note(self.home, self.count, time.time(), random.Random(self.count))
        with Ledger.open(self.home) as ledger, ledger.database:
            ledger.add(note, RowState.FINISHED)
        self.count += 1

    def timed(self, view: Callable[["Page"], object]) -> tuple[float, float]:
        """The server's processor time, and the time that the client waits."""
        clock = (~self.pid << 3) | 2  # what Linux's clock_getcpuclockid returns
        processor, wall = time.clock_gettime(clock), time.perf_counter()
        view(self)
        return time.clock_gettime(clock) - processor, time.perf_counter() - wall


@contextlib.contextmanager
def serve(home: Home) -> Iterator[Page]:
    environment = os.environ | {"RETENU_HOME": str(home.root), "RETENU_EMBEDDING_MODEL": "none"}
    headers = {"Authorization": f"Bearer {access.token(parse(home.root, {}))}"}
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = [sys.executable, "-m", "retenu.owner.web_page", str(listener.fileno())]
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        process = subprocess.Popen(command, env=environment, pass_fds=[listener.fileno()])
    try:
        with httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=600) as client:
            client.get("/")
            yield Page(home, client, process.pid)
    finally:
        process.terminate()
        process.wait()


def searching(query: str, **filters: str) -> Callable[[Page], None]:
    return lambda page: page.full_page("search", q=query, **filters)


VIEWS: dict[str, Callable[[Page], object]] = {
    "the first list, with its counts": Page.first_list,
    "filtered by a tag": lambda page: page.full_page("notes", tag="work"),
    "filtered by a tag and a kind": lambda page: page.full_page("notes", tag="work", kind="page"),
    "a deep page": lambda page: page.full_page("notes", after=page.id(0.4)),
    "search, two middling words": searching(f"{WORD[200]} {WORD[300]}"),
    "search, a typing mistake": searching(f"{WORD[150][:3]}z{WORD[150][3:]}"),
    "search, a word in every note": searching(WORD[10]),
    "search, with a tag and a kind": searching(WORD[30], tag="work", kind="page"),
    "a note": lambda page: page.get(f"note/{page.id(0.5)}"),
    "a source": lambda page: page.get(f"note/{page.id(0.5)}/source"),
}
AFTER_A_DEPOSIT = [
    "the first list, with its counts",
    "filtered by a tag",
    "search, two middling words",
]
# Shown with no limit. The rare word finds a full page in the large home and a few in the small.
WORST_CASES: dict[str, Callable[[Page], object]] = {
    "search, a rare word": lambda page: page.get("search", q=WORD[4000]),
    "search, a phrase of stop words": searching('"of the"'),
}


def measure(name: str, pages: list[Page], view, rounds=ROUNDS, before=lambda page: None) -> float:
    """Print the medians, and return the ratio of the processor times."""
    times: dict[Page, list[tuple[float, float]]] = {page: [] for page in pages}
    for _, page in itertools.product(range(rounds), pages):
        before(page)
        times[page].append(page.timed(view))
    (small, small_wall), (large, large_wall) = (
        map(statistics.median, zip(*times[page], strict=True)) for page in pages
    )
    figures = f"{small * 1000:7.1f} ms {large * 1000:7.1f} ms  x{large / small:.2f}"
    print(f"{name:52}{figures}  (waited x{large_wall / small_wall:.2f})", flush=True)
    return large / small


def main(folder: str) -> int:
    with contextlib.ExitStack() as stack:
        pages = [stack.enter_context(serve(make_home(folder, size))) for size in SIZES]
        measure("the first list of a new process (no limit)", pages, Page.first_list, 1)
        combined = VIEWS["filtered by a tag and a kind"]
        measure("two broad filters, the first time (no limit)", pages, combined, 1)
        ratios = [measure(name, pages, view) for name, view in VIEWS.items()]
        for name in AFTER_A_DEPOSIT:
            title = f"after a deposit: {name}"
            ratios.append(measure(title, pages, VIEWS[name], 5, Page.file_note))
        for name, view in WORST_CASES.items():
            measure(f"{name} (no limit)", pages, view)
    return int(max(ratios) > MAX_RATIO)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(sys.argv[1] if sys.argv[1:] else scratch))
