"""List what went in, when and by which door, oldest first."""

import argparse
from datetime import datetime

from retenu.cli._options import SINCE_HELP, owner_home, point_in_time
from retenu.cli._output import outcome_detail, say, say_json, warn
from retenu.home import Home
from retenu.records.history import History
from retenu.system.text import one_line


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
    for outcome in outcomes:
        at = datetime.fromisoformat(outcome.at)
        if arguments.json:
            row = {
                "id": outcome.id,
                "at": at.isoformat(timespec="seconds"),
                "source": outcome.source,
                "door": outcome.door,
                "outcome": outcome.kind,
                "note": outcome.note_in(home.root),
            }
            say_json(row)
        else:
            when = f"{at.astimezone():%Y-%m-%d %H:%M}"
            door, source = one_line(outcome.door), one_line(outcome.source, 200)
            say(f"{when}  {door:11} {outcome.kind:9} {source}")
            say(f"{'':18}{outcome_detail(outcome, home.root)}")
    if not outcomes and not arguments.json:
        warn("Nothing went in" + (" since then." if arguments.since else " yet."))
    return 0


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
