"""Run one side's worker and sensor. It joins the Prefect server that PREFECT_API_URL names
(with PREFECT_API_AUTH_STRING), or else this home's own."""

import argparse
import os

from retenu.cli._output import say
from retenu.cli._protections import warn_of_gaps
from retenu.home import Home
from retenu.service.connection import NO_TELEMETRY, Connection
from retenu.settings import SIDES, load
from retenu.system.proxies import fork_safe_proxy_variables


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("side", choices=SIDES)


def main(arguments: argparse.Namespace) -> int:
    side, settings = arguments.side, load(arguments.side)
    warn_of_gaps(settings)
    home = Home.of(settings).prepare()
    if not os.environ.get("PREFECT_API_URL"):
        os.environ.update(Connection.of(home, side).exports())
        os.environ["PREFECT_CLIENT_CSRF_SUPPORT_ENABLED"] = "false"  # ours gives out no tokens
    # Make relative paths absolute, since the working folder changes below.
    os.environ.update({k: v for k, v in settings.environment(side).items() if k in os.environ})
    os.environ.update(
        NO_TELEMETRY,
        PREFECT_HOME=str(home.state(side) / "prefect"),
        PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL="CRITICAL",
        PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED="false",
    )
    os.environ.update(fork_safe_proxy_variables())
    os.chdir(home.state(side))  # Prefect reads settings files from the working folder
    from retenu.deployments.worker_process import WorkerProcess

    WorkerProcess(side, settings, say).serve()
    return 0
