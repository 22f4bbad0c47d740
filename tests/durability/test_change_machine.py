"""Deposits, edits, moves, amendments, redos, forgets, restores and kills, in a seeded order."""

import errno
import itertools
import os
import random
from dataclasses import dataclass, field

import pytest
from durability import change_promises
from durability.change_stories import copy_home_1, redo
from durability.editor import ACTIONS, Editor, notes_with, on_plain_file_system
from durability.subject import FILE, KILL, KILL_CALLER

from retenu.filer.verify import run_steps
from retenu.owner.amend import request_amendment
from retenu.owner.changes import request_change
from retenu.records import scan_archive
from retenu.spool.change_requests import Amendment, ChangeKind
from support.web import essay

HISTORIES, MOVES = int(os.environ.get("CHANGE_HISTORIES", "4")), 12
FAULTS = [KILL, KILL, KILL_CALLER, errno.ENOSPC, errno.EIO]
MAX_FAULTS_IN_A_ROW = 4  # six would hold a request, and rightly so


@dataclass
class Expected:
    text: str | None = None  # None for a note of the old home
    reasons: list = field(default_factory=list)  # all that the owner gave
    shown: list = field(default_factory=list)  # those that the note must hold
    is_forgotten: bool = False
    is_deleted: bool = False


class History:
    def __init__(self, subject, owner, seed):
        self.subject, self.owner, self.editor = subject, owner, Editor(owner)
        self.random, self.numbers = random.Random(seed), itertools.count()
        self.file_system = on_plain_file_system if seed % 4 == 3 else lambda step: None
        self.notes = {each.id: Expected() for each in owner.outcomes() if each.has_own_note}
        self.log, self.faults = [], 0
        self.only, self.is_cut_short = None, False  # see `overlap`

    def play(self):
        self.deposit()
        moves = [self.amend] * 4 + [self.edit, self.redo, self.forget, self.restore] * 2
        moves += [self.deposit, self.repeat, self.delete, self.lose_the_ledger]
        moves += [self.overlap] * 4
        for _ in range(MOVES):
            move = self.random.choice(moves)
            self.log.append(move.__name__)
            move()
        self.check()
        while self.choose(is_forgotten=True):
            self.restore()

    def choose(self, **state):
        ids = (id for id, x in self.notes.items() if state.items() <= vars(x).items())
        id = self.random.choice([id for id in ids if self.only in (None, id)] or [None])
        self.log.append(id)
        return id

    def reason(self, id):
        reason, note = f"reason number {next(self.numbers)} of mine", self.notes[id]
        note.reasons.append(reason)
        if not note.is_deleted:
            note.shown.append(reason)
        return reason

    def deposit(self):
        """All have the same title, so that a forgotten note's name is soon taken."""
        text = essay("Bees", seed=f"source {next(self.numbers)}")
        id = self.owner.add(text).id
        self.notes[id] = Expected(text)
        self.owner.read()
        self.work()

    def repeat(self):
        if (id := self.choose(is_forgotten=False)) and self.notes[id].text:
            self.owner.add(self.notes[id].text, why=self.reason(id))
            self.owner.read()
            self.work(id)

    def edit(self):
        if id := self.choose(is_forgotten=False):
            self.act(id)

    def delete(self):
        if id := self.choose(is_forgotten=False, is_deleted=False):
            self.editor.finish()
            self.work()
            notes_with(self.owner, id)[0].unlink()
            self.editor.typed.pop(id, None)
            self.notes[id].is_deleted, self.notes[id].shown = True, []

    def amend(self):
        if not (id := self.choose(is_forgotten=False)):
            return
        (outcome,) = (each for each in self.owner.outcomes() if each.id == id)
        folder = scan_archive.folder_of(self.owner.home.archive, outcome)
        passage = self.random.choice(scan_archive.kept_text(folder, outcome).split(". ")[1:-1])
        number = next(self.numbers)
        more = [{}, {"title": f"Title {number}"}, {"tags": [f"tag{number}"]}]
        more += [{"highlights": [passage]}]
        words = Amendment(reasons=[self.reason(id)], **self.random.choice(more))
        request_amendment(self.owner.home, id, words)
        self.work(id)

    def redo(self):
        if id := self.choose(is_forgotten=False):
            redo(self.owner, id)
            note = self.notes[id]
            if note.is_deleted:
                note.is_deleted, note.shown = False, list(note.reasons)
            self.work(id)

    def forget(self):
        if id := self.choose(is_forgotten=False):
            request_change(self.owner.home, ChangeKind.FORGET, id)
            self.notes[id].is_forgotten = True
            self.work(id)

    def restore(self):
        if id := self.choose(is_forgotten=True):
            request_change(self.owner.home, ChangeKind.RESTORE, id)
            self.notes[id].is_forgotten = False
            self.work(id)

    def overlap(self):
        """A second request comes while a fault has left the first, for the same note, half done."""
        if not (id := self.choose(is_deleted=False)):
            return
        pairs = [(self.restore, self.forget), (self.restore, self.deposit)]
        if not self.notes[id].is_forgotten:
            pairs = [(self.forget, self.restore), (self.forget, self.deposit)]
            pairs += itertools.product(
                (self.amend, self.redo), (self.amend, self.redo, self.forget)
            )
        first, second = self.random.choice(pairs)
        self.log += [first.__name__, second.__name__]
        self.only, self.is_cut_short = id, True
        first()
        self.is_cut_short = False
        second()
        self.only = None

    def lose_the_ledger(self):
        self.owner.home.ledger.unlink(missing_ok=True)
        run_steps.rebuild(self.owner.settings)

    def act(self, id):
        action = self.random.choice(ACTIONS)
        self.log.append(action.__name__)
        self.editor.act(action, id)

    def work(self, id=None):
        """The filer meets faults and saves, and is then left to finish."""
        if self.is_cut_short:
            self.disturbed_run(id)
            return
        for _ in range(self.random.randrange(MAX_FAULTS_IN_A_ROW)):
            self.disturbed_run(id)
            change_promises.nothing_typed_is_lost(self.owner, self.editor)
            change_promises.no_second_note(self.owner)
            if self.random.random() < 0.15:
                self.log.append("lose_the_ledger")
                self.lose_the_ledger()
        self.editor.finish()
        ending = self.subject.run(self.owner, FILE, self.file_system)
        assert ending.code == 0, ending.said
        self.check()

    def disturbed_run(self, id):
        fault, steps = self.random.choice(FAULTS), itertools.count()
        fault_at, save_at = self.random.randrange(120), self.random.randrange(80)

        def at_step(step):
            if refusal := self.file_system(step):
                return refusal
            number = None if "sqlite" in step.label and step.name == "write" else next(steps)
            if id and number == save_at:
                self.log.append(step.label)
                self.act(id)
            if number != fault_at:
                return None
            self.log.append(f"{fault} at {step.label}")
            self.faults += 1
            return fault

        self.subject.run(self.owner, FILE, at_step)

    def check(self):
        self.editor.finish()
        outcomes = {each.id: each for each in self.owner.outcomes()}
        for id, note in self.notes.items():
            if note.is_forgotten:
                change_promises.note_is_forgotten(self.owner, id)
                continue
            assert [x for x in outcomes[id].all_reasons if x.endswith("of mine")] == note.reasons
            if note.is_deleted:
                assert notes_with(self.owner, id) == []
            else:
                change_promises.note_is_whole(self.owner, self.editor, id, note.shown)
        assert {id for id, each in outcomes.items() if each.has_own_note} <= self.notes.keys()
        change_promises.nothing_typed_is_lost(self.owner, self.editor)
        change_promises.home_is_tidy(self.owner)


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.real) for n in range(1, HISTORIES))]
)
def test_any_history_keeps_one_note_for_each_source_and_every_byte(stage, seed):
    root = stage.folder / "home"
    owner = stage.owner_of(root) if seed % 3 == 1 else copy_home_1(root)
    history = History(stage.subject, owner, seed)
    try:
        history.play()
    except Exception as error:
        error.add_note(f"after {history.log}")
        raise
    print(f"\nhistory {seed}: {history.faults} faults")
