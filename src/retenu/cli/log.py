"""List what went in, when and by which door, oldest first."""

import argparse
from datetime import datetime

from retenu.cli._options import SINCE_HELP, owner_home, point_in_time
from retenu.cli._output import outcome_detail, say, say_json, warn
from retenu.records.history import History
from retenu.system.text import one_line


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--since", type=point_in_time, default=0, metavar="WHEN", help=SINCE_HELP)
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each")


def main(arguments: argparse.Namespace) -> int:
    home = owner_home()
    with History.open(home) as history:
        outcomes = history.since(arguments.since)
    for each in outcomes:
        at = datetime.fromisoformat(each.at)
        if arguments.json:
            row = {"id": each.id, "at": at.isoformat(timespec="seconds"), "source": each.source}
            row |= {"door": each.door, "outcome": each.kind}
            say_json({**row, "note": each.note_in(home.root)})
        else:
            when = f"{at.astimezone():%Y-%m-%d %H:%M}"
            say(f"{when}  {one_line(each.door):11} {each.kind:9} {one_line(each.source, 200)}")
            say(f"{'':18}{outcome_detail(each, home.root)}")
    if not outcomes and not arguments.json:
        warn("Nothing went in" + (" since then." if arguments.since else " yet."))
    return 0
