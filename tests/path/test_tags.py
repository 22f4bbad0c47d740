"""Tags that differ stay apart, and none that the owner typed is lost."""

import sqlite3

import pytest

from retenu.filer.note.choose_tags import choose, tag_key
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
    assert [x.tags for x in owner.outcomes() if x.id == deposit.id] == [["http", "mai"]]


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
