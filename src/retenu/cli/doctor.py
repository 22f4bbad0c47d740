"""Ask the running workers, or a fresh process, what they can really do. Exit 1 on a fault."""

import argparse
import contextlib
import os
from collections.abc import Iterator
from http.client import HTTPConnection, HTTPException
from importlib import import_module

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

_ANSWER_SECONDS = 45


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def main(arguments: argparse.Namespace) -> int:
    checks = []
    for check in _checks():
        checks.append(check)
        if not arguments.json:
            say(f"{'ok' if check.ok else 'FAULT':6}{check.name}: {runnable(check.detail)}")
    faults = sum(not check.ok for check in checks)
    if arguments.json:
        say_json({"checks": [check._asdict() for check in checks]})
    else:
        say(f"\n{counted(faults, 'fault')}." if faults else "\nAll is well.")
    return int(bool(faults))


def _checks() -> Iterator[Check]:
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
            yield from _side(side, settings, home)
        except (Failure, OSError) as error:
            yield Check(side, False, str(as_failure(error)))
    yield from _servers(home)


def _folder_in_use(home: Home, name: str) -> str:
    folder = home.known_folders()[name]
    folder.check()
    return f"{folder.path} is the folder in use"


def _in_our_inbox(check: Check, home: Home) -> Check:
    theirs = check.detail
    if "the inbox" not in check.name or not os.path.isdir(theirs):  # as on another machine
        return check
    advice = f"it uses {theirs}, not {home.inbox}: restart it, with the same INBOX for both sides"
    return check if os.path.samefile(theirs, home.inbox) else Check(check.name, False, advice)


def _side(side: str, settings: Settings, home: Home) -> Iterator[Check]:
    if home.has_worker(side):
        answer = ask_worker.ask(home, side, _ANSWER_SECONDS)
        silent = "it is running but does not answer: check that it can read "
        silent += f"{home.requests} and write in {home.state(side)}, and restart it"
        yield Check(f"{side}'s worker", bool(answer), "running; it answers" if answer else silent)
        yield from (_in_our_inbox(check, home) for check in answer or ())
    elif Connection.is_own(home, side):
        detail = f"stopped, and only its account can be asked: sudo systemctl start retenu-{side}"
        yield Check(f"{side}'s worker", True, detail)
    else:
        yield Check(f"{side}'s worker", True, "stopped; a fresh process answers in its place")
        yield from import_module(f"retenu.{side}.doctor").run_checks(settings)


def _servers(home: Home) -> Iterator[Check]:
    if Connection.is_own(home, "filer"):
        for side in filter(home.has_worker, SIDES):
            url, log = Connection.of(home, side).url, f"sudo journalctl -u retenu-{side}-server"
            yield _server(f"{side}'s Prefect server", url, log)
    elif home.has_supervisor():
        url, log = Connection.of(home).url, str(home.state("logs") / "server.log")
        yield _server("Prefect server", url, log)
    else:
        yield Check("Prefect server", True, "`retenu up` is not running")


def _server(name: str, url: str, log: str) -> Check:
    try:
        # Not a bare connection: the supervisor keeps the port open for a server that is down.
        with contextlib.closing(HTTPConnection(*endpoint(url), timeout=_ANSWER_SECONDS)) as server:
            server.request("GET", "/api/ready")
            status = server.getresponse().status
    except (OSError, HTTPException) as error:
        return Check(name, False, f"{url}: {error}. See {log}")
    return Check(name, status == 200, f"{url} answers with HTTP {status}")
