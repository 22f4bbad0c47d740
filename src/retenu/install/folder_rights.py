"""What each side's account may do in each folder. The folders stay the owner's."""

import os
import stat
from collections.abc import Iterable
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from retenu.home import Home
from retenu.install import acl
from retenu.install.safe_walk import MAX_DEPTH, walk
from retenu.system.durable import is_scratch

TEMPLATE_SUFFIX = ".jinja"  # the filer may read such files at the top of the home


class Access(IntEnum):
    """What an account may do, as the bits of an access list. Each includes the one before."""

    NOTHING = 0
    PASS = acl.ENTER  # go through a folder without listing it
    READ = acl.ENTER | acl.READ
    WRITE = acl.ENTER | acl.READ | acl.WRITE


NOTHING, PASS, READ, WRITE = Access.NOTHING, Access.PASS, Access.READ, Access.WRITE


class Users(NamedTuple):
    """The uids of the three accounts."""

    owner: int
    reader: int
    filer: int


class Rule(NamedTuple):
    path: Path
    reader: Access
    filer: Access
    private: bool = True  # if true, other accounts lose their rights; if false, they keep them

    @property
    def is_pass_through(self) -> bool:
        """The sides only go through this folder, so its contents have rules of their own."""
        return self.reader == PASS


def rules(home: Home) -> list[Rule]:
    vaults = dict.fromkeys((home.root / "notes", home.vault))
    return [
        Rule(home.root, PASS, PASS),
        Rule(home.root / "state", PASS, PASS),
        *settings_rules(home),
        inbox_rule(home),
        Rule(home.requests, READ, WRITE),
        Rule(home.exchange, WRITE, WRITE),
        Rule(home.archive, NOTHING, WRITE),
        Rule(home.forgotten, NOTHING, WRITE),
        *(Rule(vault, NOTHING, WRITE, private=False) for vault in vaults),
        Rule(home.ledger.parent, NOTHING, WRITE),
        Rule(home.state("reader"), WRITE, NOTHING),
        Rule(home.state("reader-server"), WRITE, NOTHING),
        Rule(home.state("filer"), NOTHING, WRITE),
        Rule(home.state("filer-server"), NOTHING, WRITE),
        Rule(home.state("owner"), NOTHING, NOTHING),
    ]


def settings_rules(home: Home) -> list[Rule]:
    root = home.root
    filers = [root / "filer.toml", *sorted(root.glob(f"*{TEMPLATE_SUFFIX}"))]
    return [
        Rule(root / "reader.toml", READ, NOTHING),
        *(Rule(x, NOTHING, READ) for x in filers if not x.is_dir()),
    ]


def inbox_rule(home: Home) -> Rule:
    # The filer needs to write in the inbox in order to remove deposits from it.
    return Rule(home.inbox, READ, WRITE, private=False)


def apply(rule: Rule, users: Users, depth: int = MAX_DEPTH) -> None:
    """Set the rights on the owner's files. Call it as the owner.

    Files that a side created are skipped: they inherited their rights from their folder.
    """
    rights = {users.owner: WRITE, users.reader: rule.reader, users.filer: rule.filer}
    if rule.reader == rule.filer == NOTHING:
        rights, depth = {}, 0
    for file in walk(rule.path, _may_be_shared, 0 if rule.is_pass_through else depth):
        status = os.fstat(file)
        # Through a hard link, the rights would reach a file outside this folder.
        has_hard_links = stat.S_ISREG(status.st_mode) and status.st_nlink > 1
        if status.st_uid == users.owner and not has_hard_links:
            acl.grant(file, rights, private=rule.private, inherited=not rule.is_pass_through)


def give_back(paths: Iterable[Path], users: Users, group: int) -> None:
    """Give the owner the files that the sides created, and revoke the sides' rights. Needs root."""
    for path in paths:
        for file in walk(path, lambda name: True):
            uid = os.fstat(file).st_uid
            if uid in (users.reader, users.filer):
                os.fchown(file, users.owner, group)
            if uid in users:
                acl.revoke(file, users)


def _may_be_shared(name: str) -> bool:
    """Other programs' hidden files are not shared, since `.git` and `.obsidian` hold code."""
    return is_scratch(name) or not name.startswith(".")
