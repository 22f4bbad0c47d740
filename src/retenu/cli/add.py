"""Deposit links or files. Files are copied. It works while the service is down."""

import argparse
import sys

from retenu.cli._options import owner_home
from retenu.cli._output import counted, say, warn, warn_of_failure
from retenu.owner.deposit import Door
from retenu.spool.deposit import STANDARD_INPUT, Deposit
from retenu.spool.door_names import DoorName
from retenu.system.errors import Code, Failure, as_failure
from retenu.system.invocation import runnable
from retenu.text.tags import split_tags

_MAX_LISTED = 10


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sources", nargs="+", metavar="SOURCE", help="a link, a file, or - for standard input")
    add("--why", default="", metavar="TEXT", help="why you keep it; this opens the note")
    add("--tag", action="append", default=[], metavar="T", help="a tag, or several with commas")
    add("--wait", action="store_true", help="wait for the note, and print where it is")
    add("--again", action="store_true", help="file it even if it was filed before")


def main(arguments: argparse.Namespace) -> int:
    home = owner_home()
    door = Door(home, DoorName.ADD, arguments.why, split_tags(arguments.tag), arguments.again)
    deposits, all_taken = deposit_each(door, arguments.sources)
    if deposits and not home.is_served():
        advice = runnable("`retenu up` or `retenu run` will file what is waiting.")
        warn(f"The service is not running. {advice}")
        return int(arguments.wait or not all_taken)
    if arguments.wait:
        from retenu.cli._waiting import wait_for

        all_taken &= wait_for(home, deposits)
    return int(not all_taken)


def deposit_each(door: Door, sources: list[str]) -> tuple[list[Deposit], bool]:
    """Return the deposits, and whether all were taken. A bad source does not stop the others."""
    deposits, all_taken = [], True
    for source in sources:
        try:
            new_deposits = _from_stdin(door) if source == "-" else door.link_or_file(source)
        except (Failure, OSError) as error:
            warn_of_failure(as_failure(error), f"not deposited: {source}", advise=False)
            all_taken = False
            continue
        for deposit in new_deposits[:_MAX_LISTED]:
            say(f"deposited {deposit.name} ({deposit.id})")
        if unlisted := new_deposits[_MAX_LISTED:]:
            say(f"deposited {counted(len(unlisted), 'more link')} from {source}")
        deposits += new_deposits
    return deposits, all_taken


def _from_stdin(door: Door) -> list[Deposit]:
    if sys.stdin.isatty():
        warn("Type or paste the text, then press Ctrl-D.")
    if not sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        raise Failure(Code.EMPTY, "there is nothing on standard input")
    return door.file(sys.stdin.buffer, STANDARD_INPUT)
