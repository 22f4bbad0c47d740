"""Checks for both sides. Each tries the real operation, in the process that needs the right."""

import grp
import os
import pwd
from collections.abc import Iterable
from pathlib import Path

from retenu.doctor.ask_worker import Check, attempted
from retenu.doctor.protections import missing_protections
from retenu.sandbox import confine
from retenu.settings import Settings
from retenu.system import durable
from retenu.system.errors import Code, Failure


def can_read(who: str, folder: Path, what: str) -> Check:
    def read() -> str:
        os.listdir(folder)
        return str(folder)

    return attempted(f"{who} reads {what}", read)._replace(folder=str(folder))


def can_write(who: str, folder: Path, what: str) -> Check:
    def write() -> str:
        durable.try_write(folder)
        return str(folder)

    return attempted(f"{who} writes in {what}", write)._replace(folder=str(folder))


def groups(who: str) -> Check:
    """Check that this process has its account's groups. It lacks any added since login."""
    name = f"{who}'s groups"
    try:
        account = pwd.getpwuid(os.geteuid())
    except KeyError:
        return Check(name, True, f"user {os.geteuid()} has no account")
    current = {os.getegid(), *os.getgroups()}
    lacking = set(os.getgrouplist(account.pw_name, account.pw_gid)) - current
    if not lacking or account.pw_uid == 0:
        return Check(name, True, f"it has all the groups of {account.pw_name}")
    return Check(
        name,
        False,
        f"{account.pw_name} is in {_group_names(lacking)}, but this process is not. "
        f"Restart the user's session manager (`sudo systemctl restart user@{account.pw_uid}`) or "
        "log in again, then restart the service: a user service restarted alone inherits the old "
        "groups",
    )


def confinement(who: str, settings: Settings, leaks: Iterable[str]) -> Check:
    """`leaks` is what a step managed to do. It is a fault unless a known gap explains it."""

    def verdict() -> str:
        gaps = missing_protections(settings)
        leaked = "; ".join(dict.fromkeys(leaks))
        if leaked and not (gaps or confine.gaps()):
            raise Failure(Code.UNCONFINED, f"a confined step could {leaked}")
        if gaps:
            return f"missing: {'; '.join(gaps)}" + (f". A step could {leaked}" if leaked else "")
        return "Landlock and seccomp refused every forbidden access"

    return attempted(f"{who}'s confinement", verdict)


def _group_names(ids: Iterable[int]) -> str:
    known = {group.gr_gid: group.gr_name for group in grp.getgrall()}
    return ", ".join(f"the group {known.get(id, id)}" for id in sorted(ids))
