"""Show a note, with your additions and its related notes, or the text kept of its source."""

import argparse
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from retenu.cli._meaning import owner_meaning
from retenu.cli._options import owner_home
from retenu.cli._output import say, say_json
from retenu.cli._points import part_blocks, point_with_quote
from retenu.owner.note_ids import ID_HELP, find_note_id
from retenu.owner.recall.highlights import highlight_fields, highlight_line
from retenu.owner.recall.memory import Memory, remembered
from retenu.owner.recall.note_places import NotePlaces
from retenu.owner.recall.scope import EVERYTHING
from retenu.spool.key_points_json import points_and_parts
from retenu.system.text import one_line


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("id", metavar="ID", help=ID_HELP)
    add("--source", action="store_true", help="print the kept text of the source")
    add("--json", action="store_true", help="print JSON; with --source it also has `text`")


def main(arguments: argparse.Namespace) -> int:
    home = owner_home()
    memory = remembered(home, find_note_id(home, arguments.id))
    if arguments.source and not arguments.json:
        say(memory.text.removesuffix("\n"))
        return 0
    places = NotePlaces(home)
    with owner_meaning() as meaning:
        outcomes = meaning.related(memory.outcome.id, EVERYTHING) if meaning else []
    related = [
        {"id": each.id, "title": each.title, "note": places.last_known(each)} for each in outcomes
    ]
    fields = _fields(memory, places) | {"related": related}
    if arguments.json:
        say_json(fields | ({"text": memory.text} if arguments.source else {}))
    else:
        say("\n\n".join(_blocks(memory, fields, places.described(memory.outcome))))
    return 0


def _fields(memory: Memory, places: NotePlaces) -> dict[str, Any]:
    outcome, locator = memory.outcome, memory.locator()
    return {
        "id": outcome.id,
        "title": outcome.title,
        "source": outcome.source,
        "note": places.last_known(outcome),
        "why": outcome.why,
        "tags": outcome.tags,
        "keywords": outcome.keywords,
        "summary": memory.synthesis.summary,
        **points_and_parts(memory.synthesis, locator),
        "highlights": highlight_fields(memory),
    }


def _blocks(memory: Memory, fields: dict[str, Any], place: str) -> Iterator[str]:
    outcome, document, synthesis = memory.outcome, memory.document, memory.synthesis
    details = {
        "Source": outcome.source,
        "Author": document.author,
        "Published": document.published,
        "Deposited": f"{datetime.fromisoformat(outcome.at).astimezone():%Y-%m-%d}",
        "Why": outcome.why,
        "Tags": ", ".join(outcome.tags),
        "Keywords": ", ".join(outcome.keywords),
        "Written by": synthesis.model if synthesis.method == "model" else None,
        "Not read": "; ".join(document.unread),
        "Note": place,
    }
    lines = [f"  {name}: {one_line(str(value), 5000)}" for name, value in details.items() if value]
    yield "\n".join([f"{one_line(outcome.title, 200)} ({outcome.id})", *lines])
    if fields["highlights"]:
        marked = (f"> {highlight_line(each)}" for each in fields["highlights"])
        yield "\n".join(["Highlights", *marked])
    if synthesis.summary:
        yield synthesis.summary
    yield from part_blocks(fields["parts"])
    if fields["points"]:
        yield "\n".join(["Key points", *map(point_with_quote, fields["points"])])
    if fields["related"]:
        notes = (f"- {one_line(note['title'], 200)} ({note['id']})" for note in fields["related"])
        yield "\n".join(["Related notes", *notes])
