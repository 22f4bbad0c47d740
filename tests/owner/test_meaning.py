"""Search by meaning and related notes, with a tiny model that is made here."""

import shutil

import numpy as np
import psutil
import pytest

from retenu.owner.changes import request_change
from retenu.owner.forgetting.scrub import scrub
from retenu.owner.recall import search
from retenu.owner.recall.meaning import similarity, store
from retenu.owner.recall.meaning.embedder import Embedder
from retenu.owner.recall.meaning.indexer import index
from retenu.owner.recall.meaning.matrix import Matrix
from retenu.owner.recall.meaning.model import Model
from retenu.owner.recall.meaning.rebuild import rebuild
from retenu.owner.recall.meaning.similarity import Meaning
from retenu.owner.recall.scope import EVERYTHING, Scope
from retenu.records.ledger import Ledger
from retenu.spool.change_requests import Amendment, ChangeKind
from support.assistant import connected, ids
from support.embedding import write_model
from support.forgetting import forget, restore
from support.owner import Owner, eventually

NOTES = {
    "Bees": ("In spring the bees fill their hive with honey.", ["work"]),
    "Honey": ("A keeper takes honey from a hive, and leaves the bees enough.", ["private"]),
    "Hive": ("Wrap each hive for winter, when bees live on stored honey.", []),
    "Bread": ("Let the dough rest, then bake the bread in a hot oven.", []),
}


def deposit(owner, title, text, tags=()):
    owner.add(f"# {title}\n\n{text}\n", f"{title}.md", tags=tags)


@pytest.fixture(scope="module")
def indexed_home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("meaning")
    owner = Owner(folder / "home", EMBEDDING_MODEL=str(write_model(folder / "model")))
    for title, (text, tags) in NOTES.items():
        deposit(owner, title, text, tags)
    owner.run()
    assert "The index was remade" in owner.cli("search", "--rebuild").stderr
    return owner


@pytest.fixture
def owner(indexed_home, tmp_path):
    return Owner(shutil.copytree(indexed_home.root, tmp_path / "home"), **indexed_home.given)


def find(owner, query, scope=EVERYTHING):
    results = search(owner.home, query, scope, meaning=Meaning.of(owner.settings))
    return [hit.outcome.title for hit in results.hits], " ".join(results.notices)


def id_of(owner, title):
    return next(each.id for each in owner.outcomes() if each.title == title)


def stored(owner):
    with store.Store.open(owner.home) as opened:
        return {id: vectors for id, _, vectors in opened.vectors()}


def test_finds_another_language_after_exact_matches_and_no_nonsense(owner):
    meaning = Meaning.of(owner.settings)

    def titles(query):
        return [hit.outcome.title for hit in search(owner.home, query, meaning=meaning).hits]

    assert titles("levain") == ["Bread"]
    assert titles("keeper honey")[0] == "Honey"
    assert titles("xkqzv wplm") == []
    [row] = owner.json("search", "--close", "levain")
    assert row["match"] == "close"
    assert NOTES["Bread"][0] in row["passage"]


def test_a_running_search_finds_a_later_reason_by_its_meaning(owner):
    meaning, bread = Meaning.of(owner.settings), id_of(owner, "Bread")
    assert search(owner.home, "lunette", meaning=meaning).hits == []
    words = Amendment(reasons=["to eat under the stars, by the telescope, when the comet comes"])
    request_change(owner.home, ChangeKind.AMEND, bread, words)
    owner.run()
    assert [hit.outcome.id for hit in search(owner.home, "lunette", meaning=meaning).hits] == [
        bread
    ]


def test_show_lists_related_notes_or_none(owner):
    [shown] = owner.json("show", id_of(owner, "Bees"))
    assert {each["title"] for each in shown["related"]} == {"Honey", "Hive"}
    assert Meaning.of(owner.settings).related(id_of(owner, "Bread"), EVERYTHING) == []


def test_the_page_indexes_new_notes_at_low_priority_and_lists_five_related(owner, served):
    for number in range(4):
        deposit(owner, f"Ruche {number}", f"Les abeilles de la ruche {number} font du miel.")
    assert owner.kinds() == ["filed"] * 4
    eventually(lambda: len(stored(owner)) == len(NOTES) + 4)
    assert max(each.nice() for each in psutil.Process(served.process.pid).children(True)) >= 10
    assert len(served.get(f"/page/note/{id_of(owner, 'Bees')}").json()["related"]) == 5
    found = served.get("/page/search", params={"q": "levain"}).json()
    assert ([row["title"] for row in found["notes"]], found["notices"]) == (["Bread"], [])


