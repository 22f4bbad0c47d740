"""Faults, power cuts and the owner's saves at each step of a change to a note."""

import contextlib
import errno
import os
import shutil

import pytest
from durability.change_stories import STORIES, Replay, amendment, forget, restore
from durability.disk import Disk, plant
from durability.editor import ACTIONS, Editor, on_plain_file_system
from durability.subject import KILL

FAULTS = [KILL, errno.ENOSPC, errno.EIO]
# For a longer run: 1 tries every case. Choose a prime, since faults and saves take turns.
ONE_IN = int(os.environ.get("CHANGE_CASES_ONE_IN", "0"))
real = pytest.mark.real
pytestmark = pytest.mark.timeout(3600 if ONE_IN else 300)


def ordinary(step):
    return None


CASES = [(story, ordinary) for story in STORIES]
CASES += [(story, on_plain_file_system) for story in (amendment, forget, restore)]


def some(cases, count):
    """About `count` of them, evenly spread. The stride is prime to the lists that take turns."""
    stride = ONE_IN or max(1, len(cases) // count)
    while not ONE_IN and not (stride % 2 and stride % 3 and stride % 5):
        stride += 1
    chosen = cases[stride // 2 :: stride]
    print(f"\n{len(chosen)} of {len(cases)} cases")
    return chosen


def touches_notes(step):
    return step.label.split()[1].startswith(("notes", "forgotten/N/notes", "state/ledger/replaced"))


@contextlib.contextmanager
def described(*case):
    try:
        yield
    except AssertionError as error:
        error.add_note(f"in the case {case}")
        raise


def numbered_steps(replay, wanted):
    """`replay.steps` lacks those that the file system refused, so they are counted anew."""
    found = []
    replay.rewind()
    replay.run(lambda number, step: found.append((number, step)))
    return [(number, step) for number, step in found if wanted(step)]


def suffer(replay, number, label, fault=None, action=None):
    """The owner acts just before the step, which then meets the fault."""
    fired = []

    def at_step(current, step):
        if current != number:
            return None
        fired.append(step.label)
        if action:
            replay.editor.act(action, replay.change.id)
        return fault

    replay.rewind()
    with described(number, label, fault, action):
        ending = replay.run(at_step)
        assert fired == [label], "it did not fire"
        assert (ending.code is None) == (fault == KILL)
        if ending.code:
            assert any(x in ending.said for x in ("disk-full", "io-error")), ending.said
        replay.recover()


@real
@pytest.mark.parametrize(("story", "file_system"), CASES)
def test_fault_at_any_step_of_a_change_loses_and_doubles_nothing(stage, story, file_system):
    replay = Replay(stage, story, file_system)
    # SQLite's own pages are covered by the stories of filing.
    steps = numbered_steps(replay, lambda x: "sqlite" not in x.label or x.name == "truncate")
    for number, step, fault in some([(*each, x) for each in steps for x in FAULTS], 2):
        suffer(replay, number, step.label, fault)


@real
@pytest.mark.parametrize(("story", "file_system"), CASES)
def test_save_at_any_step_is_kept_with_or_without_a_kill(stage, story, file_system):
    replay = Replay(stage, story, file_system)
    steps = numbered_steps(replay, lambda step: touches_notes(step) and step.name != "write")
    cases = [(*each, x, action) for each in steps for x in (None, KILL) for action in ACTIONS]
    for number, step, fault, action in some(cases, 3):
        suffer(replay, number, step.label, fault, action)


@real
@pytest.mark.parametrize("file_system", [ordinary, on_plain_file_system])
def test_save_just_before_the_note_is_swapped_is_kept(stage, file_system):
    replay = Replay(stage, amendment, file_system)

    def displaces_the_note(step):
        paths = (step.call.path, step.call.target)
        return step.name == "rename" and any(x.endswith("/notes/zorblax.md") for x in paths)

    number, step = numbered_steps(replay, displaces_the_note)[0]
    for action in ACTIONS:
        suffer(replay, number, step.label, None, action)


@real
def test_save_to_a_note_that_was_just_copied_back_makes_no_second_note(stage):
    replay = Replay(stage, restore, on_plain_file_system)

    def hides_the_kept_note(step):
        return step.call.path.endswith("/zorblax.md") and step.call.target.endswith(".moving")

    ((number, step),) = numbered_steps(replay, hides_the_kept_note)
    suffer(replay, number, step.label, None, Editor.save_by_rename)


@real
@pytest.mark.parametrize("story", STORIES)
def test_power_cut_during_a_change_loses_and_doubles_nothing(stage, story):
    replay, states, moves = Replay(stage, story), {}, []
    replay.rewind()
    with contextlib.closing(Disk(replay.owner.root)) as disk:

        def at_step(number, step):
            # A rename reaches the disk whole, which the model cannot tell across two folders.
            while moves:
                disk.sync(moves.pop())
            folders = {os.path.dirname(x) for x in (step.call.path, step.call.target)}
            if step.name == "rename" and len(folders) == 2:
                moves.extend(folders)
            if step.name == "fsync":
                for kept, tree in disk.after_a_cut().items():
                    states.setdefault(tree, f"before step {number}, {step.label}, keeping {kept}")
                disk.sync(step.path)

        assert replay.run(at_step).code == 0
        for kept, tree in disk.after_a_cut().items():
            states.setdefault(tree, f"at the end, keeping {kept}")
    for tree, when in some(list(states.items()), 2):
        shutil.rmtree(replay.owner.root)
        plant(tree, replay.owner.root)
        with described(when):
            replay.recover()
