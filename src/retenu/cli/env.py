"""Print the exports with which the stock prefect command reaches the server."""

import argparse
import shlex
import shutil

from retenu.cli._options import owner_home
from retenu.cli._output import say
from retenu.service.connection import NO_TELEMETRY, Connection
from retenu.settings import SIDES
from retenu.system.errors import Code, Failure
from retenu.system.invocation import retenu_command, script


def declare(parser: argparse.ArgumentParser) -> None:
    parser.formatter_class = argparse.RawDescriptionHelpFormatter  # do not wrap the command
    parser.epilog = f'Use it as: eval "$({retenu_command()} env)"'
    parser.add_argument("side", nargs="?", choices=SIDES, help="when each side has its own server")


def main(arguments: argparse.Namespace) -> int:
    home = owner_home()
    if not arguments.side and Connection.has_own_server(home, "filer"):
        message = "each side has its own server: run `retenu env reader` or `retenu env filer`"
        raise Failure(Code.TWO_SERVERS, message)
    for name, value in (Connection.of(home, arguments.side).exports() | NO_TELEMETRY).items():
        say(f"export {name}={shlex.quote(value)}")
    missing = [script(name) for name in ("prefect", "retenu") if not shutil.which(name)]
    for folder in {path.parent for path in missing if path}:
        say(f'export PATH="$PATH":{shlex.quote(str(folder))}')
    return 0
