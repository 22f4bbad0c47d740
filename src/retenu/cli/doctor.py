"""Ask the running workers, or a fresh process, what they can really do. Exit 1 on a fault."""

import argparse
import contextlib
import os
from collections.abc import Iterator
from http.client import HTTPConnection, HTTPException

from retenu.cli._output import counted, say, say_json
from retenu.doctor import ask_worker, checks
from retenu.doctor.ask_worker import Check
from retenu.home import Home
from retenu.sandbox.network_gate import endpoint
from retenu.service import definitions
from retenu.service.connection import Connection
from retenu.settings import SIDES, Settings, load_readable
from retenu.system.errors import Failure, as_failure
from retenu.system.invocation import runnable
from retenu.system.text import one_line

_ANSWER_SECONDS = 45


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def main(arguments: argparse.Namespace) -> int:
    results = []
    for check in _all_checks():
        results.append(check)
        if not arguments.json:
            say(f"{'ok' if check.ok else 'FAULT':6}{check.name}: {runnable(check.detail)}")
    faults = sum(not check.ok for check in results)
    if arguments.json:
        rows = [{"name": each.name, "ok": each.ok, "detail": each.detail} for each in results]
        say_json({"checks": rows})
    else:
        say(f"\n{counted(faults, 'fault')}." if faults else "\nAll is well.")
    return int(bool(faults))


def _all_checks() -> Iterator[Check]:
    try:
        settings = load_readable()
        home = Home.of(settings).prepare()
    except (Failure, OSError) as error:
        yield Check("settings", False, str(as_failure(error)))
        return
    yield Check("settings", True, str(home.root))
    yield ask_worker.attempted("prefect.yaml", lambda: ", ".join(definitions.load(home.root)))
    yield checks.groups("owner")
    yield checks.can_write("owner", home.inbox, "the inbox")
    yield ask_worker.attempted("inbox", lambda: _folder_in_use(home, "inbox"))
    yield ask_worker.attempted("archive", lambda: _folder_in_use(home, "archive"))
    for side in SIDES:
        try:
            yield from _side_checks(side, settings, home)
        except (Failure, OSError) as error:
            yield Check(side, False, str(as_failure(error)))
    yield from _server_checks(home)


def _folder_in_use(home: Home, name: str) -> str:
    folder = home.known_folders()[name]
    folder.check()
    return f"{folder.path} is the folder in use"


def _side_checks(side: str, settings: Settings, home: Home) -> Iterator[Check]:
    # Some network folders pass no locks, so a reader on another machine looks stopped.
    reader_may_be_remote = (
        side == "reader" and home.has_worker("filer") and not home.has_supervisor()
    )
    if home.has_worker(side):
        yield from _ask_running_worker(side, home)
    elif Connection.has_own_server(home, side):
        detail = f"stopped, and only its account can be asked: sudo systemctl start retenu-{side}"
        yield Check(f"{side}'s worker", True, detail)
    elif reader_may_be_remote and (answer := ask_worker.ask(home, side, _ANSWER_SECONDS)):
        yield from _checks_in(answer, side, home)
    else:
        yield Check(f"{side}'s worker", True, "stopped; a fresh process answers in its place")
        yield from _check_in_this_process(side, settings)


def _ask_running_worker(side: str, home: Home) -> Iterator[Check]:
    answer = ask_worker.ask(home, side, _ANSWER_SECONDS)
    if not answer:
        detail = (
            f"it is running but does not answer: check that it can read {home.requests} "
            f"and write in {home.state(side)}, and restart it"
        )
        yield Check(f"{side}'s worker", False, detail)
        return
    yield from _checks_in(answer, side, home)


def _checks_in(answer: ask_worker.Answer, side: str, home: Home) -> Iterator[Check]:
    yield Check(f"{side}'s worker", True, "running; it answers")
    for check in answer.checks:
        is_about_inbox = check.folder is not None and check.folder == answer.inbox
        yield _require_same_inbox(check, home) if is_about_inbox else check


def _require_same_inbox(check: Check, home: Home) -> Check:
    """Fail a worker's check of its inbox if that is not the one that the owner uses."""
    theirs = check.folder or ""
    # A path that does not exist here cannot be compared: the worker may be on another machine.
    if not check.ok or not os.path.isdir(theirs) or os.path.samefile(theirs, home.inbox):
        return check
    advice = "restart it, with the same INBOX for both sides"
    return Check(check.name, False, f"it uses {one_line(theirs)}, not {home.inbox}: {advice}")


def _check_in_this_process(side: str, settings: Settings) -> Iterator[Check]:
    # Imported here because they are slow to load, and not needed while the workers run.
    from retenu.filer import doctor as filer_doctor
    from retenu.reader import doctor as reader_doctor

    run_checks = reader_doctor.run_checks if side == "reader" else filer_doctor.run_checks
    return run_checks(settings)


def _server_checks(home: Home) -> Iterator[Check]:
    if Connection.has_own_server(home, "filer"):
        for side in filter(home.has_worker, SIDES):
            url, log = Connection.of(home, side).url, f"sudo journalctl -u retenu-{side}-server"
            yield _check_server(f"{side}'s Prefect server", url, log)
    elif home.has_supervisor():
        url, log = Connection.of(home).url, str(home.state("logs") / "server.log")
        yield _check_server("Prefect server", url, log)
    else:
        yield Check("Prefect server", True, "`retenu up` is not running")


def _check_server(name: str, url: str, log: str) -> Check:
    try:
        # Connecting proves nothing: the supervisor keeps the port open while the server is down.
        with contextlib.closing(HTTPConnection(*endpoint(url), timeout=_ANSWER_SECONDS)) as server:
            server.request("GET", "/api/ready")
            status = server.getresponse().status
    except (OSError, HTTPException) as error:
        return Check(name, False, f"{url}: {error}. See {log}")
    return Check(name, status == 200, f"{url} answers with HTTP {status}")
