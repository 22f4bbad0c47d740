"""A reader that was taken over may put anything in the exchange."""

import json
import os
import shutil

import pytest

from retenu.filer import exchange_files
from retenu.owner.status import request
from retenu.system import untrusted_files
from retenu.system.errors import Failure
from support.cards import as_format_1, card_of, edit_card
from support.web import essay, page


@pytest.fixture
def card(owner):
    deposit = owner.add(essay("Bees"))
    owner.read()
    return card_of(owner, deposit.id)


def as_symlink(path, elsewhere):
    path.rename(elsewhere)
    path.symlink_to(elsewhere)


def as_fifo(path, elsewhere):
    path.rename(elsewhere)
    os.mkfifo(path)


def as_folder(path, elsewhere):
    path.unlink()
    path.mkdir()


def as_hard_link(path, elsewhere):
    os.link(path, elsewhere)


def oversized(path, elsewhere):
    os.truncate(path, exchange_files.MAX_CARD_BYTES + 1)


def edited(**fields):
    return lambda card, _: edit_card(card, **fields)


def assert_only_it_is_refused(owner, card, reason):
    owner.add(essay("Wasps"))
    assert owner.kinds() == ["held", "filed"]
    (held,) = owner.status().held
    assert held.code == "invalid-card"
    assert reason in held.message
    assert [note.name for note in owner.notes()] == ["Wasps.md"]
    assert os.path.lexists(card)


FILE_TRICKS = {
    "symbolic link": as_symlink,
    "not a regular file": as_fifo,
    "is not a regular": as_folder,
    "hard link": as_hard_link,
    "over 400 MB": oversized,
}
DOWNLOAD = {"url": "https://example.org/", "suffix": "/../../x"}
CARD_TRICKS = {
    "symbolic link, not a folder": as_symlink,
    "it is not a folder": as_fifo,
    "an extra file": lambda card, _: (card / "note.md").touch(),
    "holds an extra": lambda card, _: (card / "download").touch(),
    "no text.txt": lambda card, _: (card / "text.txt").unlink(),
    "no card.json": lambda card, _: (card / "card.json").unlink(),
    "do not have the hashes": lambda card, _: (card / "text.txt").write_text("Other words."),
    "not UTF-8": edited(document={"text": "caf\udce9"}),
    "files.../x": edited(files={"../x": "0" * 64}),
    "deposit: String should match": edited(deposit="../../notes"),
    "entry: String should match": edited(entry="/etc/passwd"),
    "download.suffix": edited(download=DOWNLOAD),
    "Extra inputs": edited(note_path="../x.md"),
    "another deposit": edited(deposit="0" * 12),
    "other bytes": edited(sha256="0" * 64),
}


@pytest.mark.parametrize("reason", CARD_TRICKS)
def test_a_hostile_card_is_refused_and_reported_and_the_others_go_through(
    owner, card, tmp_path, reason
):
    CARD_TRICKS[reason](card, tmp_path / "elsewhere")
    assert_only_it_is_refused(owner, card, reason)


@pytest.mark.parametrize("name", ["card.json", "text.txt", "format 1"])
@pytest.mark.parametrize("reason", FILE_TRICKS)
def test_only_plain_files_are_read(owner, card, tmp_path, reason, name):
    path = as_format_1(card) if name == "format 1" else card / name
    FILE_TRICKS[reason](path, tmp_path / "elsewhere")
    assert_only_it_is_refused(owner, path, reason)


@pytest.mark.parametrize("name", ["{id} (1).card", "0123456789ab.card"])
def test_a_second_card_for_one_deposit_is_refused(owner, card, name):
    shutil.copytree(card, card.with_name(name.format(id=card.stem)))
    assert sorted(owner.kinds()) == ["filed", "held"]
    assert f"a second card for the deposit {card.stem}" in owner.status().held[0].message
    assert len(owner.notes()) == 1


def test_a_second_card_in_the_other_format_is_refused(owner, card, tmp_path):
    copy = shutil.copytree(card, tmp_path / card.name)
    shutil.copy(as_format_1(copy), owner.home.exchange)
    owner.run()
    assert [item.code for item in owner.status().held] == ["invalid-card"]
    assert len(owner.notes()) == 1


def test_a_new_card_for_a_deposit_already_filed_is_refused(owner, card, tmp_path):
    forged = edit_card(shutil.copytree(card, tmp_path / "forged"), {"title": "Ants"})
    assert owner.kinds() == ["filed"]
    forged.rename(card)
    assert owner.kinds() == ["held"]
    assert len(owner.notes()) == 1


def test_a_card_that_changes_while_it_is_read_is_refused(card, monkeypatch):
    real = os.fstat

    def fstat_then_write(descriptor):
        status = real(descriptor)
        with (card / "text.txt").open("a") as file:
            file.write(" ")
        return status

    monkeypatch.setattr(untrusted_files.os, "fstat", fstat_then_write)
    with pytest.raises(Failure, match="changed while it was read"):
        exchange_files.read(card)


def test_the_bytes_of_a_card_are_archived_once_each(owner, web):
    deposit = owner.add_link(web.serve("/bees", page("Bees")))
    owner.read()
    files = {path.name: path.read_bytes() for path in card_of(owner, deposit.id).iterdir()}
    assert owner.kinds() == ["filed"]
    (folder,) = owner.archives()
    assert (folder / "original.html").read_bytes() == files["download"] == page("Bees").encode()
    assert (folder / "text.txt").read_bytes() == files["text.txt"]
    assert (folder / "card.json").read_bytes() == files["card.json"]
    assert b'"content"' not in files["card.json"]
    assert "text" not in json.loads(files["card.json"])["document"]


def test_a_title_that_is_a_path_stays_in_the_vault(owner, card):
    edit_card(card, {"title": "../../.obsidian/plugins/x"})
    assert owner.kinds() == ["filed"]
    assert len(owner.notes()) == len(owner.archives()) == 1


@pytest.mark.parametrize("linked", ["the folder", "a file", "a file, by a hard link"])
def test_dismissing_a_link_to_a_secret_copies_nothing(owner, card, tmp_path, linked):
    secret = tmp_path / "secrets" / "text.txt"
    secret.parent.mkdir()
    secret.write_text("canary-secret")
    (card / "text.txt").unlink()
    if linked == "the folder":
        shutil.rmtree(card)
        card.symlink_to(secret.parent)
    else:
        (os.symlink if linked == "a file" else os.link)(secret, card / "text.txt")
    assert owner.kinds() == ["held"]
    request(owner.home, "dismiss", [card.stem])
    assert owner.kinds() == ["dismissed"]
    kept = b"".join(path.read_bytes() for path in owner.root.rglob("*") if path.is_file())
    assert b"canary-secret" not in kept
    assert (owner.left(), secret.read_text()) == ([], "canary-secret")
