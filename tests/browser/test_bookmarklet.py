"""The bookmarklet, and what other sites can do to the page."""

import contextlib
from urllib.parse import urlencode

import pytest
from playwright.sync_api import TimeoutError as NeverLoaded

from support.browser import row
from support.owner import eventually
from support.web import page, paragraphs

pytestmark = pytest.mark.real

STRICT = {"Content-Security-Policy": "default-src 'none'; connect-src 'none'; form-action 'none'"}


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


def run_address(site, address):
    """The browser itself goes to the `javascript:` address, as it does for a bookmark."""
    if site.context.browser.browser_type.name == "chromium":
        site.context.new_cdp_session(site).send("Page.navigate", {"url": address})
    else:
        with contextlib.suppress(NeverLoaded):  # Firefox runs it, and reports no end
            site.goto(address, timeout=1000)


def click_bookmarklet(tab, url, select=None, bookmarklet=None):
    bookmarklet = bookmarklet or tab.locator("#bookmarklet").get_attribute("href")
    site = tab.context.new_page()
    site.goto(url)
    site.evaluate("document.querySelector('article').append('Ajouté après : déjà l’été.')")
    if select is not None:
        site.locator("p").nth(select).select_text()
    with tab.context.expect_page() as opened:
        run_address(site, bookmarklet)
    opened.value.locator("#send:enabled").wait_for()
    opened.value.locator("#clip-what:not(:empty)").wait_for()
    return site, opened.value


def confirm(window):
    with window.expect_event("close"):
        window.evaluate("setTimeout(() => document.getElementById('send').click())")


def test_bookmarklet_keeps_the_page_as_shown_under_a_strict_policy(owner, web, served, tab):
    old = page("Café des membres").replace("utf-8", "windows-1252").encode("cp1252")
    url = web.serve("/members", old, type="text/html", headers=STRICT)
    _, window = click_bookmarklet(tab, url)
    assert served.token not in tab.locator("#bookmarklet").get_attribute("href")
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


def test_blocked_link_can_be_opened_and_its_row_goes_once_its_page_is_filed(owner, web, tab):
    url = web.serve("/", "no robots", status=403)
    owner.add_link(url, why="for the talk")
    owner.run()
    web.serve("/", page("Bees"))
    tab.reload()
    with tab.context.expect_page() as opened:
        row(tab, url, "held").get_by_role("link").click()
    opened.value.get_by_role("heading", name="Bees").wait_for()
    assert opened.value.evaluate("[opener, document.referrer]") == [None, ""]

    confirm(click_bookmarklet(tab, url)[1])
    assert owner.kinds() == ["filed"]
    tab.bring_to_front()  # a hidden tab does not poll
    tab.reload()
    row(tab, "Bees", "filed")
    eventually(lambda: not owner.status().held)
    row(tab, "A change to: Bees", "waiting")  # it gives the link's reason to the note
    assert tab.locator("#pending li").count() == 1
    owner.run()
    assert owner.left() == [] and owner.outcomes()[-1].why == "for the talk"
