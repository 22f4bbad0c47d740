"""The pictures of a page are fetched for a link only, within limits, and never fail the deposit."""

import contextlib
import threading
from email.message import EmailMessage

import pytest

from retenu.reader import run_steps, sandbox_rights
from retenu.reader.figures import keep
from retenu.reader.preview import preview
from retenu.sandbox import network_gate
from retenu.system.errors import Failure
from support.model import Error, model_server
from support.pictures import data_address, filed_card, picture, shown
from support.web import Web, page


def illustrated(*addresses):
    return page("Bees", extra="".join(f'<img src="{address}">' for address in addresses))


@pytest.fixture
def other(owner, web):
    """A second server, which is allowed too."""
    with contextlib.closing(Web()) as server:
        owner.set(ALLOW_HOSTS=f"{web.host},{server.host}")
        yield server


def test_pictures_that_fail_are_named_and_the_rest_are_kept(owner, web, other):
    elsewhere = other.serve("/elsewhere.png", picture("blue"), "image/png")
    web.serve("/hive.png", picture(), "image/png")
    web.serve("/moved.png", status=302, headers={"Location": "/hive.png"})
    web.serve("/dot.png", picture(size=(1, 1)), "image/png")
    web.serve("/cut.png", picture("green")[:90], "image/png")
    web.serve("/huge.png", headers={"Content-Length": 21 << 20})
    web.serve("/away.png", status=302, headers={"Location": elsewhere})
    paths = ("moved.png", "hive.png", "dot.png", "gone.png", "cut.png", "huge.png", "away.png")
    link = web.serve("/bees", illustrated(*paths, elsewhere))
    owner.add_link(link.replace("//", "//ann:secret@"))
    card = filed_card(owner)
    assert shown(card) == [((255, 0, 0), "", "")]
    assert card.document.figures[0].origin == web.url("/moved.png")
    expected = [
        "gone.png: HTTP 404",
        "cut.png: it is damaged",
        "huge.png: the download is over 20 MB",
        f"away.png: {other.host} is not the host",
        f"elsewhere.png: {other.host} is not the host",
    ]
    for line, start in zip(card.document.unread, expected, strict=True):
        assert line.startswith(f"the picture {start}")
    assert "HTTP 404" in owner.notes()[0].read_text()
    assert other.requests == []


def test_a_page_that_is_not_from_an_allowed_host_reaches_none(web, other):
    gate = network_gate.pictures_of(web.url("/bees"), "127.0.0.1", [other.host])
    with pytest.raises(Failure, match="private address"):
        gate(*network_gate.endpoint(other.url("/")))


def test_a_host_that_is_allowed_by_its_address_serves_its_own_pictures(owner, web):
    web.serve("/hive.png", picture(), "image/png")
    owner.add_link(web.serve("/bees", illustrated("hive.png")).replace("127.0.0.1", "localhost"))
    assert len(filed_card(owner).pictures) == 1


def test_a_public_page_whose_name_now_leads_to_an_allowed_address_is_still_public(web):
    url = web.url("/").replace("127.0.0.1", "localhost")
    gate = network_gate.pictures_of(url, "203.0.113.7", [web.host])  # compared, never contacted
    with pytest.raises(Failure, match="private address"):
        gate(*network_gate.endpoint(url))


def test_a_failed_picture_does_not_hide_a_repeat(owner, web):
    link = web.serve("/bees", illustrated("gone.png"))
    owner.add_link(link)
    assert filed_card(owner).document.unread
    owner.add_link(link)
    assert owner.kinds() == ["duplicate"]


def test_a_damaged_picture_does_not_hide_a_file_that_was_saved_twice(owner):
    mail = EmailMessage()
    mail["Subject"], mail["From"] = "Wasps", "ann@a.example"
    mail.set_content(page("Wasps", extra='<img src="cid:nest">'), subtype="html")
    mail.add_related(picture()[:90], "image", "png", cid="<nest>", disposition="inline")
    owner.add(str(mail), "wasps.eml")
    assert filed_card(owner).document.unread
    owner.add(f"X-Seen: yes\n{mail}", "wasps again.eml")
    assert owner.kinds() == ["duplicate"]


def test_no_picture_is_fetched_for_a_saved_page_or_a_preview(owner, web):
    html = illustrated(web.serve("/hive.png", picture(), "image/png"))
    assert preview(owner.settings, web.serve("/bees", html))["title"] == "Bees"
    owner.add(html, "bees.html")
    assert filed_card(owner).document.unread == ()
    assert web.asked("/hive.png") == []


def test_figures_none_keeps_and_fetches_none(owner, web):
    owner.set(FIGURES="none")
    owner.add_link(web.serve("/bees", illustrated("hive.png", data_address(picture()))))
    assert filed_card(owner).pictures == {}
    assert len(web.requests) == 1


def test_a_source_with_no_picture_starts_no_other_step(owner, web, monkeypatch):
    started, call = [], run_steps.call

    def counted(server, step, function, *files, **arguments):
        started.append(function.__name__)
        return call(server, step, function, *files, **arguments)

    monkeypatch.setattr(run_steps, "call", counted)
    owner.add_link(web.serve("/bees", page("Bees")))
    assert owner.kinds() == ["filed"]
    assert started == ["fetch", "parse"]


def test_pictures_are_limited_in_number_and_in_time(owner, web, monkeypatch):
    monkeypatch.setattr(sandbox_rights, "PICTURE_SECONDS", 0.3)
    monkeypatch.setattr(keep, "ALL_PICTURES_SECONDS", 0.2)
    ended = threading.Event()
    web.serve("/slow.png", lambda _: (ended.wait(60), (200, {}, b""))[1])
    owner.add_link(web.serve("/bees", illustrated(*(f"slow.png?{n}" for n in range(70)))))
    unread = filed_card(owner).document.unread
    ended.set()
    assert "timed out" in unread[0]
    assert "the pictures took over" in unread[4]
    assert unread[5:] == ("65 more pictures (at most 60 are kept)",)
    assert len(web.asked("/slow.png")) <= 4


def test_pictures_survive_a_model_that_is_down(owner, web):
    web.serve("/hive.png", picture(), "image/png")
    owner.add_link(web.serve("/bees", illustrated("hive.png")))
    with model_server(Error(503, "loading")) as server:
        owner.set(LLM_PROVIDER="ollama", LLM_URL=server.url, LLM_MODEL="scripted")
        assert owner.kinds() == ["waiting"]
        assert len(filed_card(owner).pictures) == 1
    assert len(web.asked("/hive.png")) == 1
