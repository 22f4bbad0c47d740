"""Waiting and held, retry and dismiss, and one writer at a time."""

import itertools
import subprocess

from filelock import FileLock

from retenu.filer.lane import Filer
from retenu.reader.lane import Reader
from retenu.spool.drain.loop import drain
from retenu.spool.failure_records import MAX_ATTEMPTS, FailureRecord
from support.owner import RETENU
from support.web import essay, page


def test_delays_grow_until_the_deposit_is_held_and_each_change_is_told_once(owner, web, clock):
    deposit = owner.add_link(web.serve("/down", status=503))
    records, told, delays = Reader(owner.settings).failures, [], []
    while not owner.status().held:
        (result,) = owner.read(by_hand=False)
        told.append((result.kind, result.is_new_failure))
        due = records.read()[deposit.id].due
        delays.append(due - clock.now)
        clock.now = due - 1
        assert owner.read(by_hand=False) == []
        clock.now = due
    assert told == [("waiting", True), *[("waiting", False)] * (MAX_ATTEMPTS - 2), ("held", True)]
    assert all(first < second for first, second in itertools.pairwise(delays[:-1]))
    assert owner.run() == []
    assert len(web.requests) == MAX_ATTEMPTS


def test_a_run_by_hand_tries_what_waits_once_and_leaves_what_is_held(owner, web):
    owner.add_link(web.serve("/down", status=503))
    owner.add_link(web.url("/gone"))
    assert sorted(owner.kinds()) == ["held", "waiting"]
    assert "tried again at" in owner.status().waiting[0].advice
    assert owner.kinds() == ["waiting"]
    assert (len(web.asked("/down")), len(web.asked("/gone"))) == (2, 1)


def test_retry_makes_the_named_deposit_due_once(owner, web, retenu):
    first, second = (owner.add_link(web.url(path)) for path in ("/first", "/second"))
    owner.run()
    retenu("retry", first.id[:8])
    (result,) = owner.read(by_hand=False)
    assert (result.id, result.kind, result.is_new_failure) == (first.id, "held", False)
    assert owner.run() == []

    web.serve("/first", page("First"))
    web.serve("/second", page("Second"))
    assert second.id in retenu("retry").out
    assert owner.kinds() == ["filed", "filed"]
    assert (owner.status().items, list(owner.home.requests.iterdir())) == ([], [])


def test_a_new_cause_is_news(owner, web):
    owner.add_link(web.serve("/page", status=503))
    owner.run()
    web.serve("/page", status=403)
    assert [(result.kind, result.is_new_failure) for result in owner.run()] == [("held", True)]


def test_dismiss_archives_without_filing_and_does_not_bar_a_later_deposit(owner, web, retenu):
    read = owner.add(essay("Bees"))
    owner.read()
    unread = owner.add_link(web.serve("/wasps", page("Wasps")))
    retenu("dismiss", read.id, unread.id)
    assert owner.kinds() == ["dismissed", "dismissed"]
    assert (owner.notes(), owner.left(), web.requests) == ([], [], [])
    owner.add(essay("Bees"))
    assert owner.kinds() == ["filed"]


def test_a_dismissal_does_not_reach_the_same_file_dropped_again(owner, drop, retenu):
    drop("bees.md", essay("Bees"))
    retenu("dismiss", owner.status().waiting[0].id)
    assert owner.kinds() == ["dismissed"]
    drop("bees.md", essay("Bees"))
    assert owner.kinds() == ["filed"]


def test_retry_does_not_promise_to_undo_a_dismissal(owner, retenu):
    deposit = owner.add("")
    retenu("dismiss", deposit.id)
    assert retenu("retry", deposit.id).out.startswith("will dismiss")


def test_a_held_file_that_is_taken_away_is_forgotten(owner, drop):
    path = drop("empty.txt", "")
    assert owner.kinds() == ["held"]
    path.unlink()
    assert (owner.run(), owner.status().items) == ([], [])
    assert Reader(owner.settings).failures.read() == {}


def test_a_deposit_that_keeps_killing_its_process_ends_up_held(owner):
    deposit = owner.add(essay("Bees"))
    Reader(owner.settings).failures.save(deposit.id, FailureRecord(MAX_ATTEMPTS, running=True))
    assert owner.kinds() == ["held"]
    assert owner.status().held[0].code == "crashed"


def test_a_second_writer_is_turned_away_without_an_error(owner, retenu):
    owner.add(essay("Bees"))
    with FileLock(Filer(owner.settings).lock):
        assert "Another filer is at work" in retenu("run").out
    assert owner.notes() == []


def test_what_comes_as_the_writer_lets_go_is_not_left_waiting(owner):
    late = [essay("Late")]

    class Overtaken(Reader):
        def sweep(self):  # the last thing done under the lock
            while late:
                owner.add(late.pop())

    assert [result.kind for result in drain(Overtaken(owner.settings), by_hand=False)] == ["read"]


def test_several_runs_at_once_make_each_note_exactly_once(owner, web):
    titles = [f"Page {number}" for number in range(8)]
    for number, title in enumerate(titles):
        owner.add_link(web.serve(f"/{number}", page(title)))
    options = {"env": owner.env, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    runs = [subprocess.Popen([*RETENU, "run"], text=True, **options) for _ in range(3)]
    told = "".join(run.communicate()[0] for run in runs)
    assert [run.returncode for run in runs] == [0, 0, 0], told
    assert [note.stem for note in owner.notes()] == titles
    assert [each.kind for each in owner.outcomes()] == ["filed"] * len(titles)
    assert len(web.requests) == len(titles)
    assert (owner.left(), owner.status().items) == ([], [])
