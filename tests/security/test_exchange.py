"""A reader that was taken over may put anything in the exchange."""

import json
import os

import pytest

from retenu.filer import check_card
from retenu.system import untrusted_files
from retenu.system.errors import Failure
from support.web import essay


@pytest.fixture
def card(owner):
    deposit = owner.add(essay("Bees"))
    owner.read()
    return owner.home.exchange / f"{deposit.id}.json"


def as_symlink(card, elsewhere):
    card.rename(elsewhere)
    card.symlink_to(elsewhere)


def as_fifo(card, elsewhere):
    card.unlink()
    os.mkfifo(card)


def as_folder(card, elsewhere):
    card.unlink()
    card.mkdir()


def as_hard_link(card, elsewhere):
    os.link(card, elsewhere)


def oversized(card, elsewhere):
    os.truncate(card, check_card.MAX_CARD_BYTES + 1)


def with_fields(**fields):
    return lambda card, _: card.write_text(json.dumps(json.loads(card.read_text()) | fields))


DOWNLOAD = {"url": "https://example.org/", "suffix": "/../../x", "content": ""}
TRICKS = {
    "symbolic link": as_symlink,
    "not a regular file": as_fifo,
    "it is not a regular": as_folder,
    "hard link": as_hard_link,
    "over 400 MB": oversized,
    "deposit: String should match": with_fields(deposit="../../notes"),
    "entry: String should match": with_fields(entry="/etc/passwd"),
    "download.suffix": with_fields(download=DOWNLOAD),
    "Extra inputs": with_fields(note_path="../x.md"),
    "another deposit": with_fields(deposit="0" * 12),
    "other bytes": with_fields(sha256="0" * 64),
}


@pytest.mark.parametrize("reason", TRICKS)
def test_a_hostile_card_is_refused_and_reported_and_the_others_go_through(
    owner, card, tmp_path, reason
):
    TRICKS[reason](card, tmp_path / "elsewhere")
    owner.add(essay("Wasps"))
    assert owner.kinds() == ["held", "filed"]
    (held,) = owner.status().held
    assert held.code == "invalid-card"
    assert reason in held.message
    assert [note.name for note in owner.notes()] == ["Wasps.md"]
    assert os.path.lexists(card)


@pytest.mark.parametrize("name", ["{id} (1).json", "0123456789ab.json"])
def test_a_second_card_for_one_deposit_is_refused(owner, card, name):
    card.with_name(name.format(id=card.stem)).write_bytes(card.read_bytes())
    assert sorted(owner.kinds()) == ["filed", "held"]
    assert f"a second card for the deposit {card.stem}" in owner.status().held[0].message
    assert len(owner.notes()) == 1


def test_a_new_card_for_a_deposit_already_filed_is_refused(owner, card):
    forged = card.read_text().replace("Bees", "Ants")
    assert owner.kinds() == ["filed"]
    card.write_text(forged)
    assert owner.kinds() == ["held"]
    assert len(owner.notes()) == 1


def test_a_card_that_changes_while_it_is_read_is_refused(card, monkeypatch):
    real, looks = os.fstat, []

    def fstat_then_write(descriptor):
        status = real(descriptor)
        with card.open("a") as file:
            looks.append(file.write(" "))
        return status

    monkeypatch.setattr(untrusted_files.os, "fstat", fstat_then_write)
    with pytest.raises(Failure, match="changed while it was read"):
        check_card.read_bytes(card)


def test_a_title_that_is_a_path_stays_in_the_vault(owner, card):
    fields = json.loads(card.read_text())
    fields["document"]["title"] = "../../.obsidian/plugins/x"
    card.write_text(json.dumps(fields))
    assert owner.kinds() == ["filed"]
    assert len(owner.notes()) == len(owner.archives()) == 1


def test_dismissing_a_link_to_a_secret_copies_nothing(owner, card, tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("canary-secret")
    card.unlink()
    card.symlink_to(secret)
    assert owner.kinds() == ["held"]
    owner.cli("dismiss", card.stem)
    assert owner.kinds() == ["dismissed"]
    kept = b"".join(path.read_bytes() for path in owner.root.rglob("*") if path.is_file())
    assert b"canary-secret" not in kept
    assert (owner.left(), secret.read_text()) == ([], "canary-secret")
