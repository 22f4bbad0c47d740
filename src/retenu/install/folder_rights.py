"""What each side's account may do in each folder. The folders stay the owner's."""

import os
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from retenu.home import Home
from retenu.install import acl
from retenu.install.safe_walk import walk
from retenu.system.durable import is_scratch

NOTHING, PASS = 0, acl.ENTER
READ = PASS | acl.READ
WRITE = READ | acl.WRITE
WORDS = {NOTHING: "nothing", PASS: "pass", READ: "read", WRITE: "write"}


class Users(NamedTuple):
    owner: int
    reader: int
    filer: int


class Rule(NamedTuple):
    path: Path
    reader: int
    filer: int
    private: bool = True  # closed to every other account, where otherwise its mode is kept

    @property
    def is_passage(self) -> bool:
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
    return [Rule(root / "reader.toml", READ, NOTHING), Rule(root / "filer.toml", NOTHING, READ)]


def inbox_rule(home: Home) -> Rule:
    # To remove from a folder takes the right to write in it.
    return Rule(home.inbox, READ, WRITE, private=False)


def apply(rule: Rule, users: Users, depth: int = 100) -> None:
    """Run as the owner. What a side has made got its rights from its folder."""
    rights = {users.owner: WRITE, users.reader: rule.reader, users.filer: rule.filer}
    if rule.reader == rule.filer == NOTHING:
        rights, depth = {}, 0
    for file in walk(rule.path, _is_ours, 0 if rule.is_passage else depth):
        status = os.fstat(file)
        has_other_names = stat.S_ISREG(status.st_mode) and status.st_nlink > 1
        if status.st_uid == users.owner and not has_other_names:
            acl.grant(file, rights, private=rule.private, inherited=not rule.is_passage)


def give_back(paths: Iterable[Path], users: Users, group: int) -> None:
    """Run as root: what the sides made becomes the owner's, and the sides' rights go."""
    for path in paths:
        for file in walk(path, lambda name: True):
            uid = os.fstat(file).st_uid
            if uid in (users.reader, users.filer):
                os.fchown(file, users.owner, group)
            if uid in users:
                acl.revoke(file, users)


def _is_ours(name: str) -> bool:
    """Not a vault's `.git` or `.obsidian`: programs run what is in those."""
    return is_scratch(name) or not name.startswith(".")
