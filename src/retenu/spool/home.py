"""Where everything lies under RETENU_HOME."""

import contextlib
import fcntl
import os
from dataclasses import dataclass
from pathlib import Path

from retenu.spool.settings import SIDES, Settings, template
from retenu.system import durable


@dataclass(frozen=True)
class Home:
    root: Path
    inbox: Path
    vault: Path

    @classmethod
    def of(cls, settings: Settings) -> "Home":
        root = settings.root
        return cls(root, settings.inbox or root / "inbox", settings.vault or root / "notes")

    @property
    def exchange(self) -> Path:
        return self.root / "exchange"

    @property
    def archive(self) -> Path:
        return self.root / "archive"

    @property
    def requests(self) -> Path:
        return self.root / "requests"

    @property
    def ledger(self) -> Path:
        return self.state("ledger") / "ledger.sqlite"

    def state(self, part: str) -> Path:
        return self.root / "state" / part

    def failures(self, side: str) -> Path:
        return self.state(side) / "failures"

    def worker_lock(self, side: str) -> Path:
        return self.state(side) / "worker.lock"

    def has_worker(self, side: str) -> bool:
        return _is_held(self.worker_lock(side))

    @property
    def service_lock(self) -> Path:
        return self.state("up.lock")

    def has_supervisor(self) -> bool:
        return _is_held(self.service_lock)

    def is_served(self) -> bool:
        """The reader may be on another machine, where we cannot see it."""
        return self.has_worker("filer") or self.has_supervisor()

    def check_inbox(self) -> None:
        """Raise unless deposits may be put in the inbox, or taken from it."""
        os.stat(self.inbox)

    def prepare(self) -> "Home":
        """Make what is missing, except a configured vault: that may be a disk not mounted."""
        if not self.root.is_dir():
            self.root.parent.mkdir(parents=True, exist_ok=True)
            durable.make_folder(self.root, 0o700)
        folders = [self.inbox, self.exchange, self.archive, self.requests, self.root / "state"]
        folders.append(self.ledger.parent)
        folders += [folder for side in SIDES for folder in (self.state(side), self.failures(side))]
        if self.vault == self.root / "notes":
            folders.append(self.vault)
        first_use = not os.path.lexists(self.root / "state")
        for folder in folders:
            # Whoever needs a folder that we may not make or see will report it.
            with contextlib.suppress(PermissionError):
                if not os.path.lexists(folder):
                    durable.make_folder(folder)
        for side in SIDES if first_use else ():
            with contextlib.suppress(FileExistsError):
                path, key = self.root / f"{side}.toml", os.urandom(6).hex()
                durable.publish(path, template(side).encode(), key=key, mode=0o600)
        return self


def _is_held(path: Path) -> bool:
    try:
        with open(path, "rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
