"""Where everything lies under RETENU_HOME."""

import contextlib
import fcntl
import os
from dataclasses import dataclass
from pathlib import Path

from retenu.home.known_folder import KnownFolder
from retenu.home.signs_of_use import ArchiveFolder, InboxFolder, VaultFolder
from retenu.settings import SIDES, Settings, template
from retenu.system import durable
from retenu.system.errors import Failure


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
    def forgotten(self) -> Path:
        return self.root / "forgotten"

    @property
    def requests(self) -> Path:
        return self.root / "requests"

    @property
    def changes(self) -> Path:
        """Change requests hold the owner's words, so they lie where the reader has no rights."""
        return self.state("filer") / "changes"

    @property
    def ledger(self) -> Path:
        return self.state("ledger") / "ledger.sqlite"

    def state(self, part: str) -> Path:
        return self.root / "state" / part

    def failures(self, side: str) -> Path:
        return self.state(side) / "failures"

    def worker_lock(self, side: str) -> Path:
        """Held for a worker's whole life: a second one would take the first's runs for dead."""
        return self.state(side) / "worker.lock"

    def has_worker(self, side: str) -> bool:
        return _is_held(self.worker_lock(side))

    @property
    def service_lock(self) -> Path:
        """Held by `retenu up`, also while its workers start or restart and hold no lock."""
        return self.state("up.lock")

    def has_supervisor(self) -> bool:
        return _is_held(self.service_lock)

    def is_served(self) -> bool:
        """The reader may be on another machine, where we cannot see it."""
        return self.has_worker("filer") or self.has_supervisor()

    def known_folders(self) -> dict[str, KnownFolder]:
        """Those that nothing may stand in for. What the other folders hold can be made again."""
        folders = (
            InboxFolder(self.inbox, self.root),
            ArchiveFolder(self.archive, self.root, self.ledger, self.vault),
            VaultFolder(self.vault, self.root, self.ledger, self.archive),
        )
        return {folder.name: folder for folder in folders}

    def check_inbox(self) -> None:
        """Raise unless deposits may be put in the inbox, or taken from it."""
        self.known_folders()["inbox"].check()

    def check_vault(self) -> None:
        self.known_folders()["vault"].check()

    def check_archive(self) -> None:
        self.known_folders()["archive"].check()

    def prepare(self) -> "Home":
        """Make what is missing, except a configured vault and any folder that has gone away."""
        if not self.root.is_dir():
            self.root.parent.mkdir(parents=True, exist_ok=True)
            durable.make_folder(self.root, 0o700)
        first_use = not os.path.lexists(self.root / "state")
        folders = [self.inbox] if first_use else []
        folders += [self.exchange, self.requests, self.root / "state", self.ledger.parent]
        folders += [folder for side in SIDES for folder in (self.state(side), self.failures(side))]
        folders.append(self.changes)
        # Whoever needs a folder that is away, or that we may not make or see, will report it.
        for folder in folders:
            with contextlib.suppress(PermissionError):
                if not os.path.lexists(folder):
                    durable.make_folder(folder)
        # A home of the first release lacks it, and is read-only for an installed side.
        with contextlib.suppress(OSError):
            if not os.path.lexists(self.forgotten):
                durable.make_folder(self.forgotten)
        for known in self.known_folders().values():
            is_ours_to_make = known.name != "vault" or self.vault == self.root / "notes"
            with contextlib.suppress(Failure, OSError):
                if is_ours_to_make and not os.path.lexists(known.path) and known.may_be_made():
                    durable.make_folder(known.path)
                known.check()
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
