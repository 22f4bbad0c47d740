"""Undoing a dismissal, filing a duplicate anyway, and held links whose page came in later."""

import threading

import pytest

from retenu.owner.deposit import Door
from retenu.owner.deposit_again import deposit_again
from retenu.owner.status import request
from retenu.owner.web_page.pending.rows import rows
from retenu.spool.inbox import Inbox
from retenu.spool.retry_dismiss_requests import RequestKind
from retenu.system.errors import Failure
from support.owner import eventually
from support.web import essay, page


def shown(owner):
    found = rows(owner.home, Inbox(owner.home.inbox))
    return [row["code"] for row in found["open"]] + [row["outcome"] for row in found["ended"]]


def test_whatever_was_dismissed_can_be_deposited_again_once(owner, web):
    urls = [web.serve(f"/{name}", page(name)) for name in ("alone", "first", "last")]
    owner.add_link(urls[0], why="for the talk", tags=("bees",))
    owner.add(f"{urls[1]}\n{urls[2]}\n", "links.txt")
    owner.add(essay("Added"), "added.md")
    Door(owner.home, "bookmarklet").file(page("Saved").encode(), "page.html", web.url("/saved"))
    (owner.home.inbox / "dropped.md").write_text(essay("Dropped"))
    request(owner.home, RequestKind.DISMISS, [])
    assert owner.kinds() == ["dismissed"] * 6 == shown(owner)

    dismissed = owner.outcomes()
    for outcome in dismissed * 2:
        deposit_again(owner.home, outcome.id)
    assert owner.kinds() == ["filed"] * 6
    deposit_again(owner.home, dismissed[0].id)

    notes = {each.title: each for each in owner.outcomes() if each.has_own_note}
    assert sorted(notes) == ["Added", "Dropped", "Saved", "alone", "first", "last"]
    assert (notes["alone"].why, notes["alone"].owner_tags) == ("for the talk", ["bees"])
    assert {each.source for each in notes.values()} == {each.source for each in dismissed}
    assert shown(owner) == owner.left() == web.asked("/saved") == []
    with pytest.raises(Failure, match="no duplicate or dismissed"):
        deposit_again(owner.home, notes["Added"].id)


def test_held_link_stays_until_its_page_comes_in_after_it(owner, web):
    url = web.serve("/", "no", status=403)

    def clip():
        Door(owner.home, "bookmarklet").file(page("Bees").encode(), "page.html", url)

    clip()
    owner.add_link(url, why="for the talk", tags=("hives",))
    owner.run()
    assert shown(owner) == ["blocked"]

    clip()
    assert shown(owner) == ["blocked", "queued"]
    owner.run()
    assert "blocked" not in shown(owner)
    owner.run()
    assert shown(owner) == ["duplicate"] and owner.left() == []
    assert (owner.outcomes()[0].why, owner.outcomes()[0].tags) == ("for the talk", ["hives"])


def test_link_dismissed_while_it_hangs_gets_no_note_when_it_answers(owner, web):
    answer = threading.Event()

    def hang(request):
        answer.wait(60)
        return 200, {"Content-Type": "text/html"}, page("Late").encode()

    id = owner.add_link(web.serve("/", hang)).id
    reader = threading.Thread(target=owner.read)
    reader.start()
    eventually(lambda: web.asked("/"))
    request(owner.home, RequestKind.DISMISS, [id])
    assert [result.kind for result in owner.file()] == ["dismissed"]
    answer.set()
    reader.join()
    assert owner.run() == owner.notes() == owner.left() == []
