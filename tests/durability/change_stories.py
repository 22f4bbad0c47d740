"""The ways to change a filed note. Each leaves the filer one job, and says what must come of it."""

import base64
import shutil
from pathlib import Path
from typing import NamedTuple

from durability import change_promises, promises
from durability.editor import Editor, notes_with
from durability.stories import WASPS
from durability.subject import FILE

from retenu.owner.amend import request_amendment
from retenu.owner.changes import request_change
from retenu.owner.redo.batch import Batch
from retenu.owner.status import request
from retenu.reader.lane import Reader
from retenu.spool.change_requests import Amendment, ChangeKind
from retenu.spool.drain.loop import drain
from support import forgetting
from support.model import SUMMARY
from support.owner import Owner
from support.pictures import picture
from support.web import page

HOME_1 = Path(__file__).parent.parent / "fixtures" / "home-1"
REASON, EDIT = "for the second talk", b"\nAn edit from before the change.\n"


class Change(NamedTuple):
    id: str
    words: tuple = ()  # what the note must hold in the end
    is_forgotten: bool = False


def copy_home_1(root):
    """With nothing left waiting in it."""
    owner = Owner(shutil.copytree(HOME_1, root))
    request(owner.home, "dismiss", [item.id for item in owner.status().held])
    owner.run()
    return owner


def redo(owner, id):
    assert [each.failure for each in Batch(owner.home, [id], id).top_up()] == [None]
    owner.read()


def _illustrated(owner):
    """A page with a picture, and a word of its own in each field."""
    address = f"data:image/png;base64,{base64.b64encode(picture()).decode()}"
    added = f'</p><p>The {forgetting.TEXT} lives here.</p><img src="{address}" alt="A hive">'
    html = page(forgetting.TITLE).replace("</p>", added, 1)
    owner.set(FIGURES="keep")
    owner.add(WASPS)
    id = owner.add(html, f"{forgetting.NAME}.html", why=forgetting.WHY).id
    assert owner.kinds() == ["filed"] * 2
    return id


def _edit(owner, id):
    (note,) = notes_with(owner, id)
    note.write_bytes(note.read_bytes() + EDIT)
    return id


def _amend(owner, id):
    """The highlight and the title change the kept copy too."""
    words = Amendment(title="Hives", reasons=[REASON], highlights=[f"The {forgetting.TEXT} lives"])
    request_amendment(owner.home, id, words)


def amendment(stage):
    id = _illustrated(stage.owner)
    _amend(stage.owner, id)
    return Change(id, (REASON,))


def amendment_of_edited_note(stage):
    id = _edit(stage.owner, _illustrated(stage.owner))
    _amend(stage.owner, id)
    return Change(id, (REASON, EDIT.decode()))


def repeat_with_a_reason(stage):
    id = forgetting.deposit(stage.owner).id
    stage.owner.run()
    forgetting.deposit(stage.owner, why=REASON)
    stage.owner.read()
    return Change(id, (REASON, forgetting.WHY))


def redo_of_format_1(stage):
    """It gains a readable copy beside its .txt."""
    stage.owner = copy_home_1(stage.folder / "home-1")
    id = stage.owner.outcomes()[0].id
    redo(stage.owner, id)
    return Change(id, ("for the talk in March",))


def redo_of_deleted_note(stage):
    id = _illustrated(stage.owner)
    notes_with(stage.owner, id)[0].unlink()
    redo(stage.owner, id)
    return Change(id, (forgetting.WHY,))


def late_synthesis(stage):
    owner = stage.owner
    owner.set(LLM_PROVIDER="ollama", LLM_URL=stage.model.url, LLM_MODEL="small", LLM_WHEN="after")
    id = forgetting.deposit(owner).id
    list(drain(Reader(owner.settings), by_hand=True))
    owner.file()
    owner.read()
    return Change(id, (SUMMARY,))


def forget(stage):
    id = _edit(stage.owner, _illustrated(stage.owner))
    request_change(stage.owner.home, ChangeKind.FORGET, id)
    return Change(id, (EDIT.decode(),), is_forgotten=True)


def restore(stage):
    change = forget(stage)
    stage.owner.run()
    request_change(stage.owner.home, ChangeKind.RESTORE, change.id)
    return change._replace(is_forgotten=False)


STORIES = [amendment, amendment_of_edited_note, repeat_with_a_reason, redo_of_format_1]
STORIES += [redo_of_deleted_note, late_synthesis, forget, restore]


class Replay:
    """Runs the filer's part of a story again and again, each time on a new copy of the home."""

    def __init__(self, stage, story, file_system=lambda step: None):
        self._stage, self._file_system, self.change = stage, file_system, story(stage)
        self.before = shutil.copytree(stage.owner.root, stage.folder / "before")
        self.steps = []
        self.rewind()
        ending = self.run(lambda number, step: self.steps.append(step))
        assert ending.code == 0, ending.said
        self.check()

    def rewind(self):
        self.owner = self._stage.rewind(self)
        self.editor = Editor(self.owner)

    def run(self, at_step=lambda number, step: None):
        seen = []

        def each_step(step):
            seen.append(step)
            return self._file_system(step) or at_step(len(seen) - 1, step)

        return self._stage.subject.run(self.owner, FILE, each_step)

    def recover(self):
        self.editor.finish()
        change_promises.nothing_typed_is_lost(self.owner, self.editor)
        change_promises.no_second_note(self.owner)
        assert not promises.damage(self.owner), "a crash is not damage"
        ending = self.run()
        assert ending.code == 0, ending.said
        self.check()

    def check(self):
        owner, (id, words, is_forgotten) = self.owner, self.change
        if is_forgotten:
            change_promises.note_is_forgotten(owner, id)
            outside = [x for x in forgetting.traces(owner.root) if f"forgotten/{id}" not in x]
            assert not outside, outside
            assert [result.kind for result in forgetting.restore(owner, id)] == ["restored"]
        change_promises.note_is_whole(owner, self.editor, id, words)
        change_promises.home_is_tidy(owner)
