"""A folder that was in use is told from a stand-in, and from a copy of itself."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from retenu.system.errors import Failure
from support.owner import Owner
from support.web import essay

RELEASED_HOME = Path(__file__).parent.parent / "fixtures" / "home-1"


def file_one(owner, title):
    owner.add(essay(title))
    assert owner.kinds() == ["filed"]


def take_away(folder, stand_in):
    away = folder.rename(folder.with_name("away"))
    if stand_in:
        folder.mkdir()
    return away


@pytest.fixture
def apart(tmp_path):
    """An owner with one note, whose inbox and vault lie outside the home."""
    top = tmp_path / "top"
    for name in ("disk/inbox", "vault"):
        (top / name).mkdir(parents=True)
    owner = Owner(top / "home", INBOX=str(top / "disk/inbox"), VAULT=str(top / "vault"))
    file_one(owner, "Bees")
    return owner


def test_renamed_notes_are_not_made_again_until_the_owner_accepts(owner):
    file_one(owner, "Bees")
    take_away(owner.home.vault, stand_in=False)

    assert "retenu accept vault`" in owner.cli("status").stdout
    assert owner.json("status")[0]["vault"]["code"] == "destination-absent"
    assert not owner.home.vault.exists()

    owner.cli("accept", "vault")
    file_one(owner, "Wasps")
    assert [note.name for note in owner.notes()] == ["Wasps.md"]


@pytest.mark.parametrize("litter", [[], [".DS_Store", "README.md"]])
def test_no_note_goes_to_a_stand_in_for_the_vault(apart, litter):
    vault = apart.home.vault
    away = take_away(vault, stand_in=True)
    for name in litter:
        (vault / name).write_text("The disk is not mounted.")
    apart.add(essay("Wasps"))
    apart.add(essay("Ants"))

    results = apart.run()

    assert [item.code for item in apart.status().waiting] == ["destination-absent"] * 2
    assert sum(result.is_new_failure for result in results) == 1
    assert sorted(os.listdir(vault)) == litter
    shutil.rmtree(vault)
    away.rename(vault)
    assert apart.kinds() == ["filed"] * 2


@pytest.mark.parametrize("level", ["the inbox", "its parent"])
def test_nothing_is_deposited_in_a_stand_in_for_the_inbox(apart, level):
    folder = apart.home.inbox if level == "the inbox" else apart.home.inbox.parent
    away = take_away(folder, stand_in=True)

    done = apart.cli("add", "-", input="A thought.", code=1)

    assert "retenu accept inbox`" in done.stderr and "deposited" not in done.stdout
    assert os.listdir(folder) == []
    with pytest.raises(Failure, match="folder-absent"):
        apart.read()
    folder.rmdir()
    away.rename(folder)
    file_one(apart, "Wasps")


def test_a_file_that_lands_in_a_stand_in_does_not_make_it_the_inbox(apart):
    take_away(apart.home.inbox, stand_in=True)
    (apart.home.inbox / "dropped.txt").write_text("Dropped by a sync tool.")

    assert "retenu accept inbox`" in apart.cli("add", "-", input="A thought.", code=1).stderr
    assert os.listdir(apart.home.inbox) == ["dropped.txt"]


def test_a_file_that_lands_in_a_stand_in_does_not_make_it_the_archive(apart):
    take_away(apart.home.archive, stand_in=True)
    (apart.home.archive / "README.txt").write_text("The disk is not mounted.")

    with pytest.raises(Failure, match="retenu accept archive"):
        apart.home.check_archive()


def test_an_accepted_inbox_is_used(apart):
    take_away(apart.home.inbox, stand_in=True)
    apart.cli("accept", "inbox")
    file_one(apart, "Wasps")


@pytest.mark.parametrize("stand_in", [False, True])
def test_the_ledger_is_not_remade_from_an_absent_archive(owner, stand_in):
    file_one(owner, "Bees")
    away = take_away(owner.home.archive, stand_in)

    assert "retenu accept archive`" in owner.cli("verify", "--rebuild", code=1).stderr

    assert owner.home.archive.exists() == stand_in
    away.replace(owner.home.archive)
    assert len(owner.outcomes()) == 1


@pytest.mark.parametrize("stand_in", [False, True])
def test_a_released_home_is_protected_from_its_first_command(tmp_path, stand_in):
    root = shutil.copytree(RELEASED_HOME, tmp_path / "old")
    take_away(root / "notes", stand_in)

    owner = Owner(root, INBOX=str(tmp_path / "inbox"))

    assert (root / "notes").exists() == stand_in and not owner.home.inbox.exists()
    with pytest.raises(Failure, match="destination-absent"):
        owner.home.check_vault()


def test_everything_restored_from_a_backup_without_hidden_files_works(apart, tmp_path):
    top = apart.root.parent
    shutil.copytree(top.rename(tmp_path / "backup"), top, ignore=shutil.ignore_patterns(".*"))
    file_one(apart, "Wasps")


def test_a_home_restored_without_its_empty_folders_works(owner, tmp_path):
    copy = shutil.copytree(owner.root, tmp_path / "copy")
    for name in ("inbox", "notes", "archive", "exchange"):
        (copy / name).rmdir()
    file_one(Owner(copy), "Bees")


def test_folders_may_change_along_with_their_settings(apart, tmp_path):
    apart.set(VAULT=apart.home.vault.rename(tmp_path / "moved"), INBOX=tmp_path / "new inbox")
    apart.home.prepare()
    file_one(apart, "Wasps")
    del apart.given["VAULT"]
    apart.home.prepare()
    file_one(apart, "Ants")


def test_a_vault_that_its_owner_emptied_is_still_the_vault(apart):
    shutil.rmtree(apart.home.vault / "sources")
    apart.notes()[0].unlink()
    file_one(apart, "Wasps")


WITH_REAL_MOUNTS = """
set -eu
retenu() { "$PYTHON" -m retenu "$@"; }
mkdir store disk
mount -t tmpfs tmpfs store
mount --bind store disk
mkdir -p "$RETENU_INBOX" "$RETENU_VAULT"
retenu add bees.txt
retenu run
umount disk
retenu add wasps.txt || echo "add refused"
retenu run || echo "run failed"
echo "underneath: [$(ls -A disk)]"
mount --bind store disk
retenu add ants.txt
retenu run
ls "$RETENU_VAULT"
"""


@pytest.mark.real
@pytest.mark.parametrize(
    ("inbox", "vault"), [("inbox", "disk"), ("disk/inbox", "vault"), ("disk", "vault")]
)
def test_a_disk_that_is_really_unmounted(owner, tmp_path, inbox, vault):
    for title in ("Bees", "Wasps", "Ants"):
        (tmp_path / f"{title.lower()}.txt").write_text(essay(title))
    owner.set(INBOX=tmp_path / inbox, VAULT=tmp_path / vault)
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", WITH_REAL_MOUNTS]
    environment = owner.env | {"PYTHON": sys.executable}

    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
    lines = done.stdout.splitlines()
    assert {"underneath: []", "run failed", "Bees.md", "Ants.md"} <= set(lines)
    assert ("Wasps.md" if vault == "disk" else "add refused") in lines
