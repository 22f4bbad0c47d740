"""Tags that differ stay apart, and none that the owner typed is lost."""

import sqlite3
from dataclasses import replace

import pytest
import yaml

from retenu.filer.note.choose_tags import choose, tag_key
from retenu.owner.assistant.visibility import Visibility
from retenu.owner.digest import digest
from retenu.owner.recall import search
from retenu.owner.recall.scope import Scope
from support.web import essay


@pytest.mark.parametrize(
    "typed, tags",
    [
        ("#bees #talk", ["bees", "talk"]),
        ("#bees#talk #2026", ["bees", "talk", "_2026"]),
        ("bees #talk, to read", ["bees", "talk", "to-read"]),
        ("C++, C#, C, .NET", ["C-plus-plus", "C-sharp", "C", "dot-NET"]),
        (
            "A*, A, @home, home, $SPY, 5€",
            ["A-star", "A", "at-home", "home", "dollar-SPY", "5-euro-sign"],
        ),
        ("#C# #F#", ["C-sharp", "F-sharp"]),
        ("🐝, ?, ❤️", ["honeybee", "question-mark", "heavy-black-heart"]),
    ],
)
def test_typed_tags_become_legal_and_stay_distinct(typed, tags):
    assert choose([typed], [], lambda tag: None) == tags


@pytest.mark.parametrize(
    "pair",
    [
        *("https http", "ftps ftp", "maïs mai", "maïs mais", "mois moi", "physics physic"),
        *("pêche péché", "tâches tache", "marché marche", "marche march", "côte côté", "мой мои"),
    ],
)
def test_different_words_have_different_keys(pair):
    one, other = pair.split()
    assert tag_key(one) != tag_key(other)


@pytest.mark.parametrize("pair", ["relevé relève", "Sophie Sophy", "https http", "mai maïs"])
def test_a_suggestion_is_not_replaced_by_another_word(pair):
    one, other = pair.split()
    assert choose([], [one], lambda tag: other) == [one]
    assert choose([other], [one], lambda tag: None) == [other, one]


@pytest.mark.parametrize("pair", ["LLMs llm", "Société societes", "marchés marché", "APIs api"])
def test_a_suggestion_takes_the_earlier_spelling_of_the_same_word(pair):
    one, other = pair.split()
    assert choose([], [one], lambda tag: other) == [other]


def test_keys_that_version_1_left_in_the_ledger_merge_nothing(owner, edit_card):
    owner.add(essay("First"))
    owner.run()
    with sqlite3.connect(owner.home.ledger) as ledger:
        ledger.executemany("INSERT INTO tags VALUES (?, ?)", [("http", "https"), ("mai", "maïs")])
    deposit = owner.add(essay("Second"))
    owner.read()
    edit_card(deposit, synthesis={"tags": ["http", "mai"]})
    owner.file()
    assert [x.keywords for x in owner.outcomes() if x.id == deposit.id] == [["http", "mai"]]


def test_search_by_tag_finds_the_one_and_not_the_other(owner):
    tags = {"One": ("C++", "https", "maïs"), "Two": ("C#", "http", "mai"), "Three": ("C", "🐝")}
    for title, own in tags.items():
        owner.add(essay(title), f"{title}.md", tags=own)
    owner.run()
    for title, own in tags.items():
        for tag in own:
            assert [hit.outcome.title for hit in search(owner.home, "", Scope((tag,))).hits] == [
                title
            ]


@pytest.fixture
def proposing(owner, edit_card):
    """Files a text for which these tags are proposed, and returns its outcome."""

    def proposing(title, *proposed, **words):
        deposit = owner.add(essay(title), **words)
        owner.read()
        edit_card(deposit, synthesis={"tags": proposed})
        owner.file()
        return next(x for x in owner.outcomes() if x.id == deposit.id)

    return proposing


@pytest.mark.parametrize(
    "setting, tags, keywords",
    [
        ("mine", ["talk", "Bees"], ["guy"]),
        ("all", ["talk", "Bees", "guy"], []),
        ("none", ["talk"], ["Bees", "guy"]),
    ],
)
def test_auto_tags_parts_tags_from_keywords_and_search_matches_both(
    owner, proposing, setting, tags, keywords
):
    owner.set(AUTO_TAGS=setting)
    proposing("First", "guy", tags=("Bees",))
    second = proposing("Second", "bee", "guy", tags=("talk",))
    assert (second.tags, second.keywords) == (tags, keywords)
    found = yaml.safe_load((owner.root / second.note).read_text().split("---\n")[1])
    assert (found["tags"], found.get("keywords", [])) == (tags, keywords)
    assert len(search(owner.home, "", Scope(("guy", "bees"))).hits) == 2
    assert "Second" in digest(owner.home, 0, ("guy",))


def test_a_keyword_never_puts_a_note_in_an_assistants_scope(owner, proposing):
    mine = proposing("First", tags=("work",))
    proposing("Second", "work", "guy")
    hidden = proposing("Third", "private")
    assert list(Visibility(owner.home, ("work",)).notes) == [mine.id]
    assert not Visibility(owner.home, ("guy",)).notes
    assert hidden.id not in Visibility(owner.home, ()).notes


@pytest.mark.parametrize("rebuilt", [False, True])
def test_tags_that_format_1_proposed_are_not_taken_for_the_owners(owner, proposing, rebuilt):
    owner.set(AUTO_TAGS="all")
    first = replace(proposing("First", "guy", tags=("bees",)), owner_tags=None)
    (owner.home.archive / first.archive / "outcome.json").write_bytes(first.to_json())
    with sqlite3.connect(owner.home.ledger) as ledger:
        ledger.execute("UPDATE outcomes SET json = ?", (first.to_json(),))
        ledger.execute("DROP TABLE owner_tags")
    if rebuilt:
        owner.cli("verify", "--rebuild")
    owner.set(AUTO_TAGS="mine")
    second = proposing("Second", "bees", "guy")
    assert (second.tags, second.keywords) == (["bees"], ["guy"])
