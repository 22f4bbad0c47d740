"""Make waiting or held deposits due now."""

import argparse

from retenu.cli._options import owner_home
from retenu.cli._output import say, warn
from retenu.owner.status import request
from retenu.spool.retry_dismiss_requests import RequestKind
from retenu.system.invocation import runnable


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "ids", nargs="*", metavar="ID", help="as `status` shows it, or its link; by default, all"
    )


def main(arguments: argparse.Namespace) -> int:
    return make_requests(RequestKind.RETRY, arguments.ids)


def make_requests(kind: RequestKind, ids: list[str]) -> int:
    home = owner_home()
    items = request(home, kind, ids)
    for item in items:
        # A retry does not take back an earlier request to dismiss.
        action = RequestKind.DISMISS if item.dismissed else kind
        say(f"will {action} {item.name} ({item.id})")
    if not items:
        say("Nothing is waiting or held.")
    elif not home.is_served():
        warn(runnable("The service is not running. `retenu up` or `retenu run` will do it."))
    return 0
