"""The rows of deposits that wait, failed, were dismissed or were already filed."""

import threading
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from playwright.sync_api import expect

from support.browser import row, serious_findings
from support.owner import eventually
from support.served import Served
from support.web import essay, page

pytestmark = pytest.mark.real


def test_double_click_dismisses_one_row_and_that_can_be_undone(owner, web, tab):
    for name in ("first", "second"):
        owner.add_link(web.url(f"/{name}"), why=f"my {name}")
    owner.run()
    tab.reload()
    button = row(tab, "second", "held").get_by_role("button", name="Dismiss")
    assert serious_findings(tab) == []
    button.dblclick(delay=80)
    row(tab, "second", "dismissed")
    assert [item.dismissed for item in owner.status().items] == [False, True]

    tab.keyboard.press("Tab")  # the row has kept the focus: its link is next, then Undo
    tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")
    row(tab, "second", "held").get_by_role("button", name="Dismiss").click()
    row(tab, "second", "dismissed")
    assert owner.kinds() == ["dismissed"]

    web.serve("/second", page("Second"))
    row(tab, "second", "dismissed").get_by_role("button", name="Undo").click()
    row(tab, "second", "waiting")
    assert owner.kinds() == ["filed"] and owner.outcomes()[-1].why == "my second"
    row(tab, "Second", "filed")
    expect(tab.locator("#pending li")).to_have_count(1)


def test_link_that_hangs_can_be_dismissed(owner, web, tab):
    answer = threading.Event()
    url = web.serve("/", lambda request: answer.wait(60) and (404, {}, b""))
    owner.add_link(url)
    reader = threading.Thread(target=owner.read)
    reader.start()
    try:
        eventually(lambda: web.asked("/"))
        tab.reload()
        row(tab, url, "waiting").get_by_role("button", name="Dismiss").click()
        row(tab, url, "dismissed")
        assert [result.kind for result in owner.file()] == ["dismissed"]
    finally:
        answer.set()
        reader.join()


def test_duplicate_is_filed_anyway_from_its_row(owner, tab):
    owner.add(essay("Bees"), "bees.md")
    owner.add(essay("Bees"), "copy.md")
    owner.run()
    tab.reload()
    row(tab, "Bees", "duplicate").get_by_role("button", name="File anyway").dblclick()
    row(tab, ".md", "waiting")
    assert owner.kinds() == ["filed"] and len(owner.notes()) == 2
    tab.locator("#pending li").wait_for(state="detached")


@pytest.fixture
def served_without_model(owner):
    """Each search then gives a notice, and the indexer may log why."""
    owner.set(EMBEDDING_MODEL=owner.root / "absent")
    server = Served(owner)
    yield server
    output, errors = server.stop()
    assert output == b""
    assert all(b"cannot index by meaning: bad-setting" in line for line in errors.splitlines())


def test_french_comes_over_the_original_in_the_browsers_zone(
    owner, web, served_without_model, new_context
):
    served = served_without_model
    owner.add_link(web.serve("/closed", "no", status=403))
    owner.add_link(web.serve("/busy", "later", status=503, headers={"Retry-After": "3000"}))
    id = owner.add(essay("Bees")).id
    owner.run()
    zone = "Asia/Kathmandu"
    tab = new_context(locale="fr-FR", timezone_id=zone).new_page()
    tab.goto(served.link)

    reason, advice, original, _ = row(tab, "closed", "held").locator("p").all_inner_texts()
    assert reason == "Le site a refusé de donner son contenu." and "Ouvrez la page" in advice
    assert original == f"blocked: {owner.status().held[0].message}"
    due = datetime.fromtimestamp(owner.status().waiting[0].retry_at, ZoneInfo(zone))
    advice = row(tab, "busy", "waiting").locator("p").nth(1).inner_text()
    assert advice.startswith(f"Nouvel essai le {due.day} ") and advice.endswith(f"{due:%H:%M}.")

    tab.goto(f"{served.url}/#q=zzzz")
    notice = tab.locator("#rows li", has_text="Recherche par mots seulement").inner_text()
    assert notice.split("\n")[1].startswith("Searched by words only")

    tab.goto(f"{served.url}/#note={id}")
    tab.get_by_role("button", name="Modifier").click()
    tab.get_by_label("Titre").fill(" ")
    tab.keyboard.press("Enter")
    refusal = tab.locator(".changes .reason").inner_text()
    assert refusal.endswith("Le titre est vide.\nthe title is empty")
