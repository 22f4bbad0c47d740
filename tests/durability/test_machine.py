"""Deposits, edits, faults, retries and rival runs in any order, against a model of the outcome."""

import contextlib
import errno
import itertools

import pytest
from durability import promises
from durability.stories import NOISE
from durability.subject import FILE, KILL, KILL_CALLER, READ
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from retenu.filer.verify import run_steps
from retenu.owner.status import request
from retenu.spool.drain.loop import Busy
from support.web import essay, page

TITLES = st.sampled_from(["Bees", "Ants", "Moths"])
PAGES = ["Oaks", "Elms", "Limes"]
FAULTS = st.sampled_from([KILL, KILL_CALLER, errno.ENOSPC, errno.EIO])
# Drawn evenly: integers() would favour the first few steps.
STEPS = st.randoms(use_true_random=True).map(lambda random: random.randrange(90))


class Memory(RuleBasedStateMachine):
    def __init__(self, stage, root, fired):
        super().__init__()
        self.fired = fired
        self.subject, self.web, self.owner = stage.subject, stage.web, stage.owner_of(root)
        self.owed = set()  # the titles that must get a note
        self.added = []  # the ids that `add` gave
        self.dropped = None  # the title in the inbox's one dropped file
        self.theirs = {}  # each note as the owner left it; None if deleted
        self.faults = 0

    @initialize(title=TITLES, fault=FAULTS, step=STEPS)
    def begin(self, title, fault, step):
        """Hypothesis leaves some rules out of each history, but none should go without a fault."""
        self.crash(title, FILE, fault, step)

    @rule(title=TITLES, read=st.booleans())
    def deposit(self, title, read):
        """With three titles, most are repeats."""
        self.added.append(self.owner.add(essay(title)).id)
        self.owed.add(title)
        if read:
            self.owner.read()

    @rule(titles=st.lists(st.sampled_from(PAGES), min_size=1, max_size=2, unique=True))
    def deposit_links(self, titles):
        self.added.append(self.owner.add("\n".join(self.web.url(f"/{x}") for x in titles)).id)
        self.owed.update(titles)
        self.owner.read()

    @rule(title=TITLES)
    def drop_or_edit(self, title):
        path = self.owner.home.inbox / "dropped.txt"
        if self.dropped and not path.exists():
            self.owed.add(self.dropped)
        path.write_text(essay(title))
        self.dropped = title
        self.owner.read()

    @precondition(lambda self: self.filed_notes())
    @rule(pick=st.integers(0, 5), delete=st.booleans())
    def edit_note(self, pick, delete):
        notes = self.filed_notes()
        note = notes[pick % len(notes)]
        self.theirs[note] = None if delete else b"My own words. " + note.read_bytes()
        note.unlink() if delete else note.write_bytes(self.theirs[note])

    @rule(title=TITLES, side=st.sampled_from([FILE, FILE, FILE, READ]), fault=FAULTS, step=STEPS)
    def crash(self, title, side, fault, step):
        if self.faults == 4:  # six in a row would hold a deposit, and rightly so
            self.run()
        if side == READ or not promises.visible(self.owner.home.exchange):
            self.deposit(title, read=side == FILE)
        count = itertools.count(0)
        target = step % 14 if side == READ else step

        def at_step(step):
            is_page = step.name == "write" and "sqlite" in step.label
            if is_page or next(count) != target:
                return None
            self.fired.append(fault)
            return fault

        self.subject.run(self.owner, side, at_step)
        self.faults += 1

    @rule(title=TITLES, step=STEPS)
    def run_twice_at_once(self, title, step):
        self.deposit(title, read=True)
        count = itertools.count(0)

        def at_step(seen):
            if "ledger" not in seen.label and next(count) == step % 40:
                self.owner.read()
                with contextlib.suppress(Busy):
                    self.owner.file()

        assert self.subject.run(self.owner, FILE, at_step).code == 0

    @rule()
    def retry(self):
        request(self.owner.home, "retry", [])
        self.owner.read(by_hand=False)
        self.owner.file(by_hand=False)
        assert not self.owner.status().items

    @rule()
    def deposit_noise_and_dismiss_it(self):
        deposit = self.owner.add(NOISE, "noise.bin")
        self.added.append(deposit.id)
        request(self.owner.home, "dismiss", [deposit.id])

    @rule()
    def lose_the_ledger(self):
        self.owner.home.ledger.unlink(missing_ok=True)
        run_steps.rebuild(self.owner.settings)

    @rule()
    def run(self):
        assert not [result for result in self.owner.run() if result.failed]
        self.faults = 0
        outcomes = self.owner.outcomes()
        written = [each for each in outcomes if each.has_own_note]
        assert {each.title for each in written} >= self.owed | {self.dropped} - {None}
        assert len({each.title for each in written}) == len(written)
        for each in written:
            note = self.owner.root / each.note
            kept = self.owner.home.archive / each.archive / "note.md"
            assert note in self.theirs or note.read_bytes() == kept.read_bytes()
        for id in self.added:
            assert sum(each.deposit == id for each in outcomes) == 1
        promises.nothing_is_left(self.owner)

    @invariant()
    def no_note_is_doubled_or_overwritten(self):
        assert not [note for note in self.owner.notes() if note.stem.endswith(")")]
        for note, content in self.theirs.items():
            assert (note.read_bytes() if note.exists() else None) == content

    def filed_notes(self):
        written = (self.owner.root / x.note for x in self.owner.outcomes() if x.has_own_note)
        return sorted(note for note in written if note.exists())

    def teardown(self):
        self.run()
        self.no_note_is_doubled_or_overwritten()


@pytest.mark.parametrize("examples", [6, pytest.param(30, marks=pytest.mark.real)])
def test_any_history_gives_each_text_one_note(stage, examples):
    for title in PAGES:
        stage.web.serve(f"/{title}", page(title))
    fired = []
    roots = (stage.folder / f"home {n}" for n in itertools.count())

    @seed(examples)
    def machine():
        return Memory(stage, next(roots), fired)

    run_state_machine_as_test(
        machine,
        settings=settings(
            max_examples=examples,
            stateful_step_count=12,
            deadline=None,
            database=None,
            phases=[Phase.generate],  # shrinking would take minutes; the steps are printed anyway
            suppress_health_check=list(HealthCheck),
        ),
    )
    assert len(fired) >= examples
    print(f"\n{examples} histories: {len(fired)} faults")
