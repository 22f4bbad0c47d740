"""Serves the page on the listening socket whose descriptor is given, until SIGTERM."""

import asyncio
import logging
import signal
import socket
import sys
import tempfile

import uvicorn

from retenu.home import Home
from retenu.owner.forgetting.scrub import scrub_in_background
from retenu.owner.private_folder import private_folder
from retenu.owner.recall.meaning import background
from retenu.owner.web_page.app import application
from retenu.settings import load_readable
from retenu.system.errors import Failure, as_failure


class Server(uvicorn.Server):
    async def main_loop(self) -> None:
        """Sleep until a signal comes. Uvicorn's own loop wakes ten times a second."""
        stop = asyncio.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        if not self.should_exit:
            await stop.wait()


def main() -> None:
    settings = load_readable()
    # Buffer uploads in the home, because the system's temporary folder may be in memory.
    tempfile.tempdir = str(private_folder(Home.of(settings).prepare()))
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # the reply reports its errors
    config = uvicorn.Config(
        application(settings),
        loop="asyncio",
        http="h11",
        ws="none",
        lifespan="off",
        log_level="error",
        access_log=False,
        proxy_headers=False,
        timeout_graceful_shutdown=2,
    )
    background.start(settings)
    scrub_in_background(Home.of(settings))
    Server(config).run([socket.socket(fileno=int(sys.argv[1]))])


if __name__ == "__main__":
    try:
        main()
    except (Failure, OSError) as error:
        sys.exit(f"retenu page: {as_failure(error)}")
