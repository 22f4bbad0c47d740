"""Give each side its own account, Prefect server and system service. Run it with sudo, from
your own account, and again after you change a folder, a port, Joplin's address or an alert."""

import argparse
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from retenu.cli._output import say
from retenu.install import accounts, check_python, plan
from retenu.install.accounts import Owner
from retenu.install.installation import Installation
from retenu.install.manifest import Manifest
from retenu.owner.web_page.access import link
from retenu.service.connection import Connection
from retenu.settings import KEYS, SIDES, load
from retenu.system.errors import Code, Failure
from retenu.system.invocation import runnable


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--dry-run", action="store_true", help="print what would be done, and change nothing")
    add("--undo", action="store_true", help="remove the services and accounts; keep all the data")


def main(arguments: argparse.Namespace) -> int:
    dry_run = arguments.dry_run
    if sys.platform != "linux" or not (dry_run or os.path.isdir("/run/systemd/system")):
        raise Failure(Code.CANNOT_INSTALL, "it takes Linux, started by systemd. Use `retenu up`")
    if os.geteuid() != 0 and not dry_run:
        undo = " --undo" if arguments.undo else ""
        raise Failure(Code.CANNOT_INSTALL, f"it takes root: run `sudo retenu install{undo}`")
    os.umask(0o022)
    previous = Manifest.read()
    if not arguments.undo:
        installation = _checked_installation(previous)
        _carry_out(plan.install(installation, previous), dry_run)
        if not dry_run:
            _print_addresses(installation)
    elif previous:
        _carry_out(plan.undo(previous), dry_run)
    else:
        say("Nothing is installed.")
    return 0


def _checked_installation(previous: Manifest | None) -> Installation:
    # Under sudo our uid is 0, and the owner is the account that called sudo.
    owner = Owner.of(os.getuid() or int(os.environ.get("SUDO_UID") or 0))
    for key in KEYS:  # the services will read only the settings files, so we do the same
        os.environ.pop(f"RETENU_{key}", None)
    os.environ["HOME"] = str(owner.home_directory)
    os.environ.setdefault("RETENU_HOME", previous.home if previous else "")
    existing_uids = [uid for uid in map(accounts.uid, SIDES) if uid]
    check_python.check(check_python.code_paths(), check_python.HIDDEN_FROM_UNITS, existing_uids)
    with owner.impersonate():
        installation = Installation(owner, load(*SIDES), sys.executable)
        home = installation.home
        if previous and (previous.owner, Path(previous.home)) != (owner.uid, home.root):
            message = f"{previous.home} is installed, and a machine takes one: "
            message += "`sudo retenu install --undo` removes its services"
            raise Failure(Code.CANNOT_INSTALL, message)
        if home.has_supervisor() or (not previous and any(map(home.has_worker, SIDES))):
            raise Failure(Code.ALREADY_RUNNING, f"stop the service of {home.root} first")
        installation.check()
    return installation


def _carry_out(actions: Iterable[plan.Action], dry_run: bool) -> None:
    for action in actions:
        say(action.description)
        if not dry_run:
            action.run()
    if dry_run:
        say("\nNothing was changed.")


def _print_addresses(installation: Installation) -> None:
    say(
        runnable(
            "\nInstalled. The workers take some seconds to start; `retenu doctor` checks them."
        )
    )
    with installation.owner.impersonate():
        for side in SIDES:
            server = Connection.of(installation.home, side)
            say(f"{side:7} {server.url}  sign in with the line in {server.password_file}")
        say(f"page    {link(installation.settings, installation.settings.page_port)}")
    say(f"inbox   {installation.home.inbox}")
