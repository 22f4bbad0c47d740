"""An amendment reaches the note in each destination, from the request on."""

from retenu.filer.verify import run_steps
from retenu.owner.amend import request_amendment
from retenu.spool.change_requests import Amendment
from support.prose import BEES


def test_it_replaces_the_note_then_appends_once_that_is_edited(owner, place):
    id = owner.add(BEES, "bees.md", tags=("nature",)).id
    owner.run()
    words = Amendment("Dances", ["for Ada"], ["insects"], ["nature"], ["food is scarce"])
    request_amendment(owner.home, id, words)
    assert owner.kinds() == ["amended"]
    [note] = place.notes()
    assert (note.title, note.tags) == ("Dances", ["insects"])
    assert "for Ada" in note.body and "> food is scarce" in note.body

    place.edit(note)
    [edited] = place.notes()
    request_amendment(owner.home, id, Amendment(reasons=["and for Bob"]))
    assert owner.kinds() == ["amended"]
    [note] = place.notes()
    assert note.body.startswith(edited.body) and "and for Bob" in note.body
    assert {finding.kind for finding in run_steps.verify(owner.settings)[1]} == {"info"}
