"""The owner's template: what it is given, and what happens when it is broken."""

from datetime import date

import pytest
import yaml

from retenu.filer.doctor import run_checks
from retenu.filer.lane import Filer
from retenu.filer.note.check_template import load_checked
from retenu.filer.note.compose import Note
from retenu.filer.note.front_matter import front_matter
from retenu.filer.note.locator_links import NoteLinks, Targets
from retenu.filer.note.template import DEFAULT_PATH, load
from retenu.records.outcome import Outcome
from retenu.spool.card import Card, Document, Part, Point, Synthesis
from retenu.system.errors import Failure
from support.web import essay

ID = "0123456789ab"
URL = "https://www.example.org/a_b_/c?d=1&e=2#f"
TEXT = "Start.\n\n## One\n\nFirst.\n\n## 2. Two\n\nSecond.\n"
LINKS = NoteLinks("kept", targets=lambda offset, quote: Targets(f"copy.md#{offset}"))


def note_of(template=None, lang="en", **synthesis):
    document = Document(kind="page", text=TEXT, author="Ada", published=date(2020, 1, 2), lang=lang)
    synthesis = Synthesis(method="excerpts", summary="Bees dance.\nThey sing.", **synthesis)
    card = Card(format=2, deposit=ID, entry=ID, sha256=None, document=document, synthesis=synthesis)
    at = "2026-03-04T05:06:07+00:00"
    outcome = Outcome(ID, ID, "", "filed", at, "add", URL, 'A "B": c', "a", url=URL, tags=["bees"])
    return Note(outcome, card, None, load(template))


def item(quote, label=None):
    return Point(text=quote, quote=quote, offset=TEXT.index(quote), label=label)


@pytest.fixture
def template(tmp_path):
    return tmp_path / "note.md.jinja"


def test_the_default_note_has_no_backslash_and_the_owners_link_as_typed():
    note = note_of()
    text = front_matter(note.properties()) + note.body(LINKS)
    assert f"- Deposited: <{URL}>\n" in text
    assert "\\" not in text


@pytest.mark.parametrize(
    "encoding, newline", [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_a_template_chooses_the_properties_and_the_body(template, encoding, newline):
    template.write_text(
        "---\n"
        'aliases:\n  - "{{ title }}"\n'
        "by: Écrit par {{ author }}\n"
        "tags: [reading, {{ tags }}]\n"
        "year: {{ published.year }}\n"
        "reason: {{ why }}\n"
        "read: false\n"
        "rating:\n"
        "retenu_id: mine\n"
        "---\n"
        "# {{ title | upper }}\n"
        "> [!note] {{ deposited.strftime('%d/%m') }}{{ ' by ' ~ author if author }}\n"
        "> {{ summary }}\n",
        encoding=encoding,
        newline=newline,
    )
    note = note_of(template)
    assert yaml.safe_load(front_matter(note.properties()).strip("-\n")) == {
        "aliases": ['A "B": c'],
        "by": "Écrit par Ada",
        "tags": ["reading", "bees"],
        "year": 2020,
        "read": False,
        "rating": None,
        "retenu_id": ID,
    }
    assert (
        note.body(LINKS) == '# A "B": C\n> [!note] 04/03 by Ada\n> Bees dance.\n> \n> They sing.\n'
    )


@pytest.mark.parametrize(
    "second_line, reason",
    [
        ("{{ title ", "end of template"),
        ("{{ titel }}", "'titel' is undefined"),
        ("{{ title | shout }}", "shout"),
        ("{{ published.year }}", "year"),
        ("{{ title.__class__ }}", "unsafe"),
        ("{% include 'filer.toml' %}", "cannot use `include`"),
        ("{% filter upper %}{{ title }}{% endfilter %}", "cannot use `filter`"),
        ("{% for a in range(9999) %}{{ 'a' * 9999 }}{% endfor %}", "too long"),
        (
            "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
            "seconds",
        ),
        ("by: a: {{ author }}\n---", "not valid YAML"),
        ("by: {a: b}\n---", "not nested"),
        ("by {{ author }}: b\n---", "name cannot come from a value"),
    ],
)
def test_a_broken_template_is_named_with_its_line(template, second_line, reason):
    template.write_text(f"{'---' if second_line.endswith('---') else 'Text'}\n{second_line}")
    with pytest.raises(Failure) as raised:
        load_checked(template)
    assert raised.value.message.startswith(f"{template}, line 2: ")
    assert reason in raised.value.message


def test_deposits_wait_for_a_broken_template_and_are_filed_once_it_is_mended(owner, template):
    owner.set(NOTE_TEMPLATE=template)
    owner.add(essay("Bees"), why="for the talk")
    owner.add(essay("Wasps"))
    results = owner.run()
    assert [(each.kind, each.code) for each in results] == [("waiting", "bad-template")] * 2
    assert "No such file" in results[0].detail
    assert [x.ok for x in run_checks(owner.settings) if x.name == "template"] == [False]
    assert not list(owner.home.vault.iterdir())

    template.write_text("{{ why }}\n{{ 1 // 0 if title == 'Wasps' }}")
    assert sorted(owner.kinds()) == ["filed", "waiting"]
    assert Filer(owner.settings)._present_fault() == "bad-template"

    template.write_bytes(DEFAULT_PATH.read_bytes())
    assert Filer(owner.settings)._present_fault() is None
    assert owner.kinds() == ["filed"]
    bees, wasps = (path.read_text() for path in owner.notes())
    assert bees.startswith("---\nretenu_id: ") and bees.endswith("---\nfor the talk\n")
    assert "## Summary" in wasps
    assert owner.left() == []


def test_a_recipe_has_a_list_and_numbered_steps_instead_of_an_outline():
    items = (item("First."), item("Second."))
    parts = (Part(kind="ingredients", items=items), Part(kind="steps", items=items))
    body = note_of(lang="fr", parts=parts).body(LINKS)
    assert (
        "## Ingrédients\n- First.\n- Second.\n\n([source](copy.md#16))\n\n"
        "## Étapes\n1. First. ([source](copy.md#16))\n2. Second. ([source](copy.md#35))\n\n"
        "## Source"
    ) in body


def test_a_thread_names_its_authors_and_an_overview_its_sections():
    parts = (
        Part(kind="question", items=(item("First.", "ada"),)),
        Part(kind="answers", items=(item("Second.", "bob"), item("Start."))),
        Part(kind="overview", items=(item("First.", "One"),)),
    )
    assert (
        "## Question\n**ada**: First. ([source](copy.md#16))\n\n"
        "## Answers\n- **bob**: Second. ([source](copy.md#35))\n"
        "- Start. ([paragraph 1](copy.md#0))\n\n"
        "## Overview\n- **One**: First. ([source](copy.md#16))\n\n"
    ) in note_of(parts=parts).body(LINKS)


def test_titled_steps_are_numbered_through_and_an_author_is_named_once():
    parts = (
        Part(kind="steps", items=(item("First.", "Mix"), item("Second.", "Bake"))),
        Part(kind="question", items=(item("First.", "ada"), item("Second.", "ada"))),
    )
    body = note_of(parts=parts).body(LINKS)
    assert "1. **Mix**: First. ([source](copy.md#16))\n2. **Bake**: Second." in body
    assert "**ada**: First. ([source](copy.md#16)) Second." in body
