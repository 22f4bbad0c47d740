"""A disk that is really full, and a real file system whose power is cut. These need root."""

import contextlib
import os
import shutil
import subprocess

import pytest
from durability import promises
from durability.stories import BEES, first_file, link
from durability.subject import FILE, SKIP

from retenu.filer.lane import Filer
from retenu.spool.drain.loop import drain
from support.owner import Owner, no_quick_retries
from support.web import page

pytestmark = pytest.mark.real
PAGE = 4096


@contextlib.contextmanager
def mounted(source, folder, *options):
    folder.mkdir(exist_ok=True)
    subprocess.run(["mount", *options, source, folder], check=True)
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk, leaving=0):
    room = os.statvfs(disk)
    (disk / "ballast").write_bytes(bytes(max(0, room.f_bavail * room.f_frsize - leaving)))


def test_full_disk_loses_nothing_however_little_room_is_left(stage, tmp_path):
    refusals = 0
    with mounted("tmpfs", tmp_path / "disk", "-t", "tmpfs", "-o", "size=1m") as disk:
        for act in stage.rehearse(first_file):
            for pages in range(100):
                owner = stage.rewind(act, disk / "home")
                fill(disk, pages * PAGE)
                ending = stage.subject.run(owner, act.command, lambda step: None)
                (disk / "ballast").unlink()
                stage.recover(owner, act, acknowledged=ending.code == 0)
                if ending.code == 0:
                    break
                assert "disk-full" in ending.said, ending
                refusals += 1
            assert pages and ending.code == 0
    print(f"\nfull disk: {refusals} refusals")


def test_commands_say_that_the_disk_is_full(tmp_path):
    with mounted("tmpfs", tmp_path / "disk", "-t", "tmpfs", "-o", "size=1m") as disk:
        owner = Owner(disk / "home")
        owner.add(BEES)
        fill(disk)
        assert "No space left" in owner.cli("add", "-", input="Some words.", code=1).stderr
        assert "No space left" in owner.cli("run", code=1).stdout
        (disk / "ballast").unlink()
        owner.cli("run")
        promises.all_is_filed(owner, ["filed"], [BEES])


def test_a_vault_that_turns_read_only_in_a_batch_stops_the_rest_before_they_are_staged(tmp_path):
    with mounted("tmpfs", tmp_path / "vault", "-t", "tmpfs") as vault:
        owner = Owner(tmp_path / "home", VAULT=str(vault))
        for number in range(2):
            owner.add(page(f"Article {number}"), f"{number}.html")
        owner.read()
        results = drain(Filer(owner.settings), by_hand=True, stage_runner_for=no_quick_retries)
        assert next(results).kind == "filed"
        subprocess.run(["mount", "-o", "remount,ro", vault], check=True)
        assert [result.failed for result in results] == [True]
        assert len(list(owner.home.archive.glob("*/*"))) == 1


def cut_the_power(stage, act, folder, without=""):
    """A copy of the image has what ext4 sent to the device, and nothing that it still held."""
    image, cuts = folder / "image", []
    image.write_bytes(bytes(4 << 20))
    subprocess.run(["mkfs.ext4", "-q", "-F", "-b", "1024", "-J", "size=1", image], check=True)

    def cut(acknowledged):
        cuts.append((shutil.copy(image, stage.folder / f"cut {len(cuts)}"), acknowledged))

    def at_step(step):
        if step.label == without:
            return SKIP
        return cut(False) if step.name == "fsync" else None

    with mounted(image, folder / "live", "-o", "loop,noauto_da_alloc,commit=600") as disk:
        owner = stage.rewind(act, disk / "home")
        subprocess.run(["sync", "--file-system", disk], check=True)
        assert stage.subject.run(owner, act.command, at_step).code == 0
        cut(True)
    for copy, acknowledged in reversed(cuts):
        with mounted(copy, folder / "after", "-o", "loop") as disk:
            stage.recover(stage.owner_of(disk / "home"), act, acknowledged)
        os.unlink(copy)
    return len(cuts)


def test_power_cut_on_ext4_loses_and_doubles_nothing(stage, tmp_path):
    cuts = sum(cut_the_power(stage, act, tmp_path) for act in stage.rehearse(link))
    print(f"\next4: {cuts} cuts")


def test_power_cut_on_ext4_empties_a_note_that_was_not_synced(stage, tmp_path):
    act = stage.rehearse(link)[-1]
    assert act.command == FILE
    with pytest.raises(AssertionError, match="half a note"):
        cut_the_power(stage, act, tmp_path, without="fsync notes/.retenu-N.tmp")


def test_power_cut_on_ext4_loses_a_deposit_whose_folder_was_not_synced(stage, tmp_path):
    with pytest.raises(AssertionError, match="acknowledged, then lost"):
        cut_the_power(stage, stage.rehearse(link)[0], tmp_path, without="fsync inbox")
