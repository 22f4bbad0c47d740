"""What a batch checks or flushes only once must still be noticed when it changes in mid-batch."""

import hashlib
import os
import shutil
from pathlib import Path

import pytest

from retenu.filer.lane import Filer
from retenu.reader.lane import Reader
from retenu.spool.drain.loop import drain
from retenu.system import durable
from support.owner import no_quick_retries
from support.web import page


@pytest.fixture
def rest_of_batch(owner):
    """Of four deposits, the filer has filed two and not begun the others."""
    for number in range(4):
        owner.add(page(f"Article {number}"), f"{number}.html")
    owner.read()
    results = drain(Filer(owner.settings), by_hand=True, stage_runner_for=no_quick_retries)
    assert [next(results).kind, next(results).kind] == ["filed", "filed"]
    yield results
    results.close()


def test_a_sources_folder_that_is_deleted_is_made_again(owner, rest_of_batch):
    shutil.rmtree(owner.home.vault / "sources")
    assert [result.kind for result in rest_of_batch] == ["filed", "filed"]
    assert len(list((owner.home.vault / "sources").iterdir())) == 2


def test_a_file_in_place_of_the_sources_folder_stops_the_rest_before_they_are_staged(
    owner, rest_of_batch
):
    sources = owner.home.vault / "sources"
    sources.rename(owner.root / "aside")
    sources.touch(0o777)
    assert [result.failed for result in rest_of_batch] == [True, True]
    assert len(list(owner.home.archive.glob("*/*"))) == 2


def test_the_readers_first_attempt_is_counted_before_it_starts(owner):
    deposit, reader, seen = owner.add(page("Bees"), "bees.html"), Reader(owner.settings), []

    def run_stage(stage, subject):
        record = reader.failures.get(deposit.id)
        seen.append((record.running, record.attempts))
        return stage(subject)

    list(drain(reader, by_hand=True, stage_runner_for=lambda job: run_stage))
    assert seen == [(True, 1)]


def test_an_empty_record_is_replaced_and_then_removed(owner):
    deposit, folder = owner.add(page("Bees"), "bees.html"), owner.home.failures("reader")
    (folder / f"{deposit.id}.json").touch()
    assert owner.kinds() == ["filed"]
    assert list(folder.iterdir()) == []


def test_files_that_are_written_together_are_each_flushed_while_few_are_open(tmp_path, monkeypatch):
    contents, flushed, open_counts = {f"{n}.txt": b"%d" % n for n in range(100)}, {}, []

    def fsync(descriptor):
        path = Path(f"/proc/self/fd/{descriptor}").readlink()
        flushed[path.name] = path.read_bytes()
        open_counts.append(len(os.listdir("/proc/self/fd")))

    before = len(os.listdir("/proc/self/fd"))
    monkeypatch.setattr(os, "fsync", fsync)
    hashes = durable.write_all(tmp_path, contents.items())
    assert flushed == contents
    assert hashes == {name: hashlib.sha256(data).hexdigest() for name, data in contents.items()}
    assert max(open_counts) < before + 50
