"""The owner's account, and the system accounts that are created for the reader and the filer."""

import contextlib
import os
import pwd
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from retenu.system.errors import Code, Failure


@dataclass(frozen=True)
class Owner:
    uid: int
    gid: int
    name: str
    home_directory: Path  # the account's $HOME, not retenu's home

    @classmethod
    def of(cls, uid: int) -> "Owner":
        if uid == 0:
            message = "root cannot own the notes: run `sudo retenu install` from your own account"
            raise Failure(Code.CANNOT_INSTALL, message)
        try:
            account = pwd.getpwuid(uid)
        except KeyError:
            raise Failure(Code.CANNOT_INSTALL, f"user {uid} has no account") from None
        return cls(uid, account.pw_gid, account.pw_name, Path(account.pw_dir))

    @contextlib.contextmanager
    def impersonate(self) -> Iterator[None]:
        """Drop root's rights for the block, so that a planted link cannot make root write."""
        if os.geteuid() != 0:
            yield
            return
        gid, groups = os.getegid(), os.getgroups()
        try:
            os.initgroups(self.name, self.gid)
            os.setegid(self.gid)
            os.seteuid(self.uid)
            yield
        finally:
            os.seteuid(0)
            os.setegid(gid)
            os.setgroups(groups)


def name(side: str) -> str:
    return f"retenu-{side}"


def uid(side: str) -> int | None:
    """The uid of the side's account, or None if it has not been created yet."""
    try:
        account = pwd.getpwnam(name(side))
    except KeyError:
        return None
    if account.pw_gecos != _comment(side):
        message = f"an account named {name(side)} exists, and retenu did not make it"
        raise Failure(Code.CANNOT_INSTALL, message)
    return account.pw_uid


def useradd_command(side: str) -> list[str]:
    no_login = ["--no-create-home", "--home-dir", "/nonexistent", "--shell", "/usr/sbin/nologin"]
    return ["useradd", "--system", "--user-group", *no_login, "-c", _comment(side), name(side)]


def _comment(side: str) -> str:
    """The account's comment field, by which we recognise an account that we created."""
    return f"The {side} of retenu"
