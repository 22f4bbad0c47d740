"""Reading a note and acting on it, over HTTP."""

import re
import shutil
import time
from pathlib import Path

import lxml.html
import pytest

from retenu.owner.assistant import read_log
from retenu.owner.recall.memory import remembered
from retenu.owner.web_page.reading import actions, note_views
from retenu.owner.web_page.reading.files import Files
from retenu.owner.web_page.reading.reads_view import reads_page
from retenu.spool.change_requests import Amendment
from retenu.system.errors import Failure
from retenu.text.find_passage import Span
from support.owner import Owner
from support.reading import RICH, SENTENCE, WITH_PICTURE
from support.web import paragraphs

HOME_1 = Path(__file__).parents[1] / "fixtures" / "home-1"


def marked(html, style):
    marks = lxml.html.fromstring(html).xpath(f"//mark[contains(@class, '{style}')]")
    return "".join(mark.text for mark in marks)


def test_a_source_is_shown_inert_with_its_files_and_takes_highlights(owner, served):
    id = owner.add(RICH, "bees.md").id
    hives = f"/page/note/{owner.add(WITH_PICTURE, 'hives.html').id}"
    owner.run()
    path, text = f"/page/note/{id}", remembered(owner.home, id).text
    target = {"from": text.index("The queen"), "to": text.index("the comb.") + len("the comb.")}
    source = served.get(f"{path}/source", params=target).json()
    shown = lxml.html.fromstring(source["html"])
    assert marked(source["html"], "target") == SENTENCE
    assert [cell.text_content() for cell in shown.xpath("//td")] == ["Worker", "21"]
    assert shown.xpath("//pre")[0].text_content() == 'if bees < 3:\n    print("<b>few</b>")'
    assert not shown.xpath("//script | //img | //b | //@*[starts-with(name(), 'on')]")
    assert all(address.startswith("http://") for address in shown.xpath("//@href"))
    assert all(text.startswith(x.text, int(x.get("data-at"))) for x in shown.xpath("//*[@data-at]"))

    no_token = {"Authorization": ""}
    [figure] = lxml.html.fromstring(served.get(f"{hives}/source").json()["html"]).xpath(
        "//img/@src"
    )
    assert served.get(figure, headers=no_token).headers["content-type"] == "image/png"
    saved = served.get(served.get(f"{hives}/original").json()["address"]).headers
    assert saved["content-disposition"] == 'attachment; filename="Hives.html"'
    assert saved["content-type"] == "application/octet-stream"
    address = served.get(f"{path}/original").json()["address"]
    original = served.get(address, headers=no_token)
    assert original.text == RICH and original.headers["content-type"].startswith("text/plain")
    assert "sandbox" in original.headers["content-security-policy"]
    assert served.get(address.replace("original.md", "figure-1.png")).status_code == 403
    assert served.get(f"{path}/original", headers=no_token).status_code == 401

    start = text.rindex("Smoke calms")  # the second of two, cut inside its first word
    selection = {"start": start + 2, "end": start + 17, "checksum": source["checksum"]}
    for bad in ({"checksum": 0}, {"start": -1}, {"end": "x"}):
        assert served.post(f"{path}/highlight", json=selection | bad).status_code == 400
    request = served.post(f"{path}/highlight", json=selection).json()["request"]
    assert [each["id"] for each in served.get(f"{path}/progress").json()["pending"]] == [request]
    owner.run()
    assert served.get(f"{path}/progress").json()["applied"] == {request: "replaced"}
    assert served.get(path).json()["highlights"][0]["from"] == start
    assert served.get("/page/note/0123456789ab").status_code == 404


def test_a_note_of_the_first_release_is_read_changed_forgotten_and_restored(tmp_path, monkeypatch):
    owner = Owner(shutil.copytree(HOME_1, tmp_path / "old"))
    home, files = owner.home, Files(owner.home)
    id = next(each.id for each in owner.outcomes() if each.title == "Bees" and each.has_own_note)
    note = note_views.note(home, id, None)
    point = note["points"][0]
    html = note_views.source(home, files, id, Span(point["from"], point["to"]))["html"]
    assert marked(html, "target") == point["text"]

    actions.amend(home, id, Amendment(reasons=["frist"]))
    actions.amend(home, id, Amendment(reasons=["first"], dropped_reasons=["frist"]))
    owner.file()
    assert note_views.note(home, id, None)["reasons"] == [*note["reasons"], "first"]
    Path(note["place"]).unlink()
    assert note_views.note(home, id, None)["isMissing"]
    assert actions.redo(home, id) == actions.progress(home, id)["pending"][0]["id"]
    actions.forget(home, id)
    owner.file()
    assert note_views.note(home, id, None)["folder"] == str(home.forgotten / id)
    actions.restore(home, id)
    owner.file()
    assert note_views.note(home, id, None)["title"] == "Bees"

    _, expires, *rest = files.address(id, "figure-1.png").split("/")
    monkeypatch.setattr(time, "time", lambda: int(expires) + 1)
    with pytest.raises(Failure, match="expired"):
        files.response(int(expires), *rest, download=False)


def test_a_vault_out_of_sight_hides_no_note_and_an_edited_note_takes_a_new_reason(owner, tmp_path):
    (vault := tmp_path / "vault").mkdir()
    owner.set(VAULT=vault)
    id = owner.add("Bees dance.", why="frist").id
    owner.run()
    owner.notes()[0].write_text(owner.notes()[0].read_text() + "Mine.\n")
    vault.rename(tmp_path / "hidden")  # as for the page's unit under `install`
    assert not note_views.note(owner.home, id, None)["isMissing"]
    actions.amend(owner.home, id, Amendment(reasons=["first"], dropped_reasons=["frist"]))
    (tmp_path / "hidden").rename(vault)
    owner.file()
    assert "**Reason removed:** frist\n\n**Why I kept it:** first" in owner.notes()[0].read_text()


def test_reads_come_newest_first_in_pages(owner):
    for number in range(52):
        read_log.append(owner.home, {"client": "a", "tool": "t", "query": str(number), "ids": []})
    first = reads_page(owner.home, None)
    calls = first["reads"] + reads_page(owner.home, first["older"])["reads"]
    assert [int(call["query"]) for call in calls] == list(range(51, -1, -1))


def test_each_paragraph_of_a_transcript_has_one_time(owner, served):
    cues = (
        f"00:{minute:02}:{second:02}.000 --> 00:{minute:02}:{second + 2:02}.000\n{sentence}"
        for minute, paragraph in enumerate(paragraphs("Bees"))
        for second, sentence in zip(
            range(0, 60, 2), re.findall(r"\S.*?\.", paragraph), strict=False
        )
    )
    id = owner.add("WEBVTT\n\n" + "\n\n".join(cues), "talk.vtt").id
    owner.run()
    shown = lxml.html.fromstring(served.get(f"/page/note/{id}/source").json()["html"])
    assert shown[0].text == "0:00" and len(shown) > 2
    assert [each.tag for each in shown] == ["div", "p"] * (len(shown) // 2)
