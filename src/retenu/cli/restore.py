"""Bring back a deposit that you forgot, if you have not deleted its folder."""

import argparse

from retenu.cli._changes import Followed, follow
from retenu.cli._forgetting import ask_for_each
from retenu.cli._options import owner_home
from retenu.cli._output import outcome_detail, say, warn
from retenu.home import Home
from retenu.owner.forgetting.requests import Asked, ask_to_restore, find_to_restore
from retenu.records.forgetting.manifest import Manifest
from retenu.records.history import History
from retenu.spool.result_kinds import OutcomeKind


def declare(parser: argparse.ArgumentParser) -> None:
    help = "an id or its beginning, its folder under forgotten/, or the link that you deposited"
    parser.add_argument("ids", nargs="+", metavar="ID", help=help)


def main(arguments: argparse.Namespace) -> int:
    home = owner_home()
    asked, succeeded = ask_for_each(
        home, arguments.ids, find_to_restore, ask_to_restore, "not restored"
    )
    for each in asked:
        succeeded &= _report(home, each)
    return int(not succeeded)


def _report(home: Home, asked: Asked) -> bool:
    id = asked.outcome.id
    if not asked.request:
        say(f"{id} is not forgotten")
        return True
    if (followed := follow(home, asked.request)) is not Followed.DONE:
        return followed is Followed.QUEUED
    with History.open(home) as history:
        outcome = history.get(id)
    if outcome and outcome.kind != OutcomeKind.FORGOTTEN:
        say(f"restored  {id}: {outcome_detail(outcome, home.root)}")
        return True
    manifest = Manifest.read(asked.folder)
    if manifest and manifest.filed_again_as:
        say(f"unchanged {id}: {manifest.why_not_restored(asked.folder)}")
        return True
    why = "its request was dismissed" if manifest else f"{asked.folder} was deleted"
    warn(f"not restored: {id}: {why}")
    return False
