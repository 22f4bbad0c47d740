"""A home of its own for a test, and what its owner would do with it."""

import json
import os
import subprocess
import sys
import time

from retenu.filer.lane import Filer
from retenu.home import Home
from retenu.owner.deposit import Door
from retenu.owner.status import status
from retenu.reader.lane import Reader
from retenu.records.history import History
from retenu.settings import parse
from retenu.spool.drain.loop import drain
from retenu.spool.reader_lanes import ReaderLane

RETENU = [sys.executable, "-m", "retenu"]


def eventually(condition, seconds=90):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not true after {seconds} s"
        time.sleep(0.05)
    return value


def no_quick_retries(job):
    return lambda stage, subject: stage(subject)


class Owner:
    def __init__(self, root, **given):
        # With a model, `search --rebuild` would download it.
        self.root, self.given = root, {"EMBEDDING_MODEL": "none"} | given
        self.home.prepare()

    def set(self, **given):
        self.given |= {key: str(value) for key, value in given.items()}

    @property
    def settings(self):
        return parse(self.root, self.given)

    @property
    def home(self):
        return Home.of(self.settings)

    @property
    def env(self):
        outer = {k: v for k, v in os.environ.items() if not k.startswith(("RETENU_", "PREFECT_"))}
        own = {f"RETENU_{key}": value for key, value in self.given.items()}
        return outer | own | {"RETENU_HOME": str(self.root)}

    def cli(self, *arguments, code=0, **options):
        """Run the real command. With `code=None`, any exit code will do."""
        command = [*RETENU, *map(str, arguments)]
        done = subprocess.run(command, env=self.env, capture_output=True, text=True, **options)
        assert "Traceback" not in done.stderr, done.stderr
        assert code in (None, done.returncode), done.stdout + done.stderr
        return done

    def json(self, *arguments, code=0):
        lines = self.cli(*arguments, "--json", code=code).stdout.splitlines()
        return [json.loads(line) for line in lines]

    # The rest calls what the commands call, in this process, which is far quicker.

    def add(self, content, name="deposit.txt", **words):
        data = content.encode() if isinstance(content, str) else content
        return Door(self.home, "add", **words).file(data, name)[0]

    def add_link(self, url, **words):
        return Door(self.home, "add", **words).link_or_file(url)[0]

    def read(self, by_hand=True):
        lanes = [Reader(self.settings, lane) for lane in ReaderLane]
        return [
            r for x in lanes for r in drain(x, by_hand=by_hand, stage_runner_for=no_quick_retries)
        ]

    def file(self, by_hand=True):
        return list(drain(Filer(self.settings), by_hand=by_hand, stage_runner_for=no_quick_retries))

    def run(self):
        """The last result of each deposit, in the order in which they were reached."""
        return [result for result in self.read() + self.file() if not result.is_routine]

    def kinds(self):
        return [result.kind for result in self.run()]

    def status(self):
        return status(self.home)

    def outcomes(self):
        with History.open(self.home) as history:
            return history.since(0)

    def notes(self):
        return sorted(self.home.vault.glob("*.md"))

    def archives(self):
        return sorted(self.home.archive.glob("*/[!.]*"))

    def left(self):
        """What still lies in the inbox and the exchange."""
        return sorted(os.listdir(self.home.inbox) + os.listdir(self.home.exchange))
