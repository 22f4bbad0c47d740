import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from retenu.filer.destinations.vault import Vault
from retenu.filer.filing import Filing
from retenu.filer.inbox_entry import InboxEntry
from retenu.owner.recall import index, lookup, search
from retenu.owner.recall.scope import Scope
from retenu.records.ledger import Ledger
from retenu.system.errors import Failure
from support.owner import Owner
from support.web import essay

FRENCH = """# Le cœur de la ruche

En été, les abeilles portent l’eau jusqu’au Cœur du nid, où la reine pond ses œufs.
Une soeur aînée les nourrit. 蜜蜂在跳舞。
"""


def titles(owner, query, limit=20, tags=(), **dates):
    found = search(owner.home, query, Scope(tuple(tags), **dates), limit, close=False)
    return [hit.outcome.title for hit in found.hits]


def file(owner, *names):
    for name in names:
        owner.add(essay(name), f"{name}.md")
        owner.run()


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    owner = Owner(tmp_path_factory.mktemp("search") / "home")
    owner.add(essay("Swarms"), "swarms.md", why="for the talk", tags=("Été", "to read"))
    owner.add(FRENCH, "ruche.md", tags=("été-2026",))
    aside = "\nA [swarm](http://127.0.0.1:1/hidden) left.\n\nThe red fox ran.\n"
    owner.add(essay("Orchards") + aside, "orchards.md")
    assert owner.kinds() == ["filed"] * 3
    return owner


@pytest.mark.parametrize(
    "query", ["coeur", "CŒUR", "ETE nid", "e\u0301te\u0301 nid", "sœur ainee", "d'abeille", "跳舞"]
)
def test_spelling_does_not_matter(filled, query):
    assert titles(filled, query) == ["Le cœur de la ruche"]


def test_command_gives_the_snippet_as_it_is_spelt(filled):
    [hit] = filled.json("search", "OEUFS")
    assert hit.keys() == {"id", "title", "note", "snippet", "match", "source", "passage", "locator"}
    assert "la reine pond ses œufs" in hit["snippet"]
    assert hit["note"] == str(filled.home.vault / "Le cœur de la ruche.md")
    assert hit["note"] in filled.cli("search", "oeufs", "--since", "1d").stdout
    assert filled.json("search", "oeufs", "--before", "2020-01-01") == []


def test_title_outranks_text_even_when_too_many_match_to_rank_them_all(filled, monkeypatch):
    assert titles(filled, "swarm") == ["Swarms", "Orchards"]
    monkeypatch.setattr(lookup, "_MAX_RANKED", 1)
    assert titles(filled, "swarm", limit=1) == ["Swarms"]


def test_all_words_must_be_there_and_quotes_keep_them_together(filled):
    assert titles(filled, "fox red") == titles(filled, '"red fox"') == ["Orchards"]
    assert titles(filled, '"fox red"') == titles(filled, "fox reine") == []
    assert titles(filled, "talk") == ["Swarms"]


def test_words_that_every_note_has_and_link_targets_find_nothing(filled):
    for word in ("summary", "model", "excerpts", "archive", "deposited", "hidden"):
        assert titles(filled, word) == []


def test_filters(filled):
    assert titles(filled, "swarm", tags=["ete", "to read"]) == ["Swarms"]
    assert titles(filled, "", tags=["ete"]) == ["Swarms"]
    assert titles(filled, "swarm", tags=["ete", "other"]) == []
    assert titles(filled, "swarm", since=time.time()) == []
    assert titles(filled, "", limit=1) == ["Orchards"]


@settings(deadline=None, database=None)
@given(st.text(st.one_of(st.characters(), st.sampled_from("\"'*^:-+(){}, \0\udc80"))))
@example('NEAR(a b) OR NOT title:"x')
@example("fox " * 5000)
def test_any_query_is_safe(filled, query):
    assert titles(filled, f"zebra {query}", tags=[query]) == []
    titles(filled, query)  # it may find something, but must not raise


def test_operators_are_only_words(filled):
    assert titles(filled, '-fox* (red: ^"') == ["Orchards"]
    assert titles(filled, "fox OR reine") == titles(filled, "*") == []


def test_only_what_was_deposited_is_found_and_only_once(owner):
    file(owner, "Moths", "Moths")
    owner.notes()[0].write_text("zebra")
    (owner.home.vault / "Mine.md").write_text("zebra moths")
    assert titles(owner, "zebra") == [] and titles(owner, "moths") == ["Moths"]


def test_note_that_was_still_being_filed_is_found_later(owner, monkeypatch):
    def fail(*arguments):
        raise OSError("the disk failed while the note was written")

    moths = owner.add(essay("Moths"), "Moths.md")
    owner.read()
    # Filed in this process: a confined child would not see the patch.
    monkeypatch.setattr(Vault, "file", fail)
    with Ledger.open(owner.home) as ledger, pytest.raises(OSError, match="disk failed"):
        entry = InboxEntry(owner.home.inbox, moths.entry)
        Filing(owner.settings, ledger).file(moths, entry, resumed=False)
    with sqlite3.connect(owner.home.ledger) as ledger:
        assert ledger.execute("SELECT state FROM outcomes").fetchall() == [("pending",)]
    assert titles(owner, "keeper") == []
    file(owner, "Wasps")
    assert sorted(titles(owner, "keeper")) == ["Moths", "Wasps"]


def test_index_follows_a_ledger_whose_rows_were_renumbered(owner):
    file(owner, "Ants", "Ants", "Moths")
    assert titles(owner, "moths") == ["Moths"]
    with sqlite3.connect(owner.home.ledger) as ledger:
        ledger.execute("DELETE FROM outcomes WHERE number = 2")
        ledger.execute("UPDATE outcomes SET number = 2 WHERE number = 3")
    file(owner, "Wasps")
    assert titles(owner, "wasps") == ["Wasps"]
    assert sorted(titles(owner, "keeper")) == ["Ants", "Moths", "Wasps"]


def test_index_remakes_itself_and_can_be_told_to(owner, monkeypatch):
    monkeypatch.setattr(index, "_BATCH_SIZE", 1)
    file(owner, "Ants", "Moths")
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(titles, [owner] * 4, ["moths"] * 4)) == [["Moths"]] * 4
    path = owner.home.state("owner") / "index" / index.NAME
    sound = path.read_bytes()
    for damaged in (b"nonsense" * 999, sound[:5000], sound[:4096].ljust(len(sound), b"\7"), b""):
        path.write_bytes(damaged)
        assert titles(owner, "moths") == ["Moths"]

    (owner.archives()[0] / "text.txt").write_text("zebra")
    assert titles(owner, "zebra") == []
    owner.cli("search", "--rebuild")
    assert titles(owner, "zebra") == ["Ants"]


def test_damaged_ledger_is_reported_not_taken_for_no_result(owner):
    file(owner, "Moths")
    with sqlite3.connect(owner.home.ledger) as ledger:
        ledger.execute("DROP TABLE outcomes")
    with pytest.raises(Failure, match=r"ledger-damaged: .*ledger\.sqlite"):
        titles(owner, "moths")
