"""Browsing, filtering and searching, and the way back."""

import pytest
from playwright.sync_api import expect

from retenu.owner.web_page.reading import actions
from support.assistant import connected
from support.browser import row, serious_findings
from support.library import fill
from support.reading import RICH, WITH_PICTURE
from support.web import essay

pytestmark = pytest.mark.real
expect.set_options(timeout=30_000)

PHONE = {"width": 360, "height": 700}


def open_page(context, served):
    tab = context.new_page()
    tab.goto(served.link)
    tab.locator("#rows .title").first.wait_for()
    return tab


def heading(tab, text):
    expect(tab.locator("h1:visible")).to_have_text(text)


def tab_to(tab, target, key="Tab"):
    """Press a key until the target has the focus."""
    target.wait_for(state="attached")
    for _ in range(80):
        if target.evaluate("target => target === document.activeElement"):
            return
        tab.keyboard.press(key)
    pytest.fail(f"the keyboard does not reach {target}")


def test_every_note_is_reached_by_day_and_back_returns_to_the_same_place(
    owner, served, new_context
):
    fill(owner.home, 65)
    tab = open_page(new_context(timezone_id="Asia/Tokyo"), served)
    heading(tab, "65 notes")
    for count in (60, 65):
        tab.get_by_role("button", name="Load more").click()
        expect(tab.locator("#rows .title")).to_have_count(count)
    assert not tab.locator("#load-more").is_visible()
    days = tab.locator("#rows h2").all_text_contents()
    assert len(days) == 7 and days[-1].endswith("11 March 2025")

    title = tab.get_by_role("link", name="Hive 12", exact=True)
    title.evaluate("title => title.scrollIntoView({ block: 'center' })")
    top = title.bounding_box()["y"]

    def is_at_the_same_place():
        expect(title).to_be_focused()
        expect(tab.locator("#rows .title")).to_have_count(65)
        # The notice that no service runs comes back above the rows, and must not move them.
        tab.get_by_text("The service is not running").wait_for()
        assert title.bounding_box()["y"] == pytest.approx(top, abs=2)

    title.click()
    heading(tab, "Hive 12")
    tab.get_by_role("link", name="site0.example").click()
    heading(tab, "17 notes")
    tab.evaluate("history.back()")
    heading(tab, "Hive 12")
    tab.get_by_role("link", name="Back").click()
    is_at_the_same_place()
    tab.reload()
    is_at_the_same_place()


def test_filters_and_search_combine_and_have_an_address(owner, served, context):
    fill(owner.home, 48)
    tab = open_page(context, served)
    tab.get_by_role("button", name="41 others").click()
    tab.get_by_role("button", name="1 other", exact=True).wait_for()
    for name, total in (
        ("#work 24", "24 notes"),
        ("PDF 8", "8 notes"),
        ("site0.example 4", "4 notes"),
    ):
        tab.get_by_role("link", name=name).click()
        heading(tab, total)
    assert tab.url.endswith("#tag=work&kind=pdf&site=site0.example")

    tab.get_by_label("Search").fill("orchrad")
    heading(tab, "4 results")
    assert tab.get_by_text("close match").count() == 4
    assert tab.locator("#rows mark").all_text_contents() == ["orchard"] * 4
    tab.get_by_role("link", name="Remove the filter PDF").click()
    heading(tab, "12 results")
    shared = context.new_page()
    shared.goto(tab.url)
    heading(shared, "12 results")
    assert shared.get_by_label("Search").input_value() == "orchrad"

    shared.goto(f"{served.url}/#q=orchard")
    heading(shared, "The first 20 results")
    for total in ("The first 40 results", "48 results"):
        shared.get_by_role("button", name="Load more").click()
        heading(shared, total)
    assert not shared.get_by_text("close match").count()
    shared.goto(f"{served.url}/#kind=constructor&tag=<b>")
    shared.get_by_text("Nothing found").wait_for()


def test_from_a_search_to_its_sentence_and_its_tag_by_keyboard_alone(owner, served, context):
    fill(owner.home, 8)
    tab = open_page(context, served)
    tab_to(tab, tab.get_by_role("link", name="#home 4"))
    tab.keyboard.press("Enter")
    heading(tab, "4 notes")
    tab_to(tab, tab.get_by_role("button", name="Skip the filters"))
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("link", name="Hive 7")).to_be_focused()

    tab.keyboard.press("/")
    tab.keyboard.type("swarm noon")
    tab.keyboard.press("Enter")
    expect(tab.locator("#rows mark")).to_have_count(8)
    for key in ("ArrowDown", "Tab", "Enter"):
        tab.keyboard.press(key)
    expect(tab.locator("mark.target").first).to_be_in_viewport()
    sentence = "".join(tab.locator("mark.target").all_text_contents())
    assert sentence == "The swarm left the orchard at noon." and tab.evaluate("scrollY") > 0
    tab.keyboard.press("Escape")
    expect(tab.locator("#rows .passage a").first).to_be_focused()

    tab.keyboard.press("Shift+Tab")
    tab.keyboard.press("Enter")
    heading(tab, "Hive 7")
    tab_to(tab, tab.get_by_role("link", name="#only7"))
    tab.keyboard.press("Enter")
    heading(tab, "1 note")
    tab_to(tab, tab.get_by_role("link", name="What assistants have read"))
    tab.keyboard.press("Enter")
    tab.get_by_text("No assistant has read anything").wait_for()


def test_a_forgotten_note_leaves_the_list_that_back_returns_to(owner, served, context):
    id = owner.add(essay("Bees"), "bees.md", tags=("secret",)).id
    owner.add(essay("Oaks"), "oaks.md")
    owner.run()
    tab = open_page(context, served)
    tab.get_by_role("link", name="Bees", exact=True).click()
    heading(tab, "Bees")
    actions.forget(owner.home, id)
    owner.run()
    tab.keyboard.press("Escape")
    heading(tab, "1 note")
    assert row(tab, "Oaks", "filed") and "secret" not in tab.inner_text("body")


@pytest.mark.parametrize("is_dark_phone", [False, True])
def test_every_view_is_accessible_and_fits(owner, served, new_context, is_dark_phone):
    id = owner.add(RICH, "bees.md", why="for the talk", tags=("work",)).id
    pictured = owner.add(WITH_PICTURE, "hives.html").id
    gone = owner.add(essay("Oaks"), "oaks.md").id
    owner.run()
    actions.forget(owner.home, gone)
    owner.run()
    with connected(owner) as assistant:
        assistant.ask("search", query="bees")
    options = {"color_scheme": "dark", "viewport": PHONE} if is_dark_phone else {}
    tab = open_page(new_context(**options), served)
    assert tab.evaluate("matchMedia('(prefers-color-scheme: dark)').matches") == is_dark_phone

    def check(address, shows):
        tab.goto(f"{served.url}/#{address}")
        tab.locator(shows).first.wait_for()
        if is_dark_phone and tab.locator("#filters:not([open])").is_visible():
            tab.get_by_text("Filters", exact=True).click()
        assert serious_findings(tab) == [], address
        assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth"), address

    check("", "#rows .day")
    check("q=queen+eggz&tag=work", "#rows .close")
    check(f"note={id}", ".note-tags")
    tab.get_by_role("button", name="Edit").click()
    assert serious_findings(tab) == []
    check(f"source={id}&from=100&to=200", ".source table")
    check(f"source={pictured}", ".source img")
    check("reads", ".reads li a")
    check(f"note={gone}", "text=This note is forgotten")
