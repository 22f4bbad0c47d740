"""Show what is waiting or held, why, and what to do."""

import argparse

from retenu.cli._output import counted, say, say_json
from retenu.home import Home
from retenu.owner.status import Item, status
from retenu.records.history import History
from retenu.settings import load_readable
from retenu.system.errors import Code, Failure, as_failure
from retenu.system.invocation import runnable

_MOST_QUEUED = 20


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def main(arguments: argparse.Namespace) -> int:
    settings = load_readable()
    home = Home.of(settings).prepare()
    home.check_archive()
    found = status(home)
    vault_fault = _vault_fault(home) if settings.destination == "vault" else None
    with History.open(home) as history:
        filed = history.count_filed()
    if arguments.json:
        report = {"filed": filed, "waiting": _rows(found.waiting), "held": _rows(found.held)}
        if vault_fault:
            report["vault"] = {"code": vault_fault.code, "message": vault_fault.message}
        say_json(report)
        return 0
    service = "is running" if home.is_served() else "is not running: `retenu up` starts it"
    counts = f"{counted(filed, 'note')} filed, {len(found.waiting)} waiting, {len(found.held)} held"
    say(f"{counts}. The service {runnable(service)}.")
    if vault_fault:
        say(f"No note can be filed. {runnable(str(vault_fault))}.")
    queued = [item for item in found.waiting if item.code == Code.QUEUED]
    failed = [item for item in found.waiting if item.code != Code.QUEUED]
    for item in (*found.held, *failed, *queued[:_MOST_QUEUED]):
        say(describe(item))
    if queued[_MOST_QUEUED:]:
        say(f"… and {len(queued) - _MOST_QUEUED:,} more in the queue")
    if found.held:
        advice = "`retenu retry ID` tries one again; `retenu dismiss ID` archives it with no note."
        say(f"\n{runnable(advice)}")
    if found.folders:
        say(f"Folders in the inbox are left alone: {', '.join(found.folders)}")
    if found.hidden:
        say(f"Hidden files in the inbox are left alone until renamed: {', '.join(found.hidden)}")
    return 0


def _vault_fault(home: Home) -> Failure | None:
    try:
        home.check_vault()
    except (Failure, OSError) as error:
        return as_failure(error)
    return None


def describe(item: Item) -> str:
    head = f"{'held' if item.held else 'waiting':9} {item.name} ({item.id})"
    if item.code == Code.QUEUED:
        return f"{head}: {item.message}"
    lines = [head, f"{item.code}: {runnable(item.message)}"]
    if item.advice:
        lines.append(runnable(item.advice))
    return "\n          ".join(lines)


def _rows(items: list[Item]) -> list[dict[str, str]]:
    return [
        {key: getattr(item, key) for key in ("id", "name", "code", "message")} for item in items
    ]
