"""`forget` and `restore`, from the request to the destination."""

from support.forgetting import assert_sound, delete_folder, deposit, forget, restore, traces


def test_an_edited_note_leaves_comes_back_and_leaves_no_word(owner, place):
    id = deposit(owner).id
    owner.run()
    place.edit(*place.notes())
    before = place.notes(), place.copies()

    assert [result.kind for result in forget(owner, id)] == ["forgotten"]
    assert place.is_empty() and traces(owner.home.forgotten, ["My own thought"])
    assert [result.kind for result in restore(owner, id)] == ["restored"]
    assert (place.notes(), place.copies()) == before

    forget(owner, id)
    delete_folder(owner, id)
    assert place.is_empty() and traces(owner.root) == {}
    assert_sound(owner)
