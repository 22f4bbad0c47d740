"""Whatever a source or a model says, a note shows it and does nothing with it."""

import re
from dataclasses import replace
from typing import get_args

import lxml.html
import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from retenu.filer.note.compose import Note
from retenu.filer.note.front_matter import front_matter
from retenu.filer.note.locator_links import NoteLinks
from retenu.filer.note.template import NoteTemplate
from retenu.records.outcome import Outcome
from retenu.spool.card import Card, Document, Part, PartKind, Point, Synthesis
from retenu.system.text import one_line
from retenu.tasks.redact import redacted
from retenu.text.escape import escape_markdown
from support.web import essay

ACTIVE = [
    "<% tp.system.prompt() %>", "<%* require('fs') %>", "<%+ tp.date.now() %>", "&lt;%+ x %>",
    "`= this.file`", "`$= dv.pages()`", "\n```dataviewjs\nx\n```\n", "\n~~~query\nx\n~~~\n",
    "![](http://a.example/x.png)", "![[Secret]]", "[[Secret]]", "[x](obsidian://new?name=a)",
    "<img src=//a.example>", "<iframe src=x>", "<http://a.example>", "\n[x]: http://a.example\n",
    "http://a.example/b", "www.a.example", "a.com", "me@a.com", "a.pdf.com", "\n    = code",
    "\n# Heading", "\n---\n", "\n===\n", "\n| a |\n|---|\n", "$x$", "%%", "#tag", "key:: value",
    "\x1b[2J", "\x9b", "\u202e", "{{ x }}",
]  # fmt: skip
hostile = st.lists(
    st.sampled_from(ACTIVE)
    | st.text("<>%[]()!`~\\&#;:/=$*_-+.@|\"' \n\t\r\x00\u2028a1", max_size=4),
    min_size=1,
    max_size=6,
).map("".join)
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)
renderer = MarkdownIt("gfm-like", {"html": True, "linkify": True})
renderer.validateLink = lambda _: True  # Obsidian follows any scheme
HARMLESS_TAGS = {"div", "p", "h2", "ul", "li", "blockquote", "em", "strong", "a"}
CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e]")


def rendered(markdown):
    return lxml.html.fragment_fromstring(renderer.render(markdown), create_parent="div")


def note_of(words, method):
    text = f"# A {words}\n\nx {words}\n\n## B {words}\n\ny\n\n## C {words}\n"
    quote = f"x {words}"
    point = Point(text=words, quote=quote, offset=text.index(f"\n\n{quote}") + 2)
    synthesis = Synthesis(
        method=method, summary=words, points=(point,), model=words, model_error=words
    )
    document = Document(kind="page", text=text, title=words, author=words, unread=(words,))
    id = "0" * 12
    card = Card(format=1, deposit=id, entry=id, sha256=None, document=document, synthesis=synthesis)
    at = "2026-01-01T00:00:00+00:00"
    return Note(Outcome(id, id, "", "filed", at, "add", words, words, words, why=words), card, None)


def assert_inert(body, links=()):
    tree = rendered(body)
    assert {node.tag for node in tree.iter()} <= HARMLESS_TAGS
    assert [a.get("href") for a in tree.iter("a")] == list(links)
    assert "<%" not in body + tree.text_content()
    unescaped = re.sub(r"\\.", "_", body)
    assert not re.search(r"\[\[|%%|\$|::|(?<!\S)#[^#\s]", unescaped)  # Obsidian's own syntax
    assert not CONTROL.search(body)
    return tree


@seeded
@given(hostile, st.sampled_from(["excerpts", "model", "whole"]))
def test_a_notes_body_is_inert(words, method):
    tree = assert_inert(note_of(words, method).body(NoteLinks("kept")))
    assert {h.text for h in tree.iter("h2")} <= {"Summary", "Key points", "Outline", "Source"}


@seeded
@given(hostile, st.sampled_from(get_args(PartKind)))
def test_a_notes_parts_are_inert(words, kind):
    note = note_of(words, "excerpts")
    (point,) = note.card.synthesis.points
    part = Part(kind=kind, items=(point, point.model_copy(update={"label": words})))
    synthesis = note.card.synthesis.model_copy(update={"parts": (part,)})
    note = replace(note, card=note.card.model_copy(update={"synthesis": synthesis}))
    assert_inert(re.sub(r"(?m)^[12]\. ", "- ", note.body(NoteLinks("kept"))))  # steps are numbered


