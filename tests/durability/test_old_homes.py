"""Each home in tests/fixtures was written by an earlier version, and must go on working."""

import re
import shutil
from pathlib import Path

import pytest
from durability import promises

from retenu.filer.verify import run_steps
from retenu.owner.deposit import Door
from retenu.owner.recall import search
from retenu.owner.redo.batch import Batch
from retenu.owner.status import request
from support.forgetting import assert_sound, restore
from support.model import SUMMARY
from support.owner import Owner

FIXTURES = Path(__file__).parent.parent / "fixtures"
PAST = ["filed", "filed", "duplicate", "revision", "dismissed"]
WAITING_1 = {"read.md": "queued", "waiting.md": "disk-full", "unread.md": "queued"}
WAITING = {"home-1": WAITING_1, "home-2": WAITING_1 | {"for the model.md": "queued"}}


@pytest.fixture(params=WAITING)
def old(request, tmp_path):
    return Owner(shutil.copytree(FIXTURES / request.param, tmp_path / request.param))


def test_commands_read_it(old):
    (status,) = old.json("status")
    assert status["filed"] == 3
    assert [(x["name"], x["code"]) for x in status["held"]] == [("held.bin", "unsupported")]
    waiting = {x["name"]: x["code"] for x in status["waiting"]}
    assert waiting == WAITING[old.root.name]
    log = old.json("log")
    assert [line["outcome"] for line in log] == PAST
    assert all(Path(line["note"]).is_relative_to(old.root) for line in log[:4])
    assert old.cli("verify").stdout == "5 archive folders checked: no damage.\n"


@pytest.mark.parametrize("rebuilt", [False, True])
def test_its_deposits_are_finished_and_its_repeats_known(old, rebuilt):
    if rebuilt:
        run_steps.rebuild(old.settings)
    filed = ["filed"] * len(WAITING[old.root.name])
    old.read(by_hand=False)
    assert [result.kind for result in old.file(by_hand=False)] == filed
    request(old.home, "dismiss", [old.status().held[0].id])
    assert old.kinds() == ["dismissed"]

    bees, oaks = (old.home.archive / each.archive for each in old.outcomes()[:2])
    old.add((bees / "original.md").read_bytes() + b"\n", "copy.txt")
    page = (
        (oaks / "original.html").read_bytes().replace(b"</article>", b"<p>Reprint.</p></article>")
    )
    Door(old.home, "add").file(page, "mirror.html", "https://mirror.example.org/1")
    assert old.kinds() == ["duplicate"] * 2
    promises.all_is_filed(old, [*PAST, *filed, "dismissed", *["duplicate"] * 2])


@pytest.mark.parametrize("old", ["home-2"], indirect=True)
def test_its_kept_text_goes_to_the_model_without_being_read_again(old, model):
    old.set(LLM_PROVIDER="ollama", LLM_URL=model.url, LLM_MODEL="small")
    (kept,) = old.home.state("reader").glob("stages/*/reading.json")
    kept.write_text(kept.read_text().replace('"title":"Owls"', '"title":"Kept owls"'))
    old.run()
    assert SUMMARY in (old.home.vault / "Kept owls.md").read_text()


@pytest.mark.parametrize("old", ["home-2-changed"], indirect=True)
def test_its_changed_notes_are_whole_and_can_be_changed_again(old):
    old.home.prepare()
    tides, ferries, hives, moss = old.outcomes()
    assert (tides.title, tides.all_reasons) == ("Low water", ["for the walk", "for June"])
    assert (tides.owner_tags, tides.untagged) == (["birds"], ["coast"])
    assert [each.text for each in tides.highlights] == ["the mud is bare"]
    assert ([each.kind for each in ferries.applied], moss.kind) == (["redo"], "forgotten")
    assert ferries.summary not in (old.home.archive / ferries.archive / "note.md").read_text()
    (figure,) = old.home.vault.glob("sources/Hives (figures)/*")
    assert figure.name in hives.files
    assert [hit.outcome.id for hit in search(old.home, "june").hits] == [tides.id]
    assert search(old.home, "moss").hits == []
    assert_sound(old)

    assert sorted(result.kind for result in restore(old, moss.id)) == ["amended", "restored"]
    assert "by mistake" in (old.home.vault / "Moss.md").read_text()
    ids = [each.id for each in old.outcomes()]
    assert [each.failure for each in Batch(old.home, ids, "all").top_up()] == [None] * 4
    assert set(old.kinds()) <= {"redone", "unchanged"}

    assert len(old.notes()) == 4 and figure.exists()
    assert "> the mud is bare (" in (old.root / tides.note).read_text()
    edited = (old.root / ferries.note).read_text()
    assert all(words in edited for words in ("My own line.", ferries.summary, "still waiting"))
    assert_sound(old)


@pytest.mark.parametrize("old", [*WAITING, "home-2-changed"], indirect=True)
def test_it_names_no_folder_of_the_machine_that_wrote_it(old):
    for content in promises.bytes_in(old.root):
        assert not re.search(rb"/(tmp|home|root|work|Users)/", content)
