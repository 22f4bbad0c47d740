"""Checks that a command makes before it starts any confined step."""

from retenu.cli._output import warn
from retenu.doctor.protections import missing_protections
from retenu.home import Home
from retenu.service.connection import Connection
from retenu.settings import Settings
from retenu.system.errors import Code, Failure


def warn_of_gaps(settings: Settings) -> None:
    for gap in missing_protections(settings):
        warn(f"warning: {gap}")


def refuse_if_installed(settings: Settings) -> None:
    home = Home.of(settings)
    if Connection.has_own_server(home, "filer"):
        raise Failure(
            Code.INSTALLED,
            f"each side of {home.root} has its own account, and this would run both under yours. "
            "Use `sudo systemctl start retenu.target`, or `sudo retenu install --undo`",
        )