@pytest.fixture(scope="module")
def filtering_template(tmp_path_factory):
    expressions = [
        *("title | safe", "title | reverse", "title | truncate(9)", "summary | upper"),
        *("title | replace(' ', '')", r"references | replace('\\', '')", "title | urlize"),
        *("points.format(title) if '{' not in points", "title | list | join", "[title, why]"),
    ]
    properties = "".join(f"p{n}: {{{{ {each} }}}}\n" for n, each in enumerate(expressions))
    body = "".join(f"{{{{ {each} }}}}\n\n" for each in expressions)
    path = tmp_path_factory.mktemp("template") / "note.md.jinja"
    letters = "{% for letter in title %}{{ letter }}{% endfor %}"
    path.write_text(f"---\n{properties}---\n{body}{letters}")
    return NoteTemplate(path)


@seeded
@given(hostile)
def test_no_filter_in_a_template_undoes_the_escaping(filtering_template, words):
    note = replace(note_of(words, "model"), template=filtering_template)
    assert_inert(note.body(NoteLinks("kept")))
    for value in yaml.safe_load(front_matter(note.properties()).strip("-\n")).values():
        assert not re.search(
            r"<[%a-z/]|\[\[|\]\(|`|://", "\n".join(value) if isinstance(value, list) else value
        )


@seeded
@given(hostile)
def test_a_notes_properties_are_inert(words):
    properties = note_of(words, "model").properties()
    _, block, rest = re.split(r"(?m)^---$", front_matter(properties))
    parsed = yaml.safe_load(block)
    assert list(parsed) == [key for key, value in properties.items() if value is not None]
    assert rest == "\n"
    for value in (value for value in parsed.values() if isinstance(value, str)):
        assert not re.search(r"<[%a-z/]|\[\[|\]\(|`|://", value)
        assert not CONTROL.search(value)


@seeded
@given(hostile)
@example("1. one")
def test_inert_text_still_reads_as_it_was_written(words):
    assert rendered(escape_markdown(words)).text_content().strip() == one_line(words).replace(
        "<%", "< %"
    )


@pytest.mark.parametrize(
    "prose",
    [
        "It was shown [12], and again [3][4] by Smith et al. (2020): see Fig.2, e.g. in the U.S.",
        "C# and Node.js take ~5 ms, or 2^10 * 3 cycles, when p < 0.05 and n <= 30 & x_1 > 2.",
        r"-5 degrees, and/or 10% of {a, b} in C:\Users. It ended.Then @ada read notes.json.",
    ],
)
def test_ordinary_prose_is_left_as_it_is(prose):
    assert escape_markdown(prose) == prose


@seeded
@given(hostile)
def test_what_prefect_shows_has_no_markup(words):
    plain = MarkdownIt("commonmark").parseInline(redacted(words))[0].children
    assert not {token.type for token in plain} & {
        "html_inline",
        "link_open",
        "image",
        "code_inline",
    }
    assert "{{" not in redacted(words)
    assert not CONTROL.search(redacted(words))


def test_a_hostile_file_is_inert_in_the_vault_and_on_the_terminal(owner):
    words = " ".join(each.replace("\n", " ") for each in ACTIVE)
    (owner.home.inbox / "\x1b[2J<%* x %>.bin").write_bytes(b"\x00\x01" * 50)
    owner.add(essay(words, "seed").replace("The keeper", words), "\x1b]0;x\x07.md")
    printed = [owner.cli("run", code=1), owner.cli("status"), owner.cli("log")]
    printed.append(owner.cli("preview", next(owner.home.archive.rglob("original.md"))))
    assert not CONTROL.search("".join(done.stdout + done.stderr for done in printed))
    (note,) = owner.notes()
    body = note.read_text().split("\n---\n", 1)[1]
    kept = re.findall(r"\]\((sources/[^\s)]+)\)", body)
    assert_inert(body, [target.replace("^", "%5E") for target in kept])
    assert "<%" not in note.read_text() + note.name
    assert {path.suffix for path in (owner.home.vault / "sources").iterdir()} == {".md"}
