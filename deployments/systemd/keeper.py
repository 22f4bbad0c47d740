"""Runs as the owner, and gives the sides their rights on files that come without them.

A file that is moved into the inbox, or copied from a private one, inherits nothing from the
folder. Nor does a settings file that an editor has replaced.
"""

import contextlib
import os
import sys
from pathlib import Path

import watchfiles

from retenu.deployments.systemd import folders
from retenu.spool.home import Home

_RESCAN_MILLISECONDS = 30_000


def keep(home: Home, users: folders.Users) -> None:
    for rule in (*folders.settings_rules(home), folders.inbox_rule(home)):
        with contextlib.suppress(OSError):  # the side that lacks the right reports it
            folders.apply(rule, users, depth=1)


def main(root: str, inbox: str, reader: str, filer: str) -> None:
    home = Home(Path(root), Path(inbox), Path(root, "notes"))
    users = folders.Users(os.geteuid(), int(reader), int(filer))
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
