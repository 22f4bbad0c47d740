"""The words that come with a repeat, and a passage of a filed page, go into its note."""

import shutil

import pytest
from starlette.datastructures import FormData

from retenu.owner.changes import request_change
from retenu.owner.deposit import Door
from retenu.owner.digest import digest
from retenu.owner.note_ids import find_note_id
from retenu.owner.recall import search
from retenu.owner.status import request
from retenu.owner.web_page import form
from retenu.records import scan_archive
from retenu.records.ledger import Ledger
from retenu.spool.change_requests import Amendment, ChangeKind
from retenu.spool.retry_dismiss_requests import RequestKind
from support.forgetting import assert_sound
from support.owner import Owner
from support.web import page, paragraphs

URL, TEXTS = "https://example.org/bees", paragraphs("Bees")
COMMENT = "A reader writes that her own swarm left on a Tuesday."


def clip(owner, html=None, **words):
    return Door(owner.home, "add", **words).file((html or page("Bees")).encode(), "a.html", URL)[0]


def post(owner, **fields):
    form.deposit(owner.home, "post", FormData(fields))
    [result] = owner.run()
    return result


def highlights(owner, number=0):
    return [(each.text, each.offset is not None) for each in owner.outcomes()[number].highlights]


@pytest.fixture(scope="module")
def template_home(tmp_path_factory):
    owner = Owner(tmp_path_factory.mktemp("repeats") / "home")
    clip(owner, why="for March", tags=("talk",))
    assert owner.kinds() == ["filed"]
    return owner


@pytest.fixture
def filed(template_home, tmp_path):
    return Owner(shutil.copytree(template_home.root, tmp_path / "home"))


def test_a_repeat_adds_its_reason_and_tags_once(filed):
    for _ in range(2):
        clip(filed, why="for June", tags=("school", "talk"))
    first, second = filed.run()

    assert (first.kind, second.kind) == ("duplicate", "duplicate")
    assert first.detail.endswith("(amended with your reason and tags)")
    assert second.detail.endswith("Bees.md")
    [note], outcome = filed.notes(), filed.outcomes()[0]
    assert (outcome.all_reasons, outcome.owner_tags) == (
        ["for March", "for June"],
        ["talk", "school"],
    )
    assert note.read_text().count("for June") == 1 and "school" in note.read_text()
    assert digest(filed.home, 0).count("which was amended") == 1
    assert "no damage" in filed.cli("verify", "--rebuild").stdout
    assert filed.outcomes()[0] == outcome
    assert [row["outcome"] for row in filed.json("log")] == ["filed", "duplicate", "duplicate"]


def test_a_repeats_tag_is_no_longer_the_owners_once_it_is_removed(filed):
    def amend(**words):
        request_change(filed.home, ChangeKind.AMEND, filed.outcomes()[0].id, Amendment(**words))
        assert filed.kinds()[-1] == "amended"
        assert_sound(filed)
        with Ledger.open(filed.home) as ledger:
            return ledger.owners_spelling("school")

    clip(filed, tags=("schools",))
    filed.run()
    assert amend(untags=["school"]) is None
    assert amend(tags=["school"]) in ("school", "schools")


def test_a_repeat_keeps_the_owners_edits_and_does_not_bring_back_a_note(filed):
    [note] = filed.notes()
    note.write_text(theirs := note.read_text() + "My own thought.\n")
    clip(filed, why="for June")
    assert "amended with your reason, at its end" in filed.run()[0].detail
    assert note.read_text().startswith(theirs) and "for June" in note.read_text()

    note.unlink()
    clip(filed, why="for the zeppelin")
    assert "in search only" in filed.run()[0].detail
    assert filed.notes() == [] and search(filed.home, "zeppelin").hits


