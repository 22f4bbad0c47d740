"""The owner's editor, which saves a note in each of the ways that real programs do."""

import errno
import itertools
import os

from retenu.home.signs_of_use import copy_id, markdown_files, note_id


def notes_with(owner, id):
    return [path for path in markdown_files(owner.home.vault) if note_id(path) == id]


def copies_of(owner, id):
    return [path for path in markdown_files(owner.home.vault) if copy_id(path) == id]


class Editor:
    def __init__(self, owner):
        self.owner = owner
        self.typed = {}  # by note id: each line that was saved in the note
        self.typed_in_copy = {}
        self.moved = set()  # the ids of the notes whose links may be broken by a move
        self._open, self._numbers = [], itertools.count()

    def act(self, action, id):
        """Does nothing if the file is not in the vault at this moment."""
        find = copies_of if action in COPY_ACTIONS else notes_with
        for path in find(self.owner, id)[:1]:
            action(self, path, id)

    def save_in_place(self, path, id):
        path.write_bytes(path.read_bytes() + self._type(self.typed, id))

    def save_by_rename(self, path, id, typed=None):
        self.finish()  # or this editor would itself unlink a file that is still to be written
        draft = path.with_name(".draft")
        draft.write_bytes(
            path.read_bytes() + self._type(self.typed if typed is None else typed, id)
        )
        draft.rename(path)

    def save_copy(self, path, id):
        self.save_by_rename(path, id, self.typed_in_copy)

    def open_and_wait(self, path, id):
        """It writes when `finish` is called, wherever the file is by then."""
        self._open.append((open(path, "ab"), id))  # noqa: SIM115

    def move(self, path, id):
        folder = self.owner.home.vault / f"Folder {next(self._numbers)}"
        folder.mkdir()
        path.rename(folder / "Renamed.md")
        self.moved.add(id)

    def finish(self):
        while self._open:
            file, id = self._open.pop()
            with file:
                file.write(self._type(self.typed, id))

    def _type(self, typed, id):
        line = f"\nMy own thought, number {next(self._numbers)}.\n".encode()
        typed.setdefault(id, []).append(line)
        return line


COPY_ACTIONS = [Editor.save_copy]
ACTIONS = [Editor.save_in_place, Editor.save_by_rename, Editor.open_and_wait, Editor.move]
ACTIONS += COPY_ACTIONS


def on_plain_file_system(step):
    """The errno where renames have no flags, as on NFS, and cannot leave a folder.

    That is so between two file systems, and everywhere under the Landlock of Linux 5.13 to 5.18.
    """
    call = step.call
    if call.target and os.path.dirname(call.target) != os.path.dirname(call.path):
        return errno.EXDEV
    return errno.EINVAL if call.has_flags else None
