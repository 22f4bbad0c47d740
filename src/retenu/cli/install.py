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
    before = Manifest.read()
    if not arguments.undo:
        site = _checked_site(before)
        _carry_out(plan.install(site, before), dry_run)
        if not dry_run:
            _tell(site)
    elif before:
        _carry_out(plan.undo(before), dry_run)
    else:
        say("Nothing is installed.")
    return 0


def _checked_site(before: Manifest | None) -> Installation:
    owner = Owner.of(os.getuid() or int(os.environ.get("SUDO_UID") or 0))
    for key in KEYS:  # the services will have only the files
        os.environ.pop(f"RETENU_{key}", None)
    os.environ["HOME"] = str(owner.folder)
    os.environ.setdefault("RETENU_HOME", before.home if before else "")
    check_python.check(
        check_python.parts(), check_python.HIDDEN, [u for u in map(accounts.uid, SIDES) if u]
    )
    with owner.acting():
        site = Installation(owner, load(*SIDES), sys.executable)
        home = site.home
        if before and (before.owner, Path(before.home)) != (owner.uid, home.root):
            message = f"{before.home} is installed, and a machine takes one: "
            message += "`sudo retenu install --undo` removes its services"
            raise Failure(Code.CANNOT_INSTALL, message)
        if home.has_supervisor() or (not before and any(map(home.has_worker, SIDES))):
            raise Failure(Code.ALREADY_RUNNING, f"stop the service of {home.root} first")
        site.check()
    return site


def _carry_out(actions: Iterable[plan.Action], dry_run: bool) -> None:
    for action in actions:
        say(action.words)
        if not dry_run:
            action.do()
    if dry_run:
        say("\nNothing was changed.")


def _tell(site: Installation) -> None:
    say("\nInstalled. The workers take some seconds to start; `retenu doctor` checks them.")
    with site.owner.acting():
        for side in SIDES:
            server = Connection.of(site.home, side)
            say(f"{side:7} {server.url}  sign in with the line in {server.password_file}")
        say(f"page    {link(site.settings, site.settings.page_port)}")
    say(f"inbox   {site.home.inbox}")