def test_a_remark_in_a_dropped_list_amends_the_note_of_its_link(owner, web):
    url = web.serve("/", page("Bees"))
    owner.add_link(url)
    owner.run()
    (owner.home.inbox / "links.txt").write_text(f"{url} read before Monday #hive\n")
    assert owner.kinds() == ["duplicate"]
    note = owner.outcomes()[0]
    assert (note.why, note.owner_tags) == ("read before Monday", ["hive"])


def test_a_page_is_still_a_repeat_after_its_note_was_given_a_title(filed):
    request_change(filed.home, ChangeKind.AMEND, filed.outcomes()[0].id, Amendment("My own name"))
    filed.run()
    clip(filed, page("Bees") + "<!-- other bytes -->")
    assert filed.kinds() == ["duplicate"]


@pytest.mark.parametrize("then", ["retry", "dismiss"])
def test_a_repeat_whose_note_cannot_be_written_is_not_half_done(filed, tmp_path, then):
    [note], [before] = filed.notes(), filed.outcomes()
    template = tmp_path / "fails-on-a-second-reason.md"
    template.write_text("{{ why }} {{ 1 // (2 - reasons | length) }}")
    filed.set(NOTE_TEMPLATE=template)
    repeat = clip(filed, why="for June")
    filed.run()
    assert scan_archive.staging_folder(filed.home.archive / before.archive).exists()
    assert filed.outcomes() == [before] and "June" not in note.read_text()

    del filed.given["NOTE_TEMPLATE"]
    request(filed.home, RequestKind(then), [repeat.id])
    assert filed.kinds() == ["duplicate" if then == "retry" else "dismissed"]
    clip(filed, tags=("later",))  # the next change would finish one that was left staged
    filed.run()
    assert ("June" in note.read_text()) == (then == "retry")


def test_a_passage_of_a_filed_page_becomes_a_highlight(filed):
    as_copied = TEXTS[2].replace(" and ", "\r\nand\u00a0")
    result = post(filed, text=as_copied, url=f"{URL}?utm_source=phone#:~:text=x", why="quote it")
    assert result.kind == "duplicate" and "your reason and highlight" in result.detail
    assert "amended" not in post(filed, text=TEXTS[2], url=URL).detail
    assert highlights(filed) == [(TEXTS[2], True)]
    [note] = filed.notes()
    assert f"> {TEXTS[2]}" in note.read_text()


def test_a_passage_that_the_kept_text_lacks_gets_a_note_and_revises_nothing(filed):
    result = post(filed, text=COMMENT, url=URL)
    assert result.kind == "filed" and "not in the text kept from that address" in result.detail
    assert post(filed, text=COMMENT, url=URL).kind == "duplicate"
    assert search(filed.home, "swarm Tuesday").hits
    assert highlights(filed, 0) == highlights(filed, 1) == []
    assert find_note_id(filed.home, URL) == filed.outcomes()[0].id


def test_a_passage_sent_before_its_page_is_not_revised_by_it(owner):
    assert post(owner, text=TEXTS[0], url=URL).kind == "filed"
    clip(owner)
    assert owner.kinds() == ["filed"]
    post(owner, text=TEXTS[0], url=URL)
    assert (highlights(owner, 0), highlights(owner, 1)) == ([], [(TEXTS[0], True)])


def test_a_whole_text_sent_again_with_a_change_is_still_a_revision(owner):
    post(owner, text="\n\n".join(TEXTS), url=URL)
    assert post(owner, text="\n\n".join([*TEXTS, COMMENT]), url=URL).kind == "revision"


def test_a_selection_is_kept_with_a_new_page_and_even_if_the_text_lacks_it(owner):
    clip(owner, highlight=TEXTS[1])
    clip(owner, highlight=COMMENT)
    first, second = owner.run()
    assert (first.kind, second.kind) == ("filed", "duplicate")
    assert "not in the kept text" in second.detail
    assert highlights(owner) == [(TEXTS[1], True), (COMMENT, False)]
    assert f"> {COMMENT} (not found in the kept text)" in owner.notes()[0].read_text()
