"""One installation: whose it is, where it lies, and whether two accounts can work there."""

import os
import stat
from dataclasses import dataclass
from ipaddress import ip_address
from itertools import permutations
from pathlib import Path

from retenu.home import Home
from retenu.install import acl, check_python
from retenu.install.accounts import Owner
from retenu.sandbox.network_gate import endpoint
from retenu.settings import SIDES, Settings
from retenu.system.errors import Code, Failure

_SPECIAL_IN_UNITS = set("\"'\\:%$")


@dataclass(frozen=True)
class Installation:
    owner: Owner
    settings: Settings
    python: str

    @property
    def home(self) -> Home:
        return Home.of(self.settings)

    @property
    def tops(self) -> list[Path]:
        return [self.home.root, self.home.inbox, self.home.vault]

    def port(self, side: str) -> int:
        return self.settings.port + SIDES.index(side)

    @property
    def joplin(self) -> tuple[str, int] | None:
        return endpoint(self.settings.joplin_url) if self.settings.joplin_token else None

    def check(self) -> None:
        """Run as the owner."""
        home = self.home
        for text in map(str, (*self.tops, self.owner.folder, self.python)):
            if not text.isprintable() or _SPECIAL_IN_UNITS & set(text):
                raise _refusal(f"{text!r} has a character that a unit cannot hold: rename it")
        if self.settings.vault and not home.vault.is_dir():
            raise _refusal(f"the vault {home.vault} is missing")
        for path in self.tops:
            self._check_folder(path)
        self._check_apart()
        self._check_addresses()

    def _check_folder(self, path: Path) -> None:
        if path != path.resolve():  # a link would lead nowhere in a unit's view of the disk
            raise _refusal(f"{path} goes through a link: name {path.resolve()} instead")
        nearest = next(each for each in (path, *path.parents) if each.exists())
        if nearest.stat().st_uid != self.owner.uid:
            raise _refusal(f"{nearest} does not belong to {self.owner.name}")
        if self.owner.folder.is_relative_to(path):
            raise _refusal(f"{path} holds all of {self.owner.name}'s files: name a folder in it")
        for part in (part for part in check_python.parts() if part.resolve().is_relative_to(path)):
            raise _refusal(f"{part} lies in {path}, where the new accounts could alter it")
        if not acl.is_supported(str(nearest)):
            raise _refusal(f"the file system of {path} has no POSIX access lists")
        if any(map(path.is_relative_to, check_python.HIDDEN)) or self.home.root in path.parents:
            return  # the units mount it, past its parents
        for parent in filter(Path.exists, path.parents):
            if not parent.stat().st_mode & stat.S_IXOTH:
                raise _refusal(f"the new accounts cannot pass through {parent} to {path}")

    def _check_apart(self) -> None:
        home = self.home
        own = [home.exchange, home.archive, home.requests, home.root / "state"]
        for one, other in permutations([home.inbox, home.vault, *own], 2):
            if one.is_relative_to(other):
                raise _refusal(f"{one} lies in {other}, and they need different rights")
        if home.inbox.is_relative_to(home.root / "notes"):
            raise _refusal(f"the inbox lies in {home.root / 'notes'}, which the reader cannot read")
        for path in (*own, *(home.root / f"{side}.toml" for side in SIDES)):
            if os.path.islink(path):
                raise _refusal(f"{path} is a link: put what it names in its place")

    def _check_addresses(self) -> None:
        ports = [*map(self.port, SIDES), self.settings.page_port]
        ports += [self.joplin[1]] if self.joplin else []
        if len(set(ports)) < len(ports) or max(ports) > 65535:
            raise _refusal("the servers take PORT and the next one: set a PORT that leaves room")
        try:
            ip_address(numeric(self.settings.page_host))
        except ValueError:
            raise _refusal("PAGE_HOST must be an address, not a name") from None
        if self.joplin and numeric(self.joplin[0]) not in ("127.0.0.1", "::1"):
            raise _refusal("the filer reaches only this machine: JOPLIN_URL must name 127.0.0.1")


def numeric(host: str) -> str:
    return "127.0.0.1" if host == "localhost" else host


def _refusal(message: str) -> Failure:
    return Failure(Code.CANNOT_INSTALL, message)
