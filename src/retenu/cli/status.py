"""Show what is waiting or held, why, and what to do."""

import argparse

from retenu.cli._output import counted, say, say_json
from retenu.home import Home
from retenu.owner.status import Item, State, status
from retenu.records.history import History
from retenu.settings import load_readable
from retenu.system.errors import Failure, as_failure
from retenu.system.invocation import runnable

_MAX_QUEUED_SHOWN = 20


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def main(arguments: argparse.Namespace) -> int:
    settings = load_readable()
    home = Home.of(settings).prepare()
    home.check_archive()
    unfinished = status(home)
    vault_fault = _vault_fault(home) if settings.destination == "vault" else None
    with History.open(home) as history:
        filed = history.count_filed()
    if arguments.json:
        report = {
            "filed": filed,
            "waiting": _json_rows(unfinished.waiting),
            "held": _json_rows(unfinished.held),
        }
        if vault_fault:
            report["vault"] = {"code": vault_fault.code, "message": vault_fault.message}
        say_json(report)
        return 0
    service = "is running" if home.is_served() else "is not running: `retenu up` starts it"
    counts = f"{len(unfinished.waiting)} waiting, {len(unfinished.held)} held"
    say(f"{counted(filed, 'note')} filed, {counts}. The service {runnable(service)}.")
    if vault_fault:
        say(f"No note can be filed. {runnable(str(vault_fault))}.")
    queued = unfinished.in_state(State.QUEUED)
    for item in (
        *unfinished.held,
        *unfinished.in_state(State.WILL_RETRY),
        *queued[:_MAX_QUEUED_SHOWN],
    ):
        say(describe(item))
    if len(queued) > _MAX_QUEUED_SHOWN:
        say(f"… and {len(queued) - _MAX_QUEUED_SHOWN:,} more in the queue")
    if unfinished.held:
        advice = "`retenu retry ID` tries one again; `retenu dismiss ID` archives it with no note."
        say(f"\n{runnable(advice)}")
    if unfinished.folders:
        say(f"Folders in the inbox are left alone: {', '.join(unfinished.folders)}")
    if unfinished.hidden:
        names = ", ".join(unfinished.hidden)
        say(f"Hidden files in the inbox are left alone until renamed: {names}")
    return 0


def _vault_fault(home: Home) -> Failure | None:
    try:
        home.check_vault()
    except (Failure, OSError) as error:
        return as_failure(error)
    return None


def describe(item: Item) -> str:
    label = "held" if item.state is State.HELD else "waiting"
    head = f"{label:9} {item.name} ({item.id})"
    if item.state is State.QUEUED:
        return f"{head}: {item.message}"
    lines = [head, f"{item.code}: {runnable(item.message)}"]
    if item.advice:
        lines.append(runnable(item.advice))
    return "\n          ".join(lines)


def _json_rows(items: list[Item]) -> list[dict[str, str]]:
    return [
        {"id": item.id, "name": item.name, "code": item.code, "message": item.message}
        for item in items
    ]
