"""A disk that keeps only what POSIX promises: what was synced, and any part of the rest."""

import os
from pathlib import Path


class Disk:
    def __init__(self, root):
        """All that lies under `root` now is taken to be safe."""
        self.root, self._synced, self._pins = root, {}, {}
        self._top = self._pin(root)
        for path in (root, *root.rglob("*")):
            self.sync(path)

    def sync(self, path):
        inode = self._pin(path)
        self._synced[inode] = self._now(inode)

    def after_a_cut(self):
        """Trees that the disk may hold, by what reached it although it was not synced."""
        trees = {"nothing": self._tree(self._top, False, False)}
        trees["names, but no bytes"] = self._tree(self._top, True, False)
        for area, inode in self._now(self._top).items():
            whole = dict(trees["nothing"]) | {area: self._tree(inode, True, True)}
            trees[f"only {area}"] = tuple(sorted(whole.items()))
        return trees

    def close(self):
        for descriptor in self._pins.values():
            os.close(descriptor)

    def _pin(self, path):
        """Kept open, so that its number is not given to another file."""
        inode = os.stat(path).st_ino
        if inode not in self._pins:
            self._pins[inode] = os.open(path, os.O_PATH)
        return inode

    def _path(self, inode):
        return Path(f"/proc/self/fd/{self._pins[inode]}")

    def _now(self, inode):
        path = self._path(inode)
        if path.is_dir():
            return {child.name: self._pin(child) for child in path.iterdir()}
        return path.read_bytes()

    def _tree(self, inode, names, contents):
        if not self._path(inode).is_dir():
            return self._now(inode) if contents else self._synced.get(inode, b"")
        listing = self._now(inode) if names else self._synced.get(inode, {})
        return tuple((name, self._tree(listing[name], names, contents)) for name in sorted(listing))


def plant(tree, path):
    if isinstance(tree, bytes):
        path.write_bytes(tree)
        return
    path.mkdir()
    for name, child in tree:
        plant(child, path / name)
