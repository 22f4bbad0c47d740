"""Checks that both sides make, from inside the process concerned and by really trying."""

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

    return attempted(f"{who} reads {what}", read)


def can_write(who: str, folder: Path, what: str) -> Check:
    def write() -> str:
        durable.try_write(folder)
        return str(folder)

    return attempted(f"{who} writes in {what}", write)


def groups(who: str) -> Check:
    """A process keeps the groups that it, or whatever started it, had at its start."""
    name = f"{who}'s groups"
    try:
        account = pwd.getpwuid(os.geteuid())
    except KeyError:
        return Check(name, True, f"user {os.geteuid()} has no account")
    held = {os.getegid(), *os.getgroups()}
    lacking = set(os.getgrouplist(account.pw_name, account.pw_gid)) - held
    if not lacking or account.pw_uid == 0:
        return Check(name, True, f"it has all the groups of {account.pw_name}")
    return Check(
        name,
        False,
        f"{account.pw_name} is in {_names(lacking)}, but this process is not. Restart the user's "
        f"session manager (`sudo systemctl restart user@{account.pw_uid}`) or log in again, then "
        "restart the service: a user service restarted alone inherits the old groups",
    )


def confinement(who: str, settings: Settings, leaks: Iterable[str]) -> Check:
    def judge() -> str:
        gaps, found = missing_protections(settings), "; ".join(dict.fromkeys(leaks))
        if found and not (gaps or confine.gaps()):
            raise Failure(Code.UNCONFINED, f"a confined step could {found}")
        if gaps:
            return f"missing: {'; '.join(gaps)}" + (f". A step could {found}" if found else "")
        return "Landlock and seccomp refused every canary"

    return attempted(f"{who}'s confinement", judge)


def _names(ids: Iterable[int]) -> str:
    known = {group.gr_gid: group.gr_name for group in grp.getgrall()}
    return ", ".join(f"the group {known.get(id, id)}" for id in sorted(ids))
