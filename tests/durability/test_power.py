"""Cuts the power before each fsync and at the end, on a model of a disk."""

import shutil
from contextlib import closing

import pytest
from durability.disk import Disk, plant
from durability.stories import dismissal, first_file, link, summarised_link
from durability.subject import SKIP


def cut_everywhere(stage, act, without=lambda step: False):
    """Recover from each distinct state. The fsyncs that `without` picks are taken out."""
    owner, states, skipped = stage.rewind(act), {}, []
    with closing(Disk(owner.root)) as disk:

        def at_step(step):
            if step.name != "fsync":
                return None
            if without(step):
                skipped.append(step)
                return SKIP
            for kept, tree in disk.after_a_cut().items():
                states.setdefault((tree, False), f"before {step.label}, keeping {kept}")
            return disk.sync(step.path)

        assert stage.subject.run(owner, act.command, at_step).code == 0
        for kept, tree in disk.after_a_cut().items():
            states.setdefault((tree, True), f"at the end, keeping {kept}")
    for (tree, acknowledged), when in reversed(states.items()):
        shutil.rmtree(owner.root)
        plant(tree, owner.root)
        try:
            stage.recover(owner, act, acknowledged)
        except Exception as error:
            raise PowerCutHurt(f"{act.command[0]}, {when}; {len(skipped)} skipped") from error
    return len(states)


class PowerCutHurt(Exception):
    pass


@pytest.mark.parametrize(
    "story",
    [
        link,
        *(
            pytest.param(x, marks=pytest.mark.real)
            for x in (first_file, dismissal, summarised_link)
        ),
    ],
)
def test_power_cut_loses_and_doubles_nothing(stage, story):
    cuts = sum(cut_everywhere(stage, act) for act in stage.rehearse(story))
    print(f"\n{story.__name__}: {cuts} states")


@pytest.mark.parametrize(
    ("act", "label"),
    [
        (0, "inbox/.retenu-N.tmp/deposit.json"),
        (0, "inbox/.retenu-N.tmp"),
        (0, "inbox"),
        (1, "state/reader/stages/N/download"),
        (1, "exchange/.retenu-N.tmp/card.json"),
        (1, "exchange/.retenu-N.tmp/text.txt"),
        (1, "exchange/.retenu-N.tmp/download"),
        (1, "exchange/.retenu-N.tmp"),
        (2, "archive/N-N-N/.retenu-N.tmp/original.html"),
        (2, "archive/N-N-N/.retenu-N.tmp"),
        (2, "archive/N-N-N"),
        (2, "notes/sources/.retenu-N.tmp"),
        (2, "notes/sources"),
        (2, "notes/.retenu-N.tmp"),
        (2, "notes"),
        (2, "state/ledger/ledger.sqlite"),
        (2, "inbox"),
    ],
)
def test_power_cut_hurts_once_an_fsync_is_taken_out(stage, act, label):
    with pytest.raises(PowerCutHurt, match=r"; [1-9]\d* skipped"):
        cut_everywhere(stage, stage.rehearse(link)[act], lambda s: s.label == f"fsync {label}")
