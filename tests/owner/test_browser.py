"""The page and the bookmarklet, in real Chromium."""

import os
import re
import shutil
from urllib.parse import urlencode

import pytest

from support.assistant import asker
from support.pictures import filed_card
from support.reading import RICH, SENTENCE
from support.web import essay, page, paragraphs

pytestmark = pytest.mark.real

FLAGS = """--disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync"""
STRICT = {"Content-Security-Policy": "default-src 'none'; connect-src 'none'; form-action 'none'"}


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser")
    assert path, "these tests need Chromium"
    with sync_playwright() as playwright:
        sandbox = os.geteuid() != 0  # without it, Playwright passes --no-sandbox
        yield playwright.chromium.launch(
            executable_path=path, args=FLAGS.split(), chromium_sandbox=sandbox
        )


@pytest.fixture
def context(browser):
    with browser.new_context(locale="en-GB") as context:
        errors = []
        context.on("weberror", lambda error: errors.append(error.error))
        yield context
    assert errors == []


@pytest.fixture
def tab(context, served):
    tab = context.new_page()
    tab.goto(served.link)
    tab.get_by_text("Nothing yet").wait_for()
    return tab


def row(tab, title, state):
    rows = "#rows li" if state == "filed" else f"#pending li:has(.state.{state})"
    found = tab.locator(rows, has_text=title)
    found.wait_for()
    return found


# As the first release made it. Owners keep it in their bookmarks.
RELEASED_BOOKMARKLET = """javascript:void (function clipper(home) {
  const about = new URLSearchParams({ clip: location.href, title: document.title });
  const opened = window.open(`${home}%23${about}`, "_blank", "width=520,height=440");
  const origin = new URL(home).origin;
  window.addEventListener("message", function answer(event) {
    if (event.source !== opened || event.origin !== origin) return;
    window.removeEventListener("message", answer);
    const isPage = /html/.test(document.contentType);
    opened.postMessage({ html: isPage ? document.documentElement.outerHTML : "" }, origin);
  });
})("HOME/")""".replace("\n", "")


def click_bookmarklet(tab, url, select=None, bookmarklet=None):
    """The browser itself goes to the `javascript:` address, as it does for a bookmark."""
    bookmarklet = bookmarklet or tab.get_by_text("Keep in retenu").get_attribute("href")
    site = tab.context.new_page()
    site.goto(url)
    site.evaluate("document.querySelector('article').append('Ajouté après : déjà l’été.')")
    if select is not None:
        site.locator("p").nth(select).select_text()
    with tab.context.expect_page() as opened:
        tab.context.new_cdp_session(site).send("Page.navigate", {"url": bookmarklet})
    opened.value.locator("#send:enabled").wait_for()
    opened.value.locator("#clip-what:not(:empty)").wait_for()
    return site, opened.value


def confirm(window):
    with window.expect_event("close"):
        window.evaluate("setTimeout(() => document.getElementById('send').click())")


def test_deposits_by_the_page_become_notes(owner, web, served, tab):
    asked = []
    tab.on("request", lambda request: asked.append(request.url))
    title = "Bees <img src=x onerror=alert(1)>"
    tab.get_by_label("Why you keep it").fill("for the talk")
    tab.get_by_label("Paste a link").fill(web.serve("/", page(title.replace("<", "&lt;"), "a")))
    tab.keyboard.press("Enter")
    row(tab, web.host, "waiting")
    dropped = tab.evaluate_handle(
        "x => { const t = new DataTransfer(); t.items.add(new File([x], 'w.md')); return t }",
        essay("Wasps"),
    )
    tab.dispatch_event("body", "drop", {"dataTransfer": dropped})
    junk = {"name": "junk.bin", "mimeType": "x/y", "buffer": bytes(range(256))}
    tab.set_input_files("#files", junk)
    tab.keyboard.press("Enter")
    row(tab, "junk.bin", "waiting")

    owner.run()
    row(tab, "Wasps", "filed")
    assert "unsupported" in row(tab, "junk.bin", "held").inner_text()
    tab.get_by_role("button", name="Dismiss").click()
    row(tab, "junk.bin", "waiting")
    owner.run()
    row(tab, "junk.bin", "dismissed")
    assert {each.door for each in owner.outcomes()} == {"page"}

    tab.get_by_label("Search").fill("talk")
    tab.get_by_role("link", name="Wasps").wait_for(state="detached")
    tab.get_by_role("link", name=title).click()
    tab.get_by_role("heading", name="Key points").wait_for()
    assert "for the talk" in tab.inner_text("#note") and not tab.locator("main img").count()
    assert all(url.startswith(f"{served.url}/") for url in asked)
    assert served.token not in tab.url and tab.context.cookies() == []


