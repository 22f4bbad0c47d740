"""A late synthesis and a redo reach the same note, in each destination."""

from retenu.owner.redo.batch import Batch
from support.model import SUMMARY, model_server
from support.prose import BEES


def test_a_note_is_completed_left_alone_and_brought_back(owner, place):
    with model_server() as model:
        owner.set(LLM_PROVIDER="ollama", LLM_URL=model.url, LLM_MODEL="small", LLM_WHEN="after")
        id = owner.add(BEES, "bees.md", why="for the talk").id
        assert owner.kinds() == ["filed", "completed"]
        (note,) = place.notes()
        assert SUMMARY in note.body and "is coming" not in note.body

        list(Batch(owner.home, [id], id).top_up())
        assert owner.kinds() == ["unchanged"]
        assert place.notes() == [note]

        place.delete(note)
        list(Batch(owner.home, [id], id).top_up())
        assert owner.kinds() == ["redone"]
    (back,) = place.notes()
    assert SUMMARY in back.body and "for the talk" in back.body
    assert len(place.copies()) == 1
