"""The actions that install and undo. Each is safe to repeat, so a failed run can be run again."""

import contextlib
import shlex
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from retenu.install import accounts, folder_rights, manifest
from retenu.install.accounts import Owner
from retenu.install.folder_rights import Users
from retenu.install.installation import Installation
from retenu.install.manifest import Manifest
from retenu.install.units import SHARED_SETTINGS, TARGET, shared_settings, units
from retenu.owner.private_folder import private_folder
from retenu.service.connection import Connection
from retenu.settings import SIDES, template
from retenu.system import durable
from retenu.system.errors import Code, Failure

UNITS_FOLDER = Path("/etc/systemd/system")
_NO_ACCOUNT = -1  # stands for the uid of an account that does not exist yet, as in a dry run


class Action(NamedTuple):
    description: str
    run: Callable[[], object]


def install(installation: Installation, previous: Manifest | None) -> Iterator[Action]:
    """Carry out each action before asking for the next: later ones need the new accounts' uids."""
    owner = installation.owner
    folders = [str(folder) for folder in installation.top_folders]
    current = Manifest(
        owner.uid, str(installation.home.root), folders, list(units(installation, _users(owner)))
    )
    if previous:
        yield from _stop(previous.units)
        yield from _remove(
            UNITS_FOLDER / name for name in previous.units if name not in current.units
        )
        yield from _give_back(owner, [path for path in previous.folders if path not in folders])
    yield Action(f"write {manifest.PATH}", current.write)
    for side in SIDES:
        if accounts.uid(side) is None:
            yield _command(*accounts.useradd_command(side))
    yield from share(installation, _users(owner))
    yield _write(SHARED_SETTINGS, shared_settings(installation), 0o600)  # ALERT_URL may hold a key
    for name, text in units(installation, _users(owner)).items():
        yield _write(UNITS_FOLDER / name, text, 0o644)
    yield _command("systemctl", "daemon-reload")
    yield _command("systemctl", "enable", TARGET)
    # Starting the target succeeds even if a port is taken, whereas starting a socket reports it.
    sockets = [name for name in current.units if name.endswith(".socket")]
    yield _command("systemctl", "start", *sockets)
    yield _command("systemctl", "start", TARGET)


def share(installation: Installation, users: Users) -> Iterator[Action]:
    """Create the folders, and give each side its rights on them."""

    def prepare() -> None:
        with installation.owner.impersonate():
            _prepare_home(installation)

    def apply(rule: folder_rights.Rule) -> None:
        with installation.owner.impersonate():
            folder_rights.apply(rule, users)

    root = installation.home.root
    yield Action(f"make what is missing in {root}, with a Prefect password for each side", prepare)
    for rule in folder_rights.rules(installation.home):
        reader, filer = rule.reader.name.lower(), rule.filer.name.lower()
        yield Action(f"allow reader: {reader:8} filer: {filer:8} {rule.path}", partial(apply, rule))


def undo(previous: Manifest) -> Iterator[Action]:
    owner = Owner.of(previous.owner)
    yield from _stop(previous.units)
    if (UNITS_FOLDER / TARGET).exists():
        yield _command("systemctl", "disable", TARGET)
    yield from _remove(UNITS_FOLDER / name for name in previous.units)
    yield _command("systemctl", "daemon-reload")
    yield from _give_back(owner, previous.folders)
    yield from retire_servers(owner, Path(previous.home))
    for side in SIDES:
        if accounts.uid(side) is not None:
            yield _command("userdel", accounts.name(side))
    yield from _remove([SHARED_SETTINGS, manifest.PATH])
    yield Action(f"remove {manifest.PATH.parent}, if it is empty", _remove_manifest_folder)


def retire_servers(owner: Owner, home: Path) -> Iterator[Action]:
    """Rename the sides' server folders: while they exist, `retenu up` refuses the home."""

    def rename(folder: Path, kept: Path) -> None:
        with owner.impersonate():
            folder.rename(kept)

    for folder in filter(Path.exists, (home / "state" / f"{side}-server" for side in SIDES)):
        kept = folder.with_suffix(time.strftime(".%Y%m%d-%H%M%S"))
        yield Action(f"keep {folder} as {kept.name}", partial(rename, folder, kept))


def _prepare_home(installation: Installation) -> None:
    home = installation.home.prepare()
    for folder in home.known_folders().values():
        folder.check()
    # The reader cannot see the VAULT setting, so it expects the default vault to exist.
    durable.make_folder(home.root / "notes")
    private_folder(home)
    for side in SIDES:
        Connection(home.state(f"{side}-server")).prepare(installation.port(side))
        with contextlib.suppress(FileExistsError):
            durable.write(home.root / f"{side}.toml", template(side).encode(), 0o600)


def _users(owner: Owner) -> Users:
    return Users(owner.uid, *(accounts.uid(side) or _NO_ACCOUNT for side in SIDES))


def _give_back(owner: Owner, paths: list[str]) -> Iterator[Action]:
    for path in paths:
        run = partial(folder_rights.give_back, [Path(path)], _users(owner), owner.gid)
        yield Action(f"give all of {path} back to {owner.name}", run)


def _stop(names: list[str]) -> Iterator[Action]:
    if written := [name for name in names if (UNITS_FOLDER / name).exists()]:
        yield _command("systemctl", "stop", *written)


def _remove(paths: Iterable[Path]) -> Iterator[Action]:
    for path in filter(Path.exists, paths):
        yield Action(f"remove {path}", path.unlink)


def _remove_manifest_folder() -> None:
    with contextlib.suppress(OSError):
        manifest.PATH.parent.rmdir()


def _write(path: Path, text: str, mode: int) -> Action:
    run = partial(durable.publish, path, text.encode(), key="install", replace=True, mode=mode)
    return Action(f"write {path}", run)


def _command(*command: str) -> Action:
    def run() -> None:
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            raise Failure(Code.CANNOT_INSTALL, f"{command[0]} failed: {done.stderr.strip()}")

    return Action(shlex.join(command), run)
