"""Search, `show`, the digest, the page and the assistant see what the owner added."""

import shutil
import sqlite3

import pytest

from retenu.owner.changes import request_change
from retenu.owner.digest import digest
from retenu.owner.recall import index, search
from retenu.owner.recall.scope import Scope
from retenu.spool.change_requests import Amendment, ChangeKind
from support.assistant import asker, ids
from support.owner import Owner
from support.web import essay, paragraphs

SENTENCE = "A kestrel hovered over the *far* field."
HIGHLIGHT = "A kestrel hovered over the far field."
LONG = essay("Fields") + f"\n## Birds\n\n{SENTENCE}\n\n" + "\n\n".join(paragraphs("more", 12))
SHORT = "# Kestrel and zeppelin\n\nThe kestrel saw a zeppelin. The zeppelin saw the kestrel.\n"


@pytest.fixture(scope="module")
def template_home(tmp_path_factory):
    owner = Owner(tmp_path_factory.mktemp("words") / "home")
    for number, text in enumerate([LONG, SHORT, *map(essay, ["Ants", "Moths", "Wasps"])]):
        owner.add(text, f"{number}.md", tags=("old",))
    assert owner.kinds() == ["filed"] * 5
    assert search(owner.home, "kestrel").hits[0].outcome.title == "Kestrel and zeppelin"
    return owner


@pytest.fixture
def owner(template_home, tmp_path):
    return Owner(shutil.copytree(template_home.root, tmp_path / "home"))


def amend(owner, number=0, **words):
    id = owner.outcomes()[number].id
    request_change(owner.home, ChangeKind.AMEND, id, Amendment(**words))
    assert owner.kinds() == ["amended"]
    return id


def found(owner, query, *tags):
    return [hit.outcome.id for hit in search(owner.home, query, Scope(tags)).hits]


@pytest.mark.parametrize(
    ("words", "exact", "close"),
    [
        ({"reasons": ["for the zeppelin talk"]}, "zeppelin", "zepelin"),
        ({"tags": ["zeppelin"]}, "zeppelin", "zepelin"),
        ({"title": "My zeppelin"}, "zeppelin", "zepelin"),
        ({"highlights": [HIGHLIGHT]}, "kestrel", "kestrl"),
    ],
    ids=["reason", "tag", "title", "highlight"],
)
def test_the_owners_words_outweigh_a_sources_title(owner, words, exact, close):
    id = amend(owner, **words)
    assert found(owner, exact)[0] == found(owner, close)[0] == id


def test_every_view_has_the_additions_at_once(owner, served):
    ask = asker(owner)
    assert served.get("/page/search?q=allotment").json()["notes"] == []
    assert ids(ask("search", query="allotment")) == []
    words = {"title": "My allotment", "reasons": ["for June"], "highlights": [HIGHLIGHT]}
    id = amend(owner, tags=["new"], untags=["old"], **words)

    assert found(owner, "fields", "new") == [id] and id not in found(owner, "", "old")
    [row] = served.get("/page/search?q=allotment").json()["notes"]
    assert row["title"] == "My allotment" and "new" in row["tags"]
    note = served.get(f"/page/note/{id}").json()
    assert (note["reasons"], note["highlights"][0]["text"]) == (["for June"], HIGHLIGHT)
    [row] = ask("search", query="allotment")["results"]
    assert (row["title"], row["why"], row["tags"]) == ("My allotment", "for June", ["new"])
    [shown] = owner.json("show", id)
    assert shown["highlights"] == [{"text": HIGHLIGHT, "quote": SENTENCE, "locator": "§ Birds"}]
    assert f"Highlights\n> {HIGHLIGHT} (§ Birds)" in owner.cli("show", id).stdout
    assert f"*Highlight:* {HIGHLIGHT} (§ Birds)" in digest(owner.home, 0, ("new",), quotes=True)
    assert all(text in digest(owner.home, 0) for text in ("My allotment", "for June", HIGHLIGHT))


def test_only_the_changed_notes_are_indexed_again_and_only_once(owner, monkeypatch):
    read, load = [], index.load
    monkeypatch.setattr(index, "load", lambda home, note: read.append(note.id) or load(home, note))
    monkeypatch.setattr(index, "_BATCH_SIZE", 2)
    changed = [amend(owner, number, title="Sorghum") for number in range(3)]
    assert sorted(found(owner, "sorghum")) == sorted(read) == sorted(changed)
    id = amend(owner, title="Spelt")
    read.clear()
    assert (found(owner, "spelt"), read) == ([id], [id]) and id not in found(owner, "sorghum")


def test_the_index_follows_a_ledger_that_was_put_back_from_a_backup(owner, tmp_path):
    backup = shutil.copy(owner.home.ledger, tmp_path / "backup")
    id = amend(owner, title="Sorghum")
    assert found(owner, "sorghum") == [id]
    shutil.copy(backup, owner.home.ledger)
    assert found(owner, "sorghum") == []


def test_changes_are_followed_in_a_ledger_that_listed_no_versions(owner):
    with sqlite3.connect(owner.home.ledger) as ledger:
        ledger.executescript("DROP TABLE versions; DROP TABLE versions_checksum")
    assert found(owner, "kestrel")
    for title in ("Millet", "Sorghum"):
        id = amend(owner, title=title)
        assert found(owner, title) == [id]
