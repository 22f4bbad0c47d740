"""Print the exports with which the stock prefect command reaches the server.
Use it as: eval "$(retenu env)"."""

import argparse
import shlex
import shutil
import sys
from pathlib import Path

from retenu.cli.options import owner_home
from retenu.cli.output import say
from retenu.deployments.connection import NO_TELEMETRY, Connection
from retenu.spool.settings import SIDES
from retenu.system.errors import Failure


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("side", nargs="?", choices=SIDES, help="when each side has its own server")


def main(arguments: argparse.Namespace) -> int:
    home = owner_home()
    if not arguments.side and Connection.is_own(home, "filer"):
        raise Failure("two-servers", "each side has its own server: name reader or filer")
    for name, value in (Connection.of(home, arguments.side).exports() | NO_TELEMETRY).items():
        say(f"export {name}={shlex.quote(value)}")
    if not shutil.which("prefect"):
        say(f'export PATH="$PATH":{shlex.quote(str(Path(sys.executable).parent))}')
    return 0
