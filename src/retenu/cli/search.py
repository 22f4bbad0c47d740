"""Search the notes and their kept sources, best first. Accents and case do not matter."""

import argparse
import math
from datetime import datetime

from retenu.cli._options import SINCE_HELP, owner_home, point_in_time
from retenu.cli._output import say, say_json, warn
from retenu.owner.recall import drop_index, search
from retenu.owner.recall.scope import Scope
from retenu.system.text import one_line


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("words", nargs="*", metavar="WORD", help="all must be found; with none, the newest notes")
    add("--tag", action="append", default=[], metavar="T", help="only notes with this tag")
    add("--since", type=point_in_time, default=0, metavar="WHEN", help=SINCE_HELP)
    add(
        "--before",
        type=point_in_time,
        default=math.inf,
        metavar="WHEN",
        help="the same forms as --since",
    )
    add(
        "--limit",
        type=_positive_number,
        default=20,
        metavar="N",
        help="how many at most; by default 20",
    )
    add("--json", action="store_true", help="print a line of JSON for each")
    add("--rebuild", action="store_true", help="first remake the index from the archive")


def main(arguments: argparse.Namespace) -> int:
    home, query = owner_home(), " ".join(arguments.words)
    if arguments.rebuild:
        drop_index(home)
    scope = Scope(tuple(arguments.tag), arguments.since, arguments.before)
    hits = search(home, query, scope, arguments.limit).hits
    if arguments.rebuild and not query:
        warn("The index was remade.")
        return 0
    for hit in hits:
        outcome, snippet = hit.outcome, hit.snippet
        note = outcome.note_in(home.root)
        if arguments.json:
            say_json({"id": outcome.id, "title": outcome.title, "note": note, "snippet": snippet})
        else:
            day = f"{datetime.fromisoformat(outcome.at).astimezone():%Y-%m-%d}"
            say(f"{one_line(outcome.title, 200)} ({day})\n  {snippet}\n  {one_line(note or '')}\n")
    if not hits and not arguments.json:
        warn("Nothing found.")
    return 0


def _positive_number(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 10**9:
        raise argparse.ArgumentTypeError("give a number, 1 or more")
    return int(text)
