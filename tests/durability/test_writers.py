"""Someone else acts while the filer is stopped at one of its steps."""

import contextlib

import pytest
from durability import promises
from durability.stories import BEES, duplicate, link
from durability.subject import FILE

from retenu.spool.drain import writer_lock
from support.web import essay


def while_stopped(stage, act, number, action):
    owner, seen = stage.rewind(act), []

    def at_step(step):
        seen.append(step)
        if len(seen) == number + 1:
            action(owner)

    ending = stage.subject.run(owner, act.command, at_step)
    assert len(seen) > number
    return owner, ending


def renames(act):
    return [n for n, step in enumerate(act.steps) if step.name == "rename"]


def second_filer_at_each_rename(stage):
    def second_filer(owner):
        with contextlib.suppress(writer_lock.Busy):
            owner.file()

    act = stage.rehearse(link)[-1]
    for number in renames(act):
        owner, ending = while_stopped(stage, act, number, second_filer)
        assert ending.code == 0, f"two writers: {ending.said}"
        promises.all_is_filed(owner, act.story.kinds, act.story.originals)


def test_second_filer_is_turned_away(stage):
    second_filer_at_each_rename(stage)


def test_second_filer_does_harm_once_the_lock_is_taken_out(stage, monkeypatch):
    real = writer_lock.hold
    monkeypatch.setattr(writer_lock, "hold", lambda path, **more: real(f"{path}.other", **more))
    with pytest.raises(AssertionError, match="two writers"):
        second_filer_at_each_rename(stage)


def test_card_of_a_launch_that_was_turned_away_is_filed_by_the_holder(stage):
    def deposit_and_launch(owner):
        owner.add(essay("Ants"))
        owner.read()
        with pytest.raises(writer_lock.Busy):
            owner.file()

    act = stage.rehearse(link)[-1]
    owner, _ = while_stopped(stage, act, len(act.steps) - 1, deposit_and_launch)
    promises.all_is_filed(owner, ["filed"] * 3)


def test_verify_sees_no_damage_in_mid_filing(stage):
    act = stage.rehearse(link)[-1]
    owner, found = stage.rewind(act), []

    def at_step(step):
        if "ledger" not in step.label:  # there, it would wait for the commit
            found.append(promises.damage(owner))

    assert stage.subject.run(owner, FILE, at_step).code == 0
    assert len(found) > 40 and not any(found)


def test_file_edited_in_mid_filing_is_not_lost(stage):
    edited = essay("Ants").encode()
    act = stage.rehearse(duplicate)[-1]
    move = next(n for n, x in enumerate(act.steps) if x.label == "rename inbox/dropped.txt")
    for number, step in enumerate(act.steps[: move + 1]):
        if step.name in ("mkdir", "rename") or "original" in step.label:
            owner, _ = while_stopped(
                stage, act, number, lambda x: (x.home.inbox / "dropped.txt").write_bytes(edited)
            )
            owner.run()
            assert [note.stem for note in owner.notes()] == ["Ants", "Bees"], step
            assert {BEES, edited} <= promises.bytes_in(owner.home.archive)
            promises.nothing_is_left(owner)
