"""Browsing, counting and searching for the page."""

import dataclasses

import pytest

from retenu.owner.recall import search
from retenu.owner.recall.facets import kind_of, site_of
from retenu.owner.recall.memory import remembered
from retenu.owner.recall.scope import EVERYTHING, Scope
from retenu.owner.web_page.library.lists import Library
from retenu.owner.web_page.reading import actions
from retenu.records.ledger import Ledger
from retenu.records.schema import RowState
from retenu.spool.change_requests import Amendment
from support.library import SWARM, fill, numbered_note, store
from support.web import essay

OFFERED = {"kind": 10, "tag": 10, "site": 10}


@pytest.fixture
def library(owner):
    return Library(owner.home.prepare(), None)


def listed(library, scope=EVERYTHING, count=100, after=None):
    return library.notes(scope, count, after, OFFERED)


def numbers(reply):
    return [int(note["id"], 16) for note in reply["notes"]]


def counts(reply, group):
    return {each["value"]: each["count"] for each in reply["filters"][group]["values"]}


def test_pages_cover_every_note_and_each_count_is_the_length_of_its_list(owner, library):
    fill(owner.home, 24)
    first = listed(library, count=20)
    store(owner.home, [numbered_note(24)])  # a new note does not shift the next page
    rest = listed(library, count=4, after=first["notes"][-1]["id"])
    assert numbers(first) + numbers(rest) == list(range(23, -1, -1))
    assert (first["hasMore"], rest["hasMore"], rest["total"]) == (True, False, 25)

    work = listed(library, Scope(("Works",)))
    assert counts(work, "kind") == {"page": 8, "pdf": 5}
    assert counts(work, "site") == {"site0.example": 7, "site2.example": 6}
    assert "work" not in counts(work, "tag") and work["filters"]["tag"]["more"] == 5
    for tag, count in counts(work, "tag").items():
        assert len(listed(library, Scope(("work", tag)))["notes"]) == count
    narrow = Scope(("work",), kind="pdf", site="site0.example")
    assert numbers(listed(library, narrow)) == [24, 12, 0]
    assert numbers(library.found("swarm", narrow, 20, OFFERED)) == [24, 12, 0]
    assert listed(library, Scope(site="nowhere"))["total"] == 0


def test_kept_counts_agree_with_fresh_ones_after_every_change(owner, library):
    bees = owner.add(essay("Bees"), "bees.md", tags=("old", "both")).id
    owner.add(essay("Oaks"), "oaks.md", tags=("both",))
    versions = [library.version()]

    def after_a_run():
        owner.run()
        for scope in (EVERYTHING, Scope(("both",)), Scope(("old",)), Scope(("new",), kind="text")):
            assert listed(library, scope) == listed(Library(owner.home, None), scope)
        assert library.version() != versions[-1]
        versions.append(library.version())
        return [note["title"] for note in listed(library, Scope(("new",)))["notes"]]

    assert after_a_run() == []
    actions.amend(owner.home, bees, Amendment(title="Hives", tags=["new"], untags=["old"]))
    assert after_a_run() == ["Hives"]
    actions.forget(owner.home, bees)
    assert after_a_run() == [] and "new" not in str(listed(library)["filters"])
    actions.restore(owner.home, bees)
    assert after_a_run() == ["Hives"]


def test_a_slow_filing_is_listed_when_it_ends_and_a_rebuilt_ledger_is_read_again(owner, library):
    store(owner.home, [numbered_note(0)], RowState.PENDING)
    store(owner.home, [numbered_note(1)])
    assert numbers(listed(library)) == [1]
    with Ledger.open(owner.home) as ledger:
        ledger.advance([numbered_note(0)], RowState.FINISHED)
        assert numbers(listed(library)) == [1, 0]
        with ledger.database:
            ledger.database.execute("DELETE FROM outcomes")
    store(owner.home, map(numbered_note, (5, 6, 7)))
    assert (numbers(listed(library)), listed(library)["total"]) == ([7, 6, 5], 3)


@pytest.mark.parametrize(
    ("query", "marked", "is_close"),
    [
        ("Orchards", ["orchard"], False),
        ('"left the orchard" noon', ["left the orchard", "noon"], False),
        ("swarming orchrad", ["swarm", "orchard"], True),
    ],
)
def test_a_result_marks_its_words_and_leads_to_their_sentence(
    owner, library, query, marked, is_close
):
    fill(owner.home, 3)
    found = library.found(query, EVERYTHING, 2, OFFERED)
    in_terminal = [hit.outcome.id for hit in search(owner.home, query, limit=2).hits]
    assert [note["id"] for note in found["notes"]] == in_terminal
    assert (found["hasMore"], found["total"]) == (True, None)
    match = found["notes"][0]["match"]
    assert (match["text"][1::2], match["isClose"]) == (marked, is_close)
    text = remembered(owner.home, in_terminal[0]).text
    assert text[match["place"]["from"] : match["place"]["to"]] == SWARM


def test_a_match_outside_the_source_leads_to_no_sentence(owner, library):
    store(owner.home, [numbered_note(0, why="pour l’école")])
    [note] = library.found("ecole hive", EVERYTHING, 20, OFFERED)["notes"]
    assert (note["match"]["title"], note["match"]["place"]) == (["", "Hive", " 0"], None)
    assert note["match"]["text"] == ["pour l’", "école", ""]


@pytest.mark.parametrize(
    ("url", "original", "kind", "site"),
    [
        ("https://me:pw@WWW.Example.org:8080/a?b=c@d", "original.PDF", "pdf", "example.org"),
        ("http://[::1]:80/", "card.json", "recording", "[::1]"),
        ("https://a.example?to=b@c.example", "original.docx", "document", "a.example"),
        (None, "original.html", "page", ""),
    ],
)
def test_kind_and_site(url, original, kind, site):
    note = dataclasses.replace(numbered_note(0), url=url, files={original: ""})
    assert (kind_of(note), site_of(note)) == (kind, site)
