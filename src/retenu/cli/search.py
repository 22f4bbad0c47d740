"""Search the notes and their kept sources: exact matches first, then close ones."""

import argparse
import math
from datetime import datetime

from retenu.cli._meaning import owner_meaning, rebuild_meaning
from retenu.cli._options import SINCE_HELP, owner_home, point_in_time
from retenu.cli._output import say, say_json, warn
from retenu.owner.recall import drop_index, search
from retenu.owner.recall.entry import paragraphs
from retenu.owner.recall.hits import telling_phrases
from retenu.owner.recall.note_places import NotePlaces
from retenu.owner.recall.results import Hit, Match
from retenu.owner.recall.scope import Scope
from retenu.owner.recall.tokenise import count_in
from retenu.system.invocation import runnable
from retenu.system.text import one_line
from retenu.text.markdown import plain


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("words", nargs="*", metavar="WORD", help="what you remember; with none, the newest notes")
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
    kinds = parser.add_mutually_exclusive_group().add_argument
    kinds("--exact", action="store_true", help="only notes with all the words, as with --json")
    kinds("--close", action="store_true", help="close matches too, even with --json")
    add("--json", action="store_true", help="print a line of JSON for each")
    add(
        "--rebuild",
        action="store_true",
        help="first remake the index; with the extra `meaning`, get its model too",
    )


def main(arguments: argparse.Namespace) -> int:
    home, query = owner_home(), " ".join(arguments.words)
    is_complete = True
    if arguments.rebuild:
        drop_index(home)
        is_complete = rebuild_meaning()
    scope = Scope(tuple(arguments.tag), arguments.since, arguments.before)
    close = arguments.close or not (arguments.exact or arguments.json)
    with owner_meaning() as meaning:
        results = search(home, query, scope, arguments.limit, close=close, meaning=meaning)
    places = NotePlaces(home)
    if arguments.rebuild and not query:
        warn("The index was remade." if is_complete else "The index by words was remade.")
    elif arguments.json:
        for hit in results.hits:
            say_json(_fields(hit, places))
    elif results.hits:
        for hit in results.hits:
            say(_lines(hit, places, query))
    else:
        warn("Nothing found.")
    for notice in results.notices:
        warn(runnable(notice))
    return 0


def _fields(hit: Hit, places: NotePlaces) -> dict[str, object]:
    return {
        "id": hit.outcome.id,
        "title": hit.outcome.title,
        "note": places.last_known(hit.outcome),
        "snippet": hit.snippet,
        "match": hit.match,
        "source": hit.outcome.source,
        "passage": hit.passage,
        "locator": hit.locator,
    }


def _lines(hit: Hit, places: NotePlaces, query: str) -> str:
    outcome = hit.outcome
    day = f"{datetime.fromisoformat(outcome.at).astimezone():%Y-%m-%d}"
    mark = " [close match]" if hit.match is Match.CLOSE else ""
    text = hit.snippet
    # An exact match may be in the reason or the summary alone, which only the snippet shows.
    if hit.match is Match.CLOSE or count_in(plain(hit.passage), telling_phrases(query)):
        paragraphs_shown = (line for line in paragraphs(hit.passage) if line != outcome.title)
        if shown := " ".join(filter(None, paragraphs_shown)):
            text = f"{shown} ({hit.locator})"
    heading = f"{one_line(outcome.title, 200)} ({day}, {outcome.id}){mark}"
    return f"{heading}\n  {text}\n  {one_line(places.described(outcome))}\n"


def _positive_number(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 10**9:
        raise argparse.ArgumentTypeError("give a number, 1 or more")
    return int(text)
