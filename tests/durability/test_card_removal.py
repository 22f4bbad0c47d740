"""Removing a card takes several calls, and a power cut may keep any of them."""

import itertools

import pytest
from durability import promises
from durability.stories import BEES

from retenu.owner.status import request
from support.cards import card_of
from support.web import page


def remains_of(card):
    """Each set of files that may be left, from none to all."""
    files = [(path.name, path.read_bytes()) for path in card.iterdir()]
    sizes = range(len(files) + 1)
    return [dict(left) for size in sizes for left in itertools.combinations(files, size)]


def bring_back(card, files):
    card.mkdir()
    for name, content in files.items():
        (card / name).write_bytes(content)


@pytest.mark.parametrize("ending", ["filed", "dismissed"])
def test_any_remains_of_a_card_clear_themselves(owner, web, ending):
    deposit = owner.add_link(web.serve("/bees", page("Bees")))
    owner.read()
    card = card_of(owner, deposit.id)
    all_remains = remains_of(card)
    assert len(all_remains) == 8
    if ending == "dismissed":
        request(owner.home, "dismiss", [deposit.id])
    assert owner.kinds() == [ending]
    archived = owner.archives()
    for files in all_remains:
        bring_back(card, files)
        assert [result.kind for result in owner.file()] == ["skipped"], files.keys()
        assert owner.left() == []
    assert owner.archives() == archived
    promises.all_is_filed(owner, [ending])


def test_remains_do_not_hold_up_the_same_file_dropped_again(owner):
    dropped = owner.home.inbox / "bees.txt"
    dropped.write_bytes(BEES)
    owner.read()
    (card,) = owner.home.exchange.iterdir()
    all_remains = remains_of(card)
    owner.file()
    for files in all_remains:
        bring_back(card, files)
        dropped.write_bytes(BEES)
        assert set(owner.kinds() + owner.kinds()) - {"skipped"} == {"duplicate"}, files.keys()
    promises.all_is_filed(owner, ["filed"] + ["duplicate"] * len(all_remains))


def test_a_file_that_is_not_in_the_archive_is_no_remains(owner):
    deposit = owner.add(BEES)
    assert owner.kinds() == ["filed"]
    bring_back(card_of(owner, deposit.id), {"text.txt": b"Words that were never archived."})
    bring_back(card_of(owner, "0" * 12), {})
    assert owner.kinds() == ["held"] * 2
    assert {item.code for item in owner.status().held} == {"invalid-card"}