def test_bookmarklet_keeps_the_page_as_shown_under_a_strict_policy(owner, web, served, tab):
    old = page("Café des membres").replace("utf-8", "windows-1252").encode("cp1252")
    url = web.serve("/members", old, type="text/html", headers=STRICT)
    _, window = click_bookmarklet(tab, url)
    assert served.token not in tab.get_by_text("Keep in retenu").get_attribute("href")
    assert "as your browser shows it" in window.inner_text("#clip") and owner.left() == []
    window.keyboard.type("behind a login")
    with window.expect_event("close"):
        window.keyboard.down("Enter")

    assert owner.kinds() == ["filed"]
    [filed] = owner.outcomes()
    assert (filed.door, filed.source, filed.why) == ("bookmarklet", url, "behind a login")
    assert "déjà l’été" in (owner.archives()[0] / "text.txt").read_text()
    assert len(web.asked("/members")) == 1
    row(tab, "Café des membres", "filed")


def test_bookmarklet_sends_the_selection_as_a_highlight(owner, web, served, tab):
    url, texts = web.serve("/", page("Bees")), paragraphs("Bees")

    def clip(**options):
        window = click_bookmarklet(tab, url, **options)[1]
        shown = window.inner_text("#clip")
        confirm(window)
        [kind] = owner.kinds()
        return kind, shown, [each.text for each in owner.outcomes()[0].highlights]

    kind, shown, highlights = clip(select=1)
    assert (kind, highlights) == ("filed", texts[1:2]) and texts[1] in shown
    kind, _, highlights = clip(select=2)
    assert (kind, highlights) == ("duplicate", texts[1:3])
    row(tab, "Bees", "amended")
    kind, shown, highlights = clip(
        select=3, bookmarklet=RELEASED_BOOKMARKLET.replace("HOME", served.url)
    )
    assert (kind, highlights) == ("duplicate", texts[1:3])
    assert "as your browser shows it" in shown and "highlight" not in shown


def test_site_that_cuts_off_its_windows_gives_its_link_or_what_is_pasted(owner, web, tab):
    url = web.serve("/", page("Apart"), headers={"Cross-Origin-Opener-Policy": "same-origin"})
    site, window = click_bookmarklet(tab, url, select=1)
    assert "only its link" in window.inner_text("#clip")
    confirm(window)
    assert owner.kinds() == ["filed"] and len(web.asked("/")) == 2
    assert [each.text for each in owner.outcomes()[0].highlights] == paragraphs("Apart")[1:2]

    url = web.serve("/b", page("Copied"), headers={"Cross-Origin-Opener-Policy": "same-origin"})
    site, window = click_bookmarklet(tab, url)
    site.keyboard.press("Control+A")
    site.keyboard.press("Control+C")
    window.keyboard.press("Control+V")
    window.get_by_text("What you pasted").wait_for()
    confirm(window)
    assert owner.kinds() == ["filed"] and len(web.asked("/b")) == 1
    assert (owner.outcomes()[1].title, owner.outcomes()[1].source) == ("Copied", url)
    assert paragraphs("Copied")[0] in (owner.archives()[1] / "text.txt").read_text()


def test_another_site_cannot_deposit_read_or_pass_for_a_third(owner, web, served, tab):
    site = tab.context.new_page()
    site.goto(web.serve("/", page("Other")))
    tried = """async home => {
        const body = new URLSearchParams({ text: "words" });
        await fetch(`${home}/deposit`, { method: "POST", body, mode: "no-cors" }).catch(() => {});
        return fetch(`${home}/page/recent`).then(() => "read", () => "refused");
    }"""
    assert site.evaluate(tried, served.url) == "refused"

    opening = """link => {
        window.heard = [];
        onmessage = ({ data, source }) => {
            heard.push(data);
            source.postMessage({ html: "x" }, "*");
        };
        open(link);
    }"""
    with tab.context.expect_page() as opened:
        site.evaluate(opening, f"{served.url}/#{urlencode({'clip': 'http://127.0.0.1:1/'})}")
    opened.value.get_by_text("only its link").wait_for()
    assert site.evaluate("heard") == ["ready"] and owner.left() == []

    site.goto(f"{served.url}/#token=wrong")
    site.locator("#deposit").wait_for()
    assert site.evaluate("localStorage.token") == served.token


def test_french_phone_is_asked_for_the_link_and_then_fits(browser, owner, served):
    owner.add_link("http://127.0.0.1:1/" + "long" * 40)
    with browser.new_context(locale="fr-FR", viewport={"width": 320, "height": 640}) as context:
        tab = context.new_page()
        tab.goto(served.url)
        tab.get_by_text("ouvrez le lien").wait_for()
        tab.goto(served.link)
        row(tab, "en attente", "waiting")
        assert tab.evaluate("document.documentElement.scrollWidth") == 320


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
