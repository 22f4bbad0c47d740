"""Move a note, and all that belongs to its deposit, into one folder that you may then delete."""

import argparse

from retenu.cli._changes import Followed, follow
from retenu.cli._forgetting import ask_for_each
from retenu.cli._options import owner_home
from retenu.cli._output import say, warn
from retenu.home import Home
from retenu.owner.forgetting.requests import Asked, ask_to_forget, find_to_forget, is_forgotten
from retenu.owner.forgetting.scrub import scrub
from retenu.owner.note_ids import ID_HELP
from retenu.records.forgetting.manifest import Manifest
from retenu.system.invocation import runnable
from retenu.system.text import one_line


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help=ID_HELP)


def main(arguments: argparse.Namespace) -> int:
    home = owner_home()
    asked, succeeded = ask_for_each(
        home, arguments.ids, find_to_forget, ask_to_forget, "not forgotten"
    )
    ids = {each.outcome.id for each in asked}
    for each in asked:
        succeeded &= _report(home, each, others=ids - {each.outcome.id})
    return int(not succeeded)


def _report(home: Home, asked: Asked, others: set[str]) -> bool:
    id, folder, left = asked.outcome.id, asked.folder, asked.left
    title = one_line(asked.outcome.title, 200)
    followed = follow(home, asked.request) if asked.request else Followed.DONE
    if followed is Followed.FAILED:
        return False
    if followed is Followed.QUEUED:
        say(f"  {title or 'It'} will then be in {folder}")
    elif not is_forgotten(home, id):
        warn(f"not forgotten: {id}: its request was dismissed")
        return False
    else:
        scrub(home)  # before the owner is told that only the folder is left
        manifest = Manifest.read(folder)
        say(f"forgotten {id} {title}" if asked.request else f"{id} is forgotten already")
        if not manifest:
            say("  Its folder has been deleted.")
            return True
        left = manifest.left
        say(f"  It is now in {folder}")
    say(f"  Delete that folder to lose it for good, or undo this with {_restore_command(id)}.")
    for sentence in left:
        if not any(other in sentence for other in others):  # those go too
            say(f"  Not removed: {sentence}")
    return True


def _restore_command(id: str) -> str:
    return runnable(f"`retenu restore {id}`")
