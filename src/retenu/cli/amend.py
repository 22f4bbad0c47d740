"""Add your own words to a note: a title, a reason, tags, or a passage of its source."""

import argparse

from retenu.cli._changes import Followed, follow
from retenu.cli._options import owner_home
from retenu.cli._output import change_detail, say
from retenu.home import Home
from retenu.owner.amend import request_amendment
from retenu.owner.note_ids import ID_HELP, find_note_id
from retenu.records.history import History
from retenu.spool.change_requests import Amendment
from retenu.system.errors import Code, Failure


def declare(parser: argparse.ArgumentParser) -> None:
    def repeatable(option: str, metavar: str, help: str) -> None:
        parser.add_argument(option, action="append", default=[], metavar=metavar, help=help)

    parser.add_argument("id", metavar="ID", help=ID_HELP)
    repeatable("--title", "T", "a new title; the note's file keeps its name")
    repeatable("--why", "TEXT", "one more reason to keep it")
    repeatable("--tag", "T", "a tag to add, or several with commas")
    repeatable("--untag", "T", "a tag to remove, or several with commas")
    repeatable("--highlight", "TEXT", "a passage of the source, as you copied it")


def main(arguments: argparse.Namespace) -> int:
    if len(arguments.title) > 1 or "" in arguments.title:
        raise Failure(Code.BAD_REQUEST, "give one title, and not an empty one")
    title = "".join(arguments.title)
    words = Amendment(title, arguments.why, arguments.tag, arguments.untag, arguments.highlight)
    home = owner_home()
    id = find_note_id(home, arguments.id)
    request = request_amendment(home, id, words)
    followed = follow(home, request) if request else Followed.DONE
    if followed is Followed.DONE:
        say(_result(home, id, request.id if request else ""))
    return int(followed is Followed.FAILED)


def _result(home: Home, id: str, request: str) -> str:
    with History.open(home) as history:
        note = history.get(id)
    if note and note.has_applied(request):
        return f"amended   {id}: {change_detail(note, request, home.root)}"
    return f"unchanged {id}: there was nothing to add"
