"""The `retenu-keeper` service: it runs as the owner, and adds access lists that files lack.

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
# Shorter than the time for which the reader leaves a new file alone, so the rights come first.
_DEBOUNCE_MILLISECONDS = 300


def restore_rights(home: Home, users: folder_rights.Users) -> None:
    for rule in (*folder_rights.settings_rules(home), folder_rights.inbox_rule(home)):
        with contextlib.suppress(OSError):  # the side that cannot open the file reports that
            folder_rights.apply(rule, users, depth=1)


def main(root: str, inbox: str, reader_uid: str, filer_uid: str) -> None:
    home = Home(Path(root), Path(inbox), Path(root, "notes"))
    users = folder_rights.Users(os.geteuid(), int(reader_uid), int(filer_uid))
    restore_rights(home, users)
    for _ in watchfiles.watch(
        root,
        inbox,
        watch_filter=None,
        recursive=False,
        debounce=_DEBOUNCE_MILLISECONDS,
        rust_timeout=_RESCAN_MILLISECONDS,
        yield_on_timeout=True,
    ):
        restore_rights(home, users)


if __name__ == "__main__":
    main(*sys.argv[1:])
