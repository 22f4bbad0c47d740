"""Start the Prefect server, both workers and the deposit page. Ctrl-C stops them all."""

import argparse

from retenu.cli._output import say
from retenu.cli._protections import refuse_if_installed, warn_of_gaps
from retenu.cli.add import deposit_each
from retenu.home import Home
from retenu.owner.deposit import Door
from retenu.owner.web_page.access import link
from retenu.service.supervisor import Supervisor
from retenu.settings import SIDES, load
from retenu.spool.door_names import DoorName


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sources", nargs="*", metavar="SOURCE", help="a link or a file to deposit")


def main(arguments: argparse.Namespace) -> int:
    settings = load(*SIDES)
    refuse_if_installed(settings)
    warn_of_gaps(settings)
    home = Home.of(settings).prepare()
    supervisor = Supervisor(settings, say)

    def on_ready() -> None:
        notebook = f"Joplin, in the notebook {settings.joplin_notebook}"
        say(f"ready     Prefect UI  {supervisor.connection.url}")
        say(f"          sign in with the line in {supervisor.connection.password_file}")
        say(f"          page        {link(settings, supervisor.page_port)}")
        say(f"          inbox       {home.inbox}")
        say(f"          notes       {notebook if settings.destination == 'joplin' else home.vault}")
        deposit_each(Door(home, DoorName.ADD), arguments.sources)
        arguments.sources = []

    supervisor.run(on_ready)
    for source in arguments.sources:
        say(f"not deposited: {source}")
    say("stopped")
    return 0
