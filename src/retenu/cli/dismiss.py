"""Have waiting or held deposits moved to the archive, with no note."""

import argparse

from retenu.cli.retry import make_requests
from retenu.spool.retry_dismiss_requests import RequestKind


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="as `status` shows it, or its link")


def main(arguments: argparse.Namespace) -> int:
    return make_requests(RequestKind.DISMISS, arguments.ids)
