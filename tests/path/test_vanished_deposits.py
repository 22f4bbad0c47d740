"""The owner changes a dropped file after it was read, and before it is filed."""

import shutil

import pytest

from retenu.owner.status import request
from support.owner import Owner
from support.web import essay, page


def set_aside(owner):
    return [folder for folder in owner.archives() if folder.name.startswith("Set aside")]


@pytest.mark.parametrize("filer_comes_first", [False, True])
def test_renamed_and_edited_it_is_filed_and_its_first_card_set_aside(
    owner, drop, filer_comes_first
):
    path = drop("bees.md", essay("Bees"))
    owner.read()
    path.rename(path.with_name("hive.md")).write_text(essay("Bees") + "\nOne more line.\n")
    if filer_comes_first:
        assert [result.kind for result in owner.file()] == ["waiting"]
    assert owner.kinds() == ["filed", "skipped"]
    assert (owner.status().items, owner.left()) == ([], [])
    (folder,) = set_aside(owner)
    assert "One more line" not in (folder / "text.txt").read_text()


@pytest.mark.parametrize("is_a_list", [False, True])
def test_moved_into_a_subfolder_its_card_is_set_aside(owner, drop, web, is_a_list):
    path = drop("bees.txt", web.serve("/bees", page("Bees")) if is_a_list else essay("Bees"))
    owner.read()
    (folder := owner.home.inbox / "later" / "insects").mkdir(parents=True)
    path.rename(folder / path.name)
    (result,) = owner.run()
    assert "moved into a sub-folder" in result.detail
    assert (owner.status().items, owner.left(), owner.notes()) == ([], ["later"], [])
    assert len(set_aside(owner)) == 1


def test_deleted_its_card_is_held_by_name_until_it_is_dismissed(owner, drop):
    path = drop("bees.md", essay("Bees"))
    owner.read()
    path.unlink()
    assert owner.kinds() == ["held"]
    (item,) = owner.status().held
    assert '"bees.md"' in item.message and "dismiss this card" in item.message
    request(owner.home, "dismiss", [item.id])
    assert (owner.kinds(), owner.left(), owner.notes()) == (["dismissed"], [], [])


def test_deleted_while_it_waited_for_the_vault_its_card_is_set_aside(owner, drop, tmp_path):
    owner.set(VAULT=tmp_path / "vault")
    path = drop("bees.md", essay("Bees"))
    assert [result.code for result in owner.run()] == ["destination-absent"]
    path.unlink()
    (tmp_path / "vault").mkdir()
    assert owner.kinds() == ["skipped"]
    assert (owner.status().items, len(set_aside(owner))) == ([], 1)


def test_a_forged_card_is_not_excused_by_a_namesake_or_an_older_note(owner, drop, tmp_path):
    drop("hive.md", essay("Bees"))
    drop("later/bees.md", essay("Wasps"))
    assert owner.kinds() == ["filed"]
    stranger = Owner(tmp_path / "stranger")
    (stranger.home.inbox / "bees.md").write_text(essay("Bees") + "\nA planted line.\n")
    stranger.read()
    shutil.copytree(stranger.home.exchange, owner.home.exchange, dirs_exist_ok=True)
    assert owner.kinds() == ["held"]
    assert "answers no deposit" in owner.status().held[0].message
