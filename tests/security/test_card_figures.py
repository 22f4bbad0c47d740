"""The filer checks a card's pictures as strictly as its other files."""

import hashlib
import json

import pytest

from retenu.spool.card import MAX_FIGURE_BYTES
from support.cards import card_of, edit_card
from support.pictures import picture
from support.web import essay

PNG, NAME = picture(), "figure-1.png"


def figure(file=NAME, offset=0):
    return {"file": file, "offset": offset}


def card_with(owner, figures, files):
    deposit = owner.add(essay("Bees"))
    owner.read()
    card = card_of(owner, deposit.id)
    hashes = json.loads((card / "card.json").read_bytes())["files"]
    for name, content in files.items():
        (card / name).write_bytes(content)
        hashes[name] = hashlib.sha256(content).hexdigest()
    return edit_card(card, document={"figures": figures}, files=hashes)


def assert_refused(owner, reason):
    assert owner.kinds() == ["held"]
    assert reason in owner.status().held[0].message
    assert owner.notes() == []


def test_a_sound_picture_is_archived(owner):
    card_with(owner, [figure()], {NAME: PNG})
    assert owner.kinds() == ["filed"]
    assert (owner.archives()[0] / NAME).read_bytes() == PNG
    assert owner.left() == []


TRICKS = {
    "not the kind of picture": ([figure()], {NAME: b"<svg/>"}),
    "too large": ([figure()], {NAME: PNG + bytes(MAX_FIGURE_BYTES)}),
    "should match pattern": ([figure(f"../{NAME}")], {}),
    "has no figure-1.png": ([figure()], {}),
    "extra file": ([], {NAME: PNG}),
    "one picture for each": ([figure(), figure()], {NAME: PNG}),
    "outside its text": ([figure(offset=10**6)], {NAME: PNG}),
    "at most 60": ([figure(f"figure-{n}.png") for n in range(1, 62)], {}),
}


@pytest.mark.parametrize("reason", TRICKS)
def test_a_card_with_a_wrong_picture_is_refused(owner, reason):
    card_with(owner, *TRICKS[reason])
    assert_refused(owner, reason)


def test_a_picture_that_is_not_the_one_in_the_manifest_is_refused(owner):
    (card_with(owner, [figure()], {NAME: PNG}) / NAME).write_bytes(picture("blue"))
    assert_refused(owner, "hashes")
