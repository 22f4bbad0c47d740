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
from retenu.install.folder_rights import WORDS, Users
from retenu.install.installation import Installation
from retenu.install.manifest import Manifest
from retenu.install.units import SHARED_SETTINGS, TARGET, shared_settings, units
from retenu.owner.private_folder import private_folder
from retenu.service.connection import Connection
from retenu.settings import SIDES, template
from retenu.system import durable
from retenu.system.errors import Code, Failure

UNITS = Path("/etc/systemd/system")
_NO_ACCOUNT = -1


class Action(NamedTuple):
    words: str
    do: Callable[[], object]


def install(site: Installation, before: Manifest | None) -> Iterator[Action]:
    """Lazy: an action may depend on what the earlier ones did."""
    owner, tops = site.owner, list(map(str, site.tops))
    now = Manifest(owner.uid, tops[0], tops, list(units(site, _users(owner))))
    if before:
        yield from _stop(before.units)
        yield from _remove(UNITS / name for name in before.units if name not in now.units)
        yield from _give_back(owner, [path for path in before.folders if path not in tops])
    yield Action(f"write {manifest.PATH}", now.write)
    for side in SIDES:
        if accounts.uid(side) is None:
            yield _command(*accounts.add_command(side))
    yield from share(site, _users(owner))
    yield _write(SHARED_SETTINGS, shared_settings(site), 0o600)  # ALERT_URL may hold a key
    for name, text in units(site, _users(owner)).items():
        yield _write(UNITS / name, text, 0o644)
    yield _command("systemctl", "daemon-reload")
    yield _command("systemctl", "enable", TARGET)
    # By name: the target alone would start well although a port is taken.
    yield _command("systemctl", "start", *(name for name in now.units if name.endswith(".socket")))
    yield _command("systemctl", "start", TARGET)


def share(site: Installation, users: Users) -> Iterator[Action]:
    def as_owner(do: Callable[..., None], *arguments: object) -> None:
        with site.owner.acting():
            do(*arguments)

    words = f"make what is missing in {site.home.root}, with a Prefect password for each side"
    yield Action(words, partial(as_owner, _prepare, site))
    for rule in folder_rights.rules(site.home):
        words = f"allow reader: {WORDS[rule.reader]:8} filer: {WORDS[rule.filer]:8} {rule.path}"
        yield Action(words, partial(as_owner, folder_rights.apply, rule, users))


def undo(before: Manifest) -> Iterator[Action]:
    owner = Owner.of(before.owner)
    yield from _stop(before.units)
    if (UNITS / TARGET).exists():
        yield _command("systemctl", "disable", TARGET)
    yield from _remove(UNITS / name for name in before.units)
    yield _command("systemctl", "daemon-reload")
    yield from _give_back(owner, before.folders)
    yield from retire_servers(owner, Path(before.home))
    for side in SIDES:
        if accounts.uid(side) is not None:
            yield _command("userdel", accounts.name(side))
    yield from _remove([SHARED_SETTINGS, manifest.PATH])
    yield Action(f"remove {manifest.PATH.parent}, if it is empty", _remove_own_folder)


def retire_servers(owner: Owner, home: Path) -> Iterator[Action]:
    """While a side has a server's folder, the home counts as installed."""

    def rename(folder: Path, kept: Path) -> None:
        with owner.acting():
            folder.rename(kept)

    for folder in filter(Path.exists, (home / "state" / f"{side}-server" for side in SIDES)):
        kept = folder.with_suffix(time.strftime(".%Y%m%d-%H%M%S"))
        yield Action(f"keep {folder} as {kept.name}", partial(rename, folder, kept))


def _prepare(site: Installation) -> None:
    home = site.home.prepare()
    for folder in home.known_folders().values():
        folder.check()
    durable.make_folder(home.root / "notes")  # the reader, which knows of no VAULT, looks for it
    private_folder(home)
    for side in SIDES:
        Connection(home.state(f"{side}-server")).prepare(site.port(side))
        with contextlib.suppress(FileExistsError):
            durable.write(home.root / f"{side}.toml", template(side).encode(), 0o600)


def _users(owner: Owner) -> Users:
    return Users(owner.uid, *(accounts.uid(side) or _NO_ACCOUNT for side in SIDES))


def _give_back(owner: Owner, paths: list[str]) -> Iterator[Action]:
    for path in paths:
        do = partial(folder_rights.give_back, [Path(path)], _users(owner), owner.gid)
        yield Action(f"give all of {path} back to {owner.name}", do)


def _stop(names: list[str]) -> Iterator[Action]:
    if written := [name for name in names if (UNITS / name).exists()]:
        yield _command("systemctl", "stop", *written)


def _remove(paths: Iterable[Path]) -> Iterator[Action]:
    for path in filter(Path.exists, paths):
        yield Action(f"remove {path}", path.unlink)


def _remove_own_folder() -> None:
    with contextlib.suppress(OSError):
        manifest.PATH.parent.rmdir()


def _write(path: Path, text: str, mode: int) -> Action:
    do = partial(durable.publish, path, text.encode(), key="install", replace=True, mode=mode)
    return Action(f"write {path}", do)


def _command(*command: str) -> Action:
    def run() -> None:
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            raise Failure(Code.CANNOT_INSTALL, f"{command[0]} failed: {done.stderr.strip()}")

    return Action(shlex.join(command), run)
