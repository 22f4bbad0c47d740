"""Kills `forget` and `restore` at each step that changes what the next run sees."""

import shutil

import pytest
from durability import promises
from durability.subject import FILE, KILL
from durability.test_faults import is_turning_point

from retenu.filer.verify.rebuild_ledger import rebuild
from retenu.owner.changes import request_change
from retenu.spool.change_requests import ChangeKind
from support.forgetting import delete_folder, deposit, forget, ledger_contents, traces
from support.owner import Owner

pytestmark = pytest.mark.real


def files(*folders):
    return {x: x.read_bytes() for folder in folders for x in folder.rglob("*") if x.is_file()}


@pytest.mark.parametrize("kind", [ChangeKind.FORGET, ChangeKind.RESTORE])
def test_a_kill_and_then_a_rebuild_change_nothing_of_the_end(subject, memory, kind):
    owner = Owner(memory / "home")
    id = deposit(owner).id
    owner.run()
    deposit(owner)
    owner.run()
    rebuild(owner.home)
    kept = (owner.home.vault, owner.home.archive, owner.home.forgotten)
    filed = files(*kept), ledger_contents(owner)
    if kind == ChangeKind.RESTORE:
        forget(owner, id)
    request_change(owner.home, kind, id)
    saved = shutil.copytree(owner.root, memory / "saved")

    def rewind():
        shutil.rmtree(owner.root)
        shutil.copytree(saved, owner.root)
        owner.home.prepare()

    rewind()
    points = [n for n, step in enumerate(subject.steps(owner, FILE)) if is_turning_point(step)]
    assert len(points) > 10
    for turn, number in enumerate(points):
        rewind()
        step, ending = subject.inject(owner, FILE, number, KILL)
        assert ending.code is None and not promises.damage(owner), step
        if turn % 2:
            rebuild(owner.home)
        assert subject.run(owner, FILE, lambda step: None).code == 0, step
        assert not promises.damage(owner), step
        if kind == ChangeKind.RESTORE:
            assert (files(*kept), ledger_contents(owner)) == filed, step
        else:
            assert set(filed[0].values()) <= promises.bytes_in(owner.home.forgotten / id), step
            delete_folder(owner, id)
            assert traces(owner.root) == {}, step
