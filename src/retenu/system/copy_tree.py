"""Copies a folder durably, for a move that may cross file systems."""

import os
from pathlib import Path

from retenu.system import durable, untrusted_files


def copy_tree(source: Path, target: Path) -> None:
    """Give `target` every file of `source`, flushed to disk. It is safe to repeat."""
    durable.make_folder(target)
    with os.scandir(source) as listing:
        entries = [entry for entry in listing if not durable.is_scratch(entry.name)]
    for entry in entries:
        if entry.is_dir(follow_symlinks=False):
            copy_tree(source / entry.name, target / entry.name)
        else:
            copy_file(source / entry.name, target / entry.name)


def copy_file(source: Path, target: Path) -> None:
    try:
        with untrusted_files.open_regular(source) as file:
            if target.exists() and untrusted_files.sha256_at(target) == untrusted_files.sha256(
                file
            ):
                durable.sync_folder(target.parent)
                return
            file.seek(0)
            durable.publish(target, file, key="copy", replace=True)
    except untrusted_files.NotRegular as error:
        raise untrusted_files.NotRegular(f"{source} cannot be moved: {error}") from None