def test_an_assistant_finds_by_meaning_only_within_its_scope(owner):
    assert find(owner, "miel", Scope(("work",))) == (["Bees"], "")
    with connected(owner) as assistant:
        reply = assistant.ask("search", query="miel")
        assert set(ids(reply)) == {id_of(owner, "Bees"), id_of(owner, "Hive")}
        assert ids(assistant.ask("search", query="miel", tag="work")) == [id_of(owner, "Bees")]
    assert "notice" not in reply


def test_an_interrupted_index_says_so_and_resumes(owner, monkeypatch):
    whole, model = stored(owner), Model.of(owner.settings)
    store.drop_store(owner.home)

    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        rebuild(model, print, interrupt)
    monkeypatch.setattr(similarity, "SERVER_MAX_TEXTS", 1)
    titles, notice = find(owner, "baking")
    assert titles == ["Bread"]
    assert "words only: 2 of 4 notes" in notice
    steps = []
    rebuild(model, print, lambda done, total: steps.append(done))
    assert (steps, stored(owner)) == ([2, 3], whole)


@pytest.mark.parametrize("file", ["model.bin", "retenu-model.json", None])
def test_words_do_while_the_model_is_damaged_or_missing(owner, file):
    model = Model.of(owner.settings)
    if file:
        (model.folder / file).write_bytes((model.folder / file).read_bytes()[:-9])
    else:
        model.discard()
    titles, notice = find(owner, "baking")
    assert titles == ["Bread"]
    assert "words only" in notice
    assert ("damaged" if file else "missing") in notice
    rebuild(model, print, print)
    assert find(owner, "levain") == (["Bread"], "")


def test_words_do_when_the_setting_is_wrong(owner):
    owner.set(EMBEDDING_MODEL="not a name")
    titles, notice = find(owner, "baking")
    assert titles == ["Bread"]
    assert "words only: EMBEDDING_MODEL" in notice


def test_a_damaged_index_is_remade(owner):
    store.path_in(owner.home).write_bytes(b"not a database" * 100)
    assert find(owner, "levain") == (["Bread"], "")


def test_the_extra_is_mentioned_only_when_words_fall_short(owner, monkeypatch):
    del owner.given["EMBEDDING_MODEL"]
    store.drop_store(owner.home)
    monkeypatch.setattr(similarity, "has_packages", lambda: False)
    assert find(owner, "dough") == (["Bread"], "")
    assert "install its extra" in find(owner, "levain")[1]
    owner.set(EMBEDDING_MODEL="none")
    assert find(owner, "levain") == ([], "")


def test_a_note_that_leaves_the_ledger_leaves_no_vector(owner):
    id, model = id_of(owner, "Bread"), Model.of(owner.settings)
    vectors = stored(owner)[id]
    assert vectors in store.path_in(owner.home).read_bytes()
    with Ledger.open(owner.home) as ledger, ledger.database:
        ledger.database.execute("DELETE FROM outcomes WHERE id = ?", (id,))
    index(model, Embedder(model).embed)
    left = store.path_in(owner.home).read_bytes()
    assert vectors not in left
    assert id.encode() not in left


def test_the_first_pass_over_many_vectors_keeps_the_nearest():
    random = np.random.default_rng(0)
    notes = random.integers(-100, 100, (3000, 3, 384), np.int8)
    matrix, allowed = Matrix([note.tobytes() for note in notes], 384), np.ones(3000, bool)
    query = (notes[1234, 2] + random.integers(-27, 27, 384, np.int8)).tobytes()
    assert matrix.nearest(query, allowed)[0] == 1234
    allowed[1234] = False
    assert 1234 not in matrix.nearest(query, allowed)


def test_the_vectors_of_a_forgotten_note_leave_the_file_with_no_search(owner):
    id = id_of(owner, "Bread")
    with store.Store.open(owner.home) as opened:
        vectors = next(data for each, _, data in opened.vectors() if each == id)
    assert vectors[:64] in store.path_in(owner.home).read_bytes()

    forget(owner, id)
    scrub(owner.home)

    assert vectors[:64] not in store.path_in(owner.home).read_bytes()
    assert "Bread" not in find(owner, "dough oven")[0]
    restore(owner, id)
    assert "Bread" in find(owner, "dough oven")[0]
