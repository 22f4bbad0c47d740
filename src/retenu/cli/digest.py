"""Sum up what went in, as Markdown: each note with a line of summary, duplicates, what is held."""

import argparse

from retenu.cli._options import SINCE_HELP, owner_home, point_in_time
from retenu.cli._output import say
from retenu.owner.digest import digest


def declare(parser: argparse.ArgumentParser) -> None:
    help = f"{SINCE_HELP}; by default 7d"
    parser.add_argument("--since", type=point_in_time, default="7d", metavar="WHEN", help=help)


def main(arguments: argparse.Namespace) -> int:
    say(digest(owner_home(), arguments.since))
    return 0
