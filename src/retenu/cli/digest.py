"""Sum up what went in, as Markdown: each note with a line of summary, duplicates, what is held."""

import argparse

from retenu.cli._options import SINCE_HELP, owner_home, point_in_time
from retenu.cli._output import say
from retenu.owner.digest import digest


def declare(parser: argparse.ArgumentParser) -> None:
    help = f"{SINCE_HELP}; by default 7d, or all time with --tag"
    parser.add_argument("--since", type=point_in_time, metavar="WHEN", help=help)
    parser.add_argument(
        "--tag", action="append", default=[], metavar="T", help="only notes with this tag"
    )
    parser.add_argument(
        "--quotes", action="store_true", help="give each source's citation and key quotes"
    )


def main(arguments: argparse.Namespace) -> int:
    since = arguments.since
    if since is None:
        since = 0 if arguments.tag else point_in_time("7d")
    say(digest(owner_home(), since, tuple(arguments.tag), quotes=arguments.quotes))
    return 0
