"""Close matches, scopes, passages, moved notes, `show` and the digest's quotes."""

import json
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from retenu.owner.deposit import Door
from retenu.owner.digest import digest
from retenu.owner.note_ids import find_note_id
from retenu.owner.recall import drop_index, recent, search
from retenu.owner.recall.memory import load, remembered
from retenu.owner.recall.note_places import NotePlaces
from retenu.owner.recall.passages import MAX_LENGTH, cut
from retenu.owner.recall.scope import EVERYTHING, Scope
from retenu.records import note_index
from retenu.system.errors import Failure
from support.owner import Owner
from support.pdf import make_pdf
from support.web import essay, page

AGENTS = """---
author: Maryam Okonkwo
---
# Agents

Small programs now do much of the work in an office, and they do it at night.

## Scheduling

The automation of a nightly job needs a **calendar** and a thermostat in the machine room.
"""
BREAD = """# Le levain

Les boulangères ont préparé la pâte dans la nuit, et elles la laissent lever pendant des heures.
La fermentation est plus lente en hiver, quand il fait froid dans le fournil.
"""
DIARY = "# Diary\n\nThe thermostats of the zeppelin were calibrated by my physiotherapist.\n"
PUBLIC = Scope(hide_private=True)


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    owner = Owner(tmp_path_factory.mktemp("recall") / "home")
    owner.add(AGENTS, "agents.md", tags=("IA/agents",), why="for the <b>talk</b>")
    owner.add(BREAD, "levain.md", tags=("IA-like",))
    owner.add(DIARY, "diary.md", tags=("Private/health",))
    assert owner.kinds() == ["filed"] * 3
    return owner


def found(owner, query, scope=EVERYTHING, **options):
    hits = search(owner.home, query, scope, **options).hits
    return [(hit.outcome.title, hit.match) for hit in hits]


def outcome_of(owner, title):
    return next(outcome for outcome in owner.outcomes() if outcome.title == title)


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("automate jobs", "Agents"),
        ("which calendar did the giraffe want?", "Agents"),
        ("préparer", "Le levain"),
        ("preparer", "Le levain"),
        ("calnedar", "Agents"),
        ("calendr", "Agents"),
        ("fermentattion", "Le levain"),
        ("fournul", "Le levain"),
        ("physioth", "Diary"),
    ],
)
def test_close_match_is_found_marked_and_optional(filled, query, title):
    assert found(filled, query) == [(title, "close")]
    assert found(filled, query, close=False) == []


@pytest.mark.parametrize("query", ["xqzvk", "the blorft of a wug", "physioth xqzvk", "12345"])
def test_nonsense_finds_nothing(filled, query):
    assert found(filled, query) == []


def test_exact_matches_come_first_and_alone_in_json(filled):
    assert found(filled, "thermostat room") == [("Agents", "exact"), ("Diary", "close")]
    assert [hit["match"] for hit in filled.json("search", "thermostat room")] == ["exact"]
    assert len(filled.json("search", "thermostat room", "--close")) == 2
    assert filled.cli("search", "thermostat room").stdout.count("[close match]") == 1


def test_author_is_searched_and_a_tag_covers_its_children(filled):
    assert found(filled, "okonkwo") == [("Agents", "exact")]
    for tag in ("ia", "IA/agents"):
        assert found(filled, "", Scope((tag,))) == [("Agents", "exact")]
    assert found(filled, "", Scope(("agents/IA",))) == []


def test_passage_is_verbatim_and_names_its_section(filled):
    [hit] = search(filled.home, "automate calendars").hits
    assert hit.passage in load(filled.home, hit.outcome).text
    assert "a **calendar** and" in hit.passage and hit.locator == "§ Scheduling"


def test_passage_names_the_page_that_has_the_words(owner):
    pages = [
        "The harbour opens at dawn, and the boats leave with the tide.",
        "The market is held on Fridays, in the square by the church.",
        "The lighthouse was automated in the year of the great storm.",
    ]
    owner.add(make_pdf(pages, "Guide"), "guide.pdf")
    owner.run()
    for query, number in {"guide": 1, "the market": 2, "lighthouse": 3, "automation": 3}.items():
        [hit] = search(owner.home, query).hits
        assert hit.locator == f"p. {number}" and hit.passage.startswith(pages[number - 1])


