"""List what went in, when and by which door, and each later change, oldest first."""

import argparse
from datetime import datetime
from typing import NamedTuple

from retenu.cli._options import SINCE_HELP, owner_home, point_in_time
from retenu.cli._output import change_detail, outcome_detail, say, say_json, warn
from retenu.home import Home
from retenu.records.history import History
from retenu.records.outcome import AppliedChange, Outcome
from retenu.system.text import one_line


class _Entry(NamedTuple):
    at: datetime
    heading: str
    detail: str


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--since", type=point_in_time, default=0, metavar="WHEN", help=SINCE_HELP)
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each")
    parser.add_argument("--reads", action="store_true", help="list what assistants read instead")


def main(arguments: argparse.Namespace) -> int:
    home = owner_home()
    if arguments.reads:
        return _list_reads(home, arguments)
    with History.open(home) as history:
        outcomes = history.since(arguments.since)
        changed = [] if arguments.json else history.changed()
    if arguments.json:
        for outcome in outcomes:
            say_json(_json_row(home, outcome))
        return 0
    entries = [_deposit_entry(home, outcome) for outcome in outcomes]
    changes = (_change_entry(home, note, change) for note in changed for change in note.applied)
    entries += [entry for entry in changes if entry.at.timestamp() >= arguments.since]
    for entry in sorted(entries, key=lambda entry: entry.at):
        say(f"{entry.at.astimezone():%Y-%m-%d %H:%M}  {entry.heading}")
        say(f"{'':18}{entry.detail}")
    if not entries:
        warn("Nothing went in" + (" since then." if arguments.since else " yet."))
    return 0


def _deposit_entry(home: Home, outcome: Outcome) -> _Entry:
    heading = f"{one_line(outcome.door):11} {outcome.kind:9} {one_line(outcome.source, 200)}"
    return _Entry(datetime.fromisoformat(outcome.at), heading, outcome_detail(outcome, home.root))


def _change_entry(home: Home, note: Outcome, change: AppliedChange) -> _Entry:
    heading = f"{one_line(change.kind):11} {'changed':9} {one_line(note.source, 200)}"
    detail = change_detail(note, change.id, home.root)
    if change.what:
        detail = f"{', '.join(change.what)}: {detail}"
    return _Entry(datetime.fromisoformat(change.at), heading, detail)


def _json_row(home: Home, outcome: Outcome) -> dict[str, object]:
    """A line is one deposit, as scripts expect, so its changes are listed inside it."""
    row: dict[str, object] = {
        "id": outcome.id,
        "at": _to_the_second(outcome.at),
        "source": outcome.source,
        "door": outcome.door,
        "outcome": outcome.kind,
        "note": outcome.note_in(home.root),
    }
    if outcome.applied:
        row["changes"] = [
            {"at": _to_the_second(each.at), "kind": each.kind, "what": each.what}
            for each in outcome.applied
        ]
    return row


def _to_the_second(at: str) -> str:
    return datetime.fromisoformat(at).isoformat(timespec="seconds")


def _list_reads(home: Home, arguments: argparse.Namespace) -> int:
    from retenu.owner.assistant.read_log import reads  # it imports pydantic, which is slow

    found = reads(home, arguments.since)
    if arguments.json:
        for read in found:
            say_json(
                {"at": read.at.isoformat(timespec="seconds")} | read.model_dump(exclude={"at"})
            )
        return 0
    with History.open(home) as history:
        for read in found:
            asked = one_line(f"{read.tool} {read.query}", 200)
            sealed = " (sealed)" if read.sealed else ""
            when = f"{read.at.astimezone():%Y-%m-%d %H:%M}"
            say(f"{when}  {one_line(read.client, 40)}{sealed}: {asked}")
            for id in read.ids:
                outcome = history.get(id)
                say(f"{'':18}" + one_line(f"{id} {outcome.title if outcome else ''}", 200))
            if not read.ids:
                say(f"{'':18}{one_line(read.error or 'nothing found', 200)}")
    if not found:
        warn("No assistant read anything" + (" since then." if arguments.since else " yet."))
    return 0
