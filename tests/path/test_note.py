import re
import unicodedata
from datetime import date, datetime

import pytest
import yaml

from retenu.filer.note import choose_tags
from retenu.filer.note.file_names import folded, legal_name
from retenu.spool.card import Document, Mark
from retenu.spool.quote_position import Locator
from retenu.text.url_key import at_second
from support.prose import BEES
from support.web import essay, page

QUOTE = "The angle of the dance gives the direction of the food, measured from the sun."
TITLES = [
    'a/b\\c:d?e*f"g#h^i[j]k',
    "<a>|b",
    ".hidden",
    "CON",
    "nul.txt",
    "é" * 400,
    "🐝" * 50,
    "???",
    "ends with a dot.",
    "yes: 'no' # {a} &b",
]


def properties(path):
    return yaml.safe_load(path.read_text().split("---\n")[1])


@pytest.fixture
def note_with(owner, edit_card):
    """Files the text on bees, with the card changed as given, and returns its note."""

    def note_with(document=(), words=(), **synthesis):
        before, deposit = set(owner.notes()), owner.add(BEES, again=True, **dict(words))
        owner.read()
        edit_card(deposit, document, synthesis)
        owner.file()
        return next(iter(set(owner.notes()) - before), None)

    return note_with


def point(text, quote=QUOTE):
    return {"text": text, "quote": quote, "offset": BEES.index(QUOTE)}


def test_a_note_has_its_properties_and_opens_with_the_owners_reason(owner, web):
    about = (
        '<meta name="author" content="Ada Keeper">'
        '<meta property="article:published_time" content="2020-11-02T08:00:00Z"></head>'
    )
    html = page("Why bees dance", "bees").replace("</head>", about)
    url = web.serve("/bees", html) + "?utm_source=mail"
    deposit = owner.add_link(url, why="for the talk", tags=("Bees",))
    owner.run()
    path = owner.home.vault / "Why bees dance.md"
    found = properties(path)
    assert found.pop("tags") == ["Bees"]
    assert found.pop("keywords")
    assert found == {
        "title": "Why bees dance",
        "source": url,
        "author": "Ada Keeper",
        "published": date(2020, 11, 2),
        "deposited": datetime.fromisoformat(deposit.at).replace(tzinfo=None, microsecond=0),
        "lang": "en",
        "summarised_by": "excerpts",
        "retenu_id": deposit.id,
    }
    assert "---\n**Why I kept it:** for the talk\n" in path.read_text()


@pytest.mark.parametrize(
    "lang, headings",
    [
        ("en", ["Summary", "Key points", "Outline", "Source"]),
        ("fr", ["Résumé", "Points clés", "Plan", "Source"]),
        ("no", ["Summary", "Key points", "Outline", "Source"]),  # and `no` is not YAML's false
    ],
)
def test_headings_follow_the_notes_language(note_with, lang, headings):
    path = note_with(lang=lang, points=[point(QUOTE)])
    assert re.findall("^## (.*)", path.read_text(), re.M) == headings
    assert "- Direction\n- Distance\n- Limits\n" in path.read_text()
    assert properties(path)["lang"] == lang


def test_a_short_french_text_is_kept_whole_under_french_headings(owner):
    text = "Les abeilles dansent pour dire à la ruche où sont les fleurs, et elles le font la nuit."
    owner.add(text)
    owner.run()
    note = owner.notes()[0].read_text()
    assert f"## Résumé\n{text}\n" in note
    assert "Points clés" not in note


def test_a_point_shows_its_quote_and_place_but_the_same_words_only_once(note_with):
    same = note_with(summary="Bees dance.", points=[point(QUOTE.upper())]).read_text()
    assert same.lower().count(QUOTE.lower()) == 1
    assert "([§ Direction](sources/" in same
    other = note_with(method="model", model="ollama/x", points=[point("The angle points.")])
    assert f"- The angle points.\n  > {QUOTE} ([§ Direction](sources/" in other.read_text()
    assert properties(other)["summarised_by"] == "ollama/x"


def test_a_models_point_that_repeats_its_quote_is_shown_as_the_source_wrote_it(note_with):
    reworded = point(QUOTE.upper().replace(" ", ", ", 1))
    note = note_with(method="model", model="ollama/x", points=[reworded]).read_text()
    assert f"- {QUOTE} ([§ Direction](sources/" in note
    assert reworded["text"] not in note


def test_a_part_whose_quote_is_not_in_the_text_is_not_filed(owner, note_with):
    item = point("A step.", QUOTE.replace("sun", "moon"))
    assert note_with(parts=[{"kind": "steps", "items": [item]}]) is None
    assert "quotes is not in the source" in owner.status().held[0].message


