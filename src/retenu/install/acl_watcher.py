"""Runs as the owner, and gives the sides their rights on files that come without them.

A file that is moved into the inbox, or copied from a private one, inherits nothing from the
folder. Nor does a settings file that an editor has replaced.
"""

import contextlib
import os
import sys
from pathlib import Path

import watchfiles

from retenu.home import Home
from retenu.install import folder_rights

_RESCAN_MILLISECONDS = 30_000


def keep(home: Home, users: folder_rights.Users) -> None:
    for rule in (*folder_rights.settings_rules(home), folder_rights.inbox_rule(home)):
        with contextlib.suppress(OSError):  # the side that lacks the right reports it
            folder_rights.apply(rule, users, depth=1)


def main(root: str, inbox: str, reader: str, filer: str) -> None:
    home = Home(Path(root), Path(inbox), Path(root, "notes"))
    users = folder_rights.Users(os.geteuid(), int(reader), int(filer))
    keep(home, users)
    for _ in watchfiles.watch(
        root,
        inbox,
        watch_filter=None,
        recursive=False,
        debounce=300,  # well within the quiet period, after which the reader would try the file
        rust_timeout=_RESCAN_MILLISECONDS,
        yield_on_timeout=True,
    ):
        keep(home, users)


if __name__ == "__main__":
    main(*sys.argv[1:])
