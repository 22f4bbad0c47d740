"""The form."""

import pytest

from support.browser import row, serious_findings
from support.web import essay, page

pytestmark = pytest.mark.real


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


def test_french_phone_is_asked_for_the_link_and_then_fits(new_context, owner, served):
    owner.add_link("http://127.0.0.1:1/" + "long" * 40)
    tab = new_context(locale="fr-FR", viewport={"width": 320, "height": 640}).new_page()
    tab.goto(served.url)
    tab.get_by_text("ouvrez le lien").wait_for()
    tab.goto(served.link)
    row(tab, "en attente", "waiting")
    assert tab.evaluate("document.documentElement.scrollWidth") == 320


def test_the_first_screen_is_accessible(tab):
    assert serious_findings(tab) == []
    tab.evaluate("document.body.append(document.createElement('button'))")
    assert [finding[0] for finding in serious_findings(tab)] == ["button-name"]
