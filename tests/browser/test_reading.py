"""Reading a note and its source, and the links that lead to them."""

import re

import pytest

from support.assistant import asker
from support.pictures import filed_card
from support.reading import RICH, SENTENCE
from support.web import essay, page

pytestmark = pytest.mark.real


def test_the_link_that_a_sealed_assistant_gives_opens_the_note(owner, served, tab):
    owner.set(PAGE_PORT=served.port)
    owner.add(essay("Bees"))
    owner.run()
    (found,) = asker(owner, sealed=True)("recent")["results"]
    assert served.token not in found["link"]
    opened = tab.context.new_page()
    opened.goto(found["link"])
    opened.locator("#note h1", has_text="Bees").wait_for()


def test_each_locator_scrolls_the_live_page_to_its_sentence(owner, web, context):
    spaced = page("Bees").replace("</head>", "<style>p {margin: 3000px 0}</style></head>")
    owner.add_link(web.serve("/bees", spaced))
    points = filed_card(owner).synthesis.points
    links = re.findall(r"\]\((\S+#:~:text=[^\s)]+)\)", owner.notes()[0].read_text())

    assert points
    for point, link in zip(points, links, strict=True):
        tab = context.new_page()
        tab.goto(link)
        tab.wait_for_function(
            """text => [...document.querySelectorAll("p")].some(p => {
                const box = p.getBoundingClientRect();
                return p.textContent.includes(text) && box.bottom > 0 && box.top < innerHeight;
            })""",
            arg=point.text,
        )


def test_a_source_is_read_and_highlighted_and_its_note_changed(owner, served, tab):
    id = owner.add(RICH, "bees.md", why="frist").id
    owner.run()

    def carry_out():
        tab.get_by_text("The service is not running. “retenu up” or").wait_for()
        owner.run()

    tab.goto(f"{served.url}/#note={id}")
    point = tab.locator(".passage a").first
    sentence = point.locator("span").first.inner_text()
    point.press("Enter")
    assert tab.locator("mark.target").inner_text() == sentence
    tab.locator(".source").focus()
    tab.evaluate("getSelection().selectAllChildren(document.querySelector('.source h2'))")
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        tab.keyboard.press(key)
    carry_out()
    tab.get_by_text("Done.").wait_for()
    assert "".join(tab.locator("mark.highlight").all_text_contents()) == SENTENCE
    with tab.expect_download() as download:
        tab.get_by_text("Download the original").click()
    assert download.value.path().read_text() == RICH

    tab.get_by_text("See the note").click()
    tab.get_by_role("button", name="Edit").press("Enter")
    tab.get_by_label("Title").fill(" ")
    tab.keyboard.press("Enter")
    tab.get_by_text("Refused: the title is empty").wait_for()
    tab.get_by_label("one reason a line").fill("first")
    tab.get_by_label("Title").fill("Hives")
    tab.keyboard.press("Enter")
    tab.get_by_text("Mark as private").click()
    tab.get_by_text("(2)").wait_for()
    carry_out()
    tab.get_by_role("link", name="#private").wait_for()
    assert [(each.title, each.why) for each in owner.outcomes()] == [("Hives", "first")]

    tab.get_by_role("button", name="Forget").click()
    carry_out()
    tab.get_by_text("Undo: restore it").click()
    carry_out()
    tab.get_by_role("heading", name="Hives").wait_for()
    assert tab.evaluate("localStorage.ran") is None
    tab.goto(f"{served.url}/#note=0123456789ab")
    tab.get_by_text("no note has this id").wait_for()


def test_a_malformed_address_is_not_taken_for_a_stopped_server(served, tab):
    for address in ("note=", "source=..", "note=0123456789ab/"):
        opened = tab.context.new_page()
        opened.goto(f"{served.url}/#{address}")
        opened.get_by_text("there is nothing at this address").wait_for()
