"""An installation's owner, folders and ports, and the checks that are made before installing."""

import os
import stat
from dataclasses import dataclass
from ipaddress import ip_address
from itertools import permutations
from pathlib import Path

from retenu.home import Home
from retenu.install import acl, check_python
from retenu.install.accounts import Owner
from retenu.install.folder_rights import TEMPLATE_SUFFIX
from retenu.sandbox.network_gate import endpoint
from retenu.settings import SIDES, Settings
from retenu.system.errors import Code, Failure

_SPECIAL_IN_UNIT_FILES = set("\"'\\:%$")


@dataclass(frozen=True)
class Installation:
    owner: Owner
    settings: Settings
    python: str

    @property
    def home(self) -> Home:
        return Home.of(self.settings)

    @property
    def top_folders(self) -> list[Path]:
        """The folders that hold everything on which the sides are given rights."""
        return [self.home.root, self.home.inbox, self.home.vault]

    def port(self, side: str) -> int:
        return self.settings.port + SIDES.index(side)

    @property
    def joplin(self) -> tuple[str, int] | None:
        return endpoint(self.settings.joplin_url) if self.settings.joplin_token else None

    def check(self) -> None:
        """Raise if the services could not work safely with these settings. Call it as the owner."""
        home = self.home
        for text in map(str, (*self.top_folders, self.owner.home_directory, self.python)):
            if not text.isprintable() or _SPECIAL_IN_UNIT_FILES & set(text):
                raise _refusal(f"{text!r} has a character that a unit cannot hold: rename it")
        if self.settings.vault and not home.vault.is_dir():
            raise _refusal(f"the vault {home.vault} is missing")
        for path in self.top_folders:
            self._check_folder(path)
        self._check_folders_are_separate()
        self._check_addresses()
        self._check_template()

    def _check_template(self) -> None:
        path, root = self.settings.note_template, self.home.root
        if path and (path.parent != root or path.suffix != TEMPLATE_SUFFIX or path.is_symlink()):
            raise _refusal(
                f"the filer could not read NOTE_TEMPLATE: make it a file in {root} "
                f"whose name ends in {TEMPLATE_SUFFIX}"
            )

    def _check_folder(self, path: Path) -> None:
        # A unit mounts only the paths that it names, so a link's target might be missing there.
        if path != path.resolve():
            raise _refusal(f"{path} goes through a link: name {path.resolve()} instead")
        nearest_existing = next(each for each in (path, *path.parents) if each.exists())
        if nearest_existing.stat().st_uid != self.owner.uid:
            raise _refusal(f"{nearest_existing} does not belong to {self.owner.name}")
        if self.owner.home_directory.is_relative_to(path):
            raise _refusal(f"{path} holds all of {self.owner.name}'s files: name a folder in it")
        for code in check_python.code_paths():
            if code.resolve().is_relative_to(path):
                raise _refusal(f"{code} lies in {path}, where the new accounts could alter it")
        if not acl.is_supported(str(nearest_existing)):
            raise _refusal(f"the file system of {path} has no POSIX access lists")
        if (
            any(map(path.is_relative_to, check_python.HIDDEN_FROM_UNITS))
            or self.home.root in path.parents
        ):
            return  # the units bind-mount it, so the modes of its real parents do not matter
        for parent in filter(Path.exists, path.parents):
            if not parent.stat().st_mode & stat.S_IXOTH:
                raise _refusal(f"the new accounts cannot pass through {parent} to {path}")

    def _check_folders_are_separate(self) -> None:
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
        if self.joplin:
            ports.append(self.joplin[1])
        if len(set(ports)) < len(ports) or max(ports) > 65535:
            raise _refusal("the servers take PORT and the next one: set a PORT that leaves room")
        try:
            ip_address(numeric_host(self.settings.page_host))
        except ValueError:
            raise _refusal("PAGE_HOST must be an address, not a name") from None
        if self.joplin and numeric_host(self.joplin[0]) not in ("127.0.0.1", "::1"):
            raise _refusal("the filer reaches only this machine: JOPLIN_URL must name 127.0.0.1")


def numeric_host(host: str) -> str:
    return "127.0.0.1" if host == "localhost" else host


def _refusal(message: str) -> Failure:
    return Failure(Code.CANNOT_INSTALL, message)