def test_a_key_point_names_its_speaker(note_with):
    note = note_with(points=[point(QUOTE) | {"label": "Ann"}])
    assert f"- **Ann**: {QUOTE}" in note.read_text()


@pytest.mark.parametrize("quote", [QUOTE.replace("sun", "moon"), "It changes slowly"])
def test_a_quote_that_is_not_at_its_place_in_the_text_is_not_filed(owner, note_with, quote):
    assert note_with(points=[point("A point.", quote)]) is None
    assert "quotes is not in the source" in owner.status().held[0].message


@pytest.mark.parametrize(
    "unit, value, lang, label",
    [
        ("page", 3, "en", "p. 3"),
        ("slide", 3, "en", "slide 3"),
        ("slide", 3, "fr", "diapo 3"),
        ("second", 75, "en", "1:15"),
        ("second", 3725, "en", "1:02:05"),
    ],
)
def test_a_locator_is_the_page_the_slide_or_the_time(unit, value, lang, label):
    marks = (Mark(offset=0, unit=unit, value=1), Mark(offset=100, unit=unit, value=value))
    locator = Locator(Document(kind="document", text=BEES, marks=marks), lang)
    assert locator.place(100).label == label
    assert locator.place(99).label != label


def test_with_no_page_or_section_a_locator_is_the_paragraph():
    text = "One.\n\n```\n# a comment\n```\n\nThree."
    document = Document(kind="document", text=text)
    assert Locator(document, "en").place(text.index("Three")).label == "paragraph 3"
    assert Locator(document, "fr").place(0).label == "paragraphe 1"


def test_a_moment_links_to_the_deposits_own_address(owner, web, edit_card):
    url = web.serve("/talk", essay("Talk"), "text/plain")
    deposit = owner.add_link(url)
    owner.read()
    edit_card(deposit, {"marks": [{"offset": 0, "unit": "second", "value": 75}]})
    owner.file()
    assert f"([1:15]({url}#t=75), [copy](sources/" in owner.notes()[0].read_text()
    assert at_second("https://youtu.be/abcDEF12345?t=9", 75) == "https://youtu.be/abcDEF12345?t=75"


def test_tags_already_filed_are_reused_and_the_owners_are_kept_as_given(owner, note_with):
    owner.set(AUTO_TAGS="all")
    note_with(tags=["Réseau", "policy"])
    own = {"tags": ("RESEAUX", "projet/Mars", "to read", "2026", "null")}
    second = note_with(words=own, tags=["réseau", "Policies", "new"])
    assert properties(second)["tags"] == [
        *("RESEAUX", "projet/Mars", "to-read", "_2026", "null"),
        *("policy", "new"),
    ]
    assert properties(note_with(tags=["reseaux"]))["tags"] == ["Réseau"]


@pytest.mark.parametrize(
    "one, other, same",
    [
        ("journal", "Journaux", True),
        ("class", "classes", True),
        ("œuvre", "oeuvres", True),
        ("honey-bee", "honey_bees", True),
        ("new", "news", False),
        ("cour", "cours", False),
    ],
)
def test_tags_are_the_same_only_by_case_accents_or_plural(one, other, same):
    assert (choose_tags.tag_key(one) == choose_tags.tag_key(other)) == same


@pytest.mark.parametrize("title", TITLES, ids=range(len(TITLES)))
def test_any_title_gives_a_name_that_is_legal_everywhere(title):
    name = legal_name(title)
    assert re.fullmatch(r'(?![. ])[^/\\:?*"<>|#^\[\]]+(?<![. ])', name)
    assert len(name.encode()) < 200
    assert name.partition(".")[0].upper() not in ("CON", "NUL")


def test_odd_titles_stand_whole_in_the_properties_under_distinct_names(owner, note_with):
    titles = [TITLES[0], "é" * 400, "🐝", TITLES[-1], "Été", "ÉTÉ", "E\u0301te\u0301"]
    for title in titles:
        assert properties(note_with({"title": title}))["title"] == title
    names = [unicodedata.normalize("NFC", path.name).casefold() for path in owner.notes()]
    assert len(set(names)) == len(titles)
    assert folded("E\u0301TÉ") == folded("été")


def test_entities_in_a_title_are_unescaped_and_composed(owner):
    owner.add(page("&Eacute;t&#233; pass&#101;&#769; &amp; abeilles"), "page.html")
    owner.run()
    assert (
        properties(owner.home.vault / "Été passé & abeilles.md")["title"] == "Été passé & abeilles"
    )
