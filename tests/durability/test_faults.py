"""Kills the code at a durable step, or fails that step, then lets it recover."""

import errno
import os
from collections import Counter

import pytest
from durability import promises
from durability.stories import STORIES, dismissal, link, summarised_link
from durability.subject import FILE, KILL, KILL_CALLER

FAULTS = [KILL, errno.ENOSPC, errno.EIO]
FAULTS_PER_STEP = int(os.environ.get("FAULTS_PER_STEP", "0"))


def faults_at(story, number):
    """All three in `link`. Elsewhere they take turns, by default at one step in five."""
    count = 3 if story is link else FAULTS_PER_STEP or number % 5 == 0
    return [FAULTS[(number + turn) % 3] for turn in range(count)]


def is_turning_point(step):
    """It changes what the next run sees. SQLite commits by truncating its journal."""
    named = step.name == "remove" and step.exists and "trial" not in step.label
    return named or step.name in ("rename", "truncate")


def suffer(stage, act, number, fault, rebuild=False):
    owner = stage.rewind(act)
    step, ending = stage.subject.inject(owner, act.command, number, fault)
    try:
        assert step and step.label == act.steps[number].label, "the fault did not fire"
        if fault == KILL:
            assert ending.code is None
        elif fault == KILL_CALLER:
            assert ending.code is None or "killed by SIGKILL" in ending.said
        elif ending.code:
            the_reason_is_told(owner, act, ending)
        assert not promises.damage(owner), "a crash is not damage"
        stage.recover(owner, act, acknowledged=ending.code == 0, rebuild=rebuild)
    except AssertionError as error:
        error.add_note(f"{fault} at step {number} of {act.command[0]}: {step}\n{ending}")
        raise


def the_reason_is_told(owner, act, ending):
    assert "disk-full" in ending.said or "io-error" in ending.said
    status = owner.status()
    assert not [item for item in status.held if item.code in ("crashed", "invalid-card")]
    cards = promises.visible(owner.home.exchange)
    # The reader is done with a deposit once it has a card, and the filer once it has none.
    left = [x for x in status.waiting if (f"{x.id}.card" in cards) == (act.command == FILE)]
    if left and "waiting " in ending.said:
        assert {item.code for item in status.waiting} & {"disk-full", "io-error"}
    if act.command[0] == "add" and promises.visible(owner.home.inbox):
        assert "it is in the inbox" in ending.said


# `make test` has time for the stories of a link only.
MARKED_STORIES = [
    pytest.param(story, marks=() if story in (link, summarised_link) else pytest.mark.real)
    for story in STORIES
]


@pytest.mark.parametrize("story", MARKED_STORIES)
def test_fault_at_each_turning_point_loses_and_doubles_nothing(stage, story):
    acts = stage.rehearse(story)
    # Filing is the same in most stories, and so is reading in all but the model's.
    for act in {link: acts, summarised_link: acts[:-1]}.get(story, acts[-1:]):
        points = [n for n, step in enumerate(act.steps) if is_turning_point(step)]
        for turn, number in enumerate(points):
            suffer(stage, act, number, [KILL, errno.ENOSPC, KILL_CALLER, errno.EIO][turn % 4])


@pytest.mark.real
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("story", STORIES)
def test_fault_at_any_step_loses_and_doubles_nothing(stage, story):
    fired = Counter()
    for act in stage.rehearse(story):
        for number, step in enumerate(act.steps):
            fired.update(steps=1, sqlite="sqlite" in step.label)
            for fault in faults_at(story, number):
                suffer(stage, act, number, fault)
                fired.update(faults=1)
    print(f"\n{story.__name__}: {dict(fired)}")


@pytest.mark.parametrize(
    "story",
    [link, *(pytest.param(x, marks=pytest.mark.real) for x in STORIES if x is not link)],
)
def test_ledger_lost_in_mid_filing_is_rebuilt_and_doubles_nothing(stage, story):
    act = stage.rehearse(story)[-1]
    for number, step in enumerate(act.steps):
        if is_turning_point(step):
            suffer(stage, act, number, KILL, rebuild=True)


@pytest.mark.parametrize("story", [link, dismissal])
def test_disk_that_stays_full_is_reported_and_costs_nothing(stage, story):
    """From one step on, all that needs space fails, the failure record included."""
    act = stage.rehearse(story)[-1]
    for first in (n for n, step in enumerate(act.steps) if step.name in ("rename", "mkdir")):
        owner, seen = stage.rewind(act), []

        def full(step, seen=seen, first=first):
            seen.append(step)
            return errno.ENOSPC if len(seen) > first and step.name != "remove" else None

        ending = stage.subject.run(owner, act.command, full)
        assert ending.code == 1 and "No space left" in ending.said, (seen[first], ending)
        stage.recover(owner, act, acknowledged=False)


def test_note_is_found_even_if_the_ledger_forgot_that_it_began(stage):
    """As after a kill just before the commit's last fsync, and then a power cut."""
    act = stage.rehearse(link)[-1]
    written = max(n for n, step in enumerate(act.steps) if step.label == "fsync notes")
    owner = stage.rewind(act)
    earlier = owner.home.ledger.read_bytes()
    stage.subject.inject(owner, FILE, written, KILL)
    assert len(owner.notes()) == 2
    owner.home.ledger.write_bytes(earlier)
    stage.recover(owner, act, acknowledged=True)


def test_scratch_of_a_killed_add_is_swept_once_it_is_stale(stage):
    act = stage.rehearse(link)[0]
    owner = stage.rewind(act)
    stage.subject.inject(owner, act.command, len(act.steps) - 2, KILL)
    assert owner.run() == []
    (scratch,) = owner.home.inbox.iterdir()
    os.utime(scratch, (0, 0))
    owner.run()
    assert owner.left() == []