def test_an_address_does_not_find_every_other_site(owner):
    for site in ("moths", "wasps"):
        Door(owner.home, "add").file(page(site).encode(), "a.html", f"https://www.{site}.com/a")
    owner.run()
    assert found(owner, "https://www.moths.com") == [("moths", "exact")]
    assert found(owner, "xqzvk.com") == []


def test_note_out_of_scope_takes_no_rank_correction_or_id(filled):
    assert found(filled, "thermostat", PUBLIC, limit=1) == [("Agents", "exact")]
    assert found(filled, "zepelin", PUBLIC) == found(filled, "physioth", PUBLIC) == []
    assert "Diary" not in [outcome.title for outcome in recent(filled.home, PUBLIC)]
    with pytest.raises(Failure, match="no note has this id"):
        remembered(filled.home, outcome_of(filled, "Diary").id, PUBLIC)


def test_word_known_only_out_of_scope_is_still_corrected(owner):
    owner.add("# Open\n\nThe harbour was calm.", "open.md")
    owner.add("# Shut\n\nMr Barbour called.", "shut.md", tags=("private",))
    owner.run()
    assert found(owner, "barbour", PUBLIC) == [("Open", "close")]


@settings(deadline=None, database=None, derandomize=True, max_examples=60)
@given(st.lists(st.sampled_from(["Word " * 40, "x" * 450, ". ", "\n\n", "\n# H\n", " ", "。"])))
def test_passages_are_short_and_lose_nothing(parts):
    text = "".join(parts)
    passages = [text[start:end] for start, end in cut(text)]
    assert all(0 < len(passage) <= MAX_LENGTH for passage in passages)
    assert "".join("".join(passages).split()) == "".join(text.split())


def test_a_dropped_index_leaves_nothing(owner):
    owner.add("# Birds\n\nA kestrel hovered.", "birds.md")
    owner.run()
    assert found(owner, "kestrel")
    drop_index(owner.home)
    assert list(owner.home.state("owner").rglob("search*")) == []


def test_note_is_found_after_it_or_the_vault_was_moved(owner, tmp_path, monkeypatch):
    owner.add(essay("Moths"), "moths.md")
    owner.run()
    [outcome], [note] = owner.outcomes(), owner.notes()
    (owner.home.vault / "Mine.md").write_text("my own note")
    (owner.home.vault / "insects").mkdir()
    moved = note.rename(owner.home.vault / "insects" / "Night.md")
    assert owner.json("search", "moths")[0]["note"] == str(moved)

    home = replace(owner.home, vault=owner.home.vault.rename(tmp_path / "elsewhere"))
    moved = home.vault / "insects" / "Night.md"
    assert NotePlaces(home).current(outcome) == str(moved)

    read, note_id = [], note_index.note_id
    monkeypatch.setattr(note_index, "note_id", lambda path: read.append(path) or note_id(path))
    moved.unlink()
    assert NotePlaces(home).described(outcome) == f"{note} (not found there)"
    assert read and home.vault / "Mine.md" not in read


def test_show_gives_the_note_or_its_source(filled):
    outcome = outcome_of(filled, "Agents")
    [note] = filled.json("show", outcome.id[:8])
    assert (
        " ".join(note)
        == "id title source note why tags keywords summary points parts highlights related"
    )
    assert (note["id"], note["why"]) == (outcome.id, "for the <b>talk</b>")
    assert "Author: Maryam Okonkwo" in filled.cli("show", outcome.id).stdout
    source = filled.cli("show", outcome.id, "--source").stdout
    assert source.strip() == load(filled.home, outcome).text.strip()
    for id in ("", "%", "f" * 13):
        with pytest.raises(Failure, match="unknown-id"):
            remembered(filled.home, find_note_id(filled.home, id))


def test_note_with_a_damaged_card_is_still_found(owner):
    owner.add(essay("Moths"), "moths.md")
    owner.run()
    for damaged in ("", "[]", json.dumps({"document": {}, "synthesis": 1})):
        (owner.archives()[0] / "card.json").write_text(damaged)
        drop_index(owner.home)
        assert found(owner, "keeper") == [("Moths", "exact")]


def test_digest_of_a_tag_cites_and_quotes_its_sources(filled):
    text = filled.cli("digest", "--tag", "IA", "--quotes").stdout
    assert "Maryam Okonkwo, Agents, agents" in text and "\n> Small programs" in text
    assert "levain" not in text and "<b>" not in text
    assert "**Agents**" in digest(filled.home, 0, ("IA",))
