"""From `retenu add` to the note: against stock workers, and with 20,000 notes already filed."""

import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from importlib.resources import files
from pathlib import Path
from statistics import median

from benchmarks.speed.report import judge
from retenu.records.ledger import Ledger
from retenu.records.outcome import Outcome
from retenu.records.schema import RowState
from retenu.service.connection import NO_TELEMETRY, Connection
from retenu.spool.deposit import moment, short_id
from retenu.spool.exchange import list_cards
from retenu.spool.result_kinds import OutcomeKind
from support.owner import Owner
from support.service import Api, Command, Service, free_port
from support.web import Web, paragraphs

ROUNDS, STOCK_ROUNDS, FILED = 21, 7, 20_000


def measure(folder: Path, articles: Iterator[bytes]) -> None:
    web = Web()
    # The pages may be real ones, whose pictures must never be fetched.
    settings = {"ALLOW_HOSTS": web.host, "FIGURES": "none"}
    empty, full, stock = (Owner(folder / x / "home", **settings) for x in "abc")
    _fill(full)
    links = [web.serve(f"/{n}", next(articles), "text/html") for n in range(ROUNDS + 1)]
    with Service(empty) as first, Service(full) as second:
        # In turns, so that a slow minute weighs on both. The first round warms the caches.
        pairs = [
            (time_deposit(empty, first.api, x), time_deposit(full, second.api, x)) for x in links
        ][1:]
    ours, with_many = map(median, zip(*pairs, strict=True))
    with _stock_workers(stock) as api:
        times = [
            time_deposit(stock, api, x, _sensor(stock, api)) for x in links[: STOCK_ROUNDS + 1]
        ]
    theirs = median(times[1:])
    worst = max(pair[0] for pair in pairs)
    detail = f"median {ours:.2f} s (worst {worst:.2f} s) against {theirs:.1f} s"
    judge("times faster than stock workers", theirs / ours, 10, detail, at_least=True)
    judge(f"with {FILED:,} notes, times as long", with_many / ours, 1.2, f"{with_many:.2f} s")


def time_deposit(
    owner: Owner, api: Api, link: str, sensor: Callable[[], None] = lambda: None
) -> float:
    """Until the note exists: its copy is put in the archive just after."""
    began = time.perf_counter()
    id = owner.cli("add", link).stdout.rpartition("(")[2][:12]
    sensor()
    while not any(owner.home.archive.glob(f"{time.strftime('%F')}/*{id}*/note.md")):
        assert time.perf_counter() - began < 120, owner.cli("status").stdout
        time.sleep(0.01)
    seconds = time.perf_counter() - began
    api.settled()
    time.sleep(1)  # the server is still recording the runs
    return seconds


def _sensor(owner: Owner, api: Api) -> Callable[[], None]:
    """Stock workers have none, so they are given a perfect one."""

    def start_both() -> None:
        api.start("reader/drain")
        while not list_cards(owner.home.exchange):
            time.sleep(0.01)
        api.start("filer/drain")

    return start_both


@contextlib.contextmanager
def _stock_workers(owner: Owner) -> Iterator[Api]:
    connection, folder = Connection.of(owner.home), owner.root.parent
    connection.prepare(free_port())
    env = owner.env | NO_TELEMETRY | connection.exports()
    env |= {"PREFECT_HOME": str(folder / "prefect"), "PREFECT_WORKER_QUERY_SECONDS": "1"}
    prefect = [sys.executable, "-m", "prefect", "--no-prompt"]
    with contextlib.ExitStack() as stack, contextlib.chdir(folder):

        def start(name: str, command: list[str], env: dict[str, str]) -> Command:
            started = Command(command, env, folder / f"{name}.txt")
            stack.callback(started.stop)
            return started

        server = [sys.executable, "-m", "retenu.service.prefect_server", str(connection.folder)]
        start("server", server, dict(os.environ))
        for side in ("reader", "filer"):
            worker = [*prefect, "worker", "start", "--pool", side, "--type", "process"]
            start(side, worker, env).wait_to_say("started!")
        deploy = ["deploy", "--all", "--prefect-file", str(files("retenu") / "prefect.yaml")]
        subprocess.run([*prefect, *deploy], env=env, check=True, capture_output=True)
        yield Api(connection)


def _fill(owner: Owner) -> None:
    """A ledger, a vault and an archive of the size that so many web pages leave."""
    home = owner.home
    (home.vault / "sources").mkdir()
    with Ledger.open(home) as ledger, ledger.database:
        for number in range(FILED):
            id, at = short_id(str(number)), moment(time.time() - 86400 - number * 8640)
            title, text = f"Une note déjà rangée {number}", " ".join(paragraphs(number, 2))
            (home.archive / at[:10] / id).mkdir(parents=True)
            for path in (
                f"{title}.md",
                f"sources/{title} (source).md",
                f"../archive/{at[:10]}/{id}/text.txt",
            ):
                (home.vault / path).write_text(text)
            link = f"example.org/{number}"
            outcome = Outcome(
                *(id, id, id, OutcomeKind.FILED, at, "add", link, title, f"{at[:10]}/{id}"),
                note=f"notes/{title}.md",
                summary=text[:400],
                tags=[f"tag{number % 2000}"],
                fingerprint=id,
                is_web_page=True,
                links=[link],
            )
            ledger.add(outcome, RowState.FINISHED, text)
