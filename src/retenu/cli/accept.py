"""Use a new folder in place of one that is gone for good. It is made if it is missing."""

import argparse

from retenu.cli._options import owner_home
from retenu.cli._output import say
from retenu.service.connection import Connection
from retenu.system.invocation import runnable


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", choices=("inbox", "vault", "archive"))


def main(arguments: argparse.Namespace) -> int:
    home = owner_home()
    folder = home.known_folders()[arguments.folder]
    folder.accept()
    say(f"The {folder.name} is now the folder at {folder.path}.")
    if folder.name == "archive":
        say(runnable("`retenu verify --rebuild` makes the ledger forget what the old one held."))
    if Connection.has_own_server(home, "filer"):
        say(runnable("Run `sudo retenu install` again, to give the services their rights in it."))
    return 0
