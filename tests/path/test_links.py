"""What is taken for a link, and how a file of many is worked through."""

import itertools
import plistlib
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from retenu.spool.drain import loop, scheduler
from retenu.spool.links.lists import as_url, links_in
from support.owner import eventually
from support.web import essay, page

A, B = "https://example.org/a?x=1&y=2", "https://example.org/été"


@pytest.mark.parametrize(
    "text",
    [
        f"[InternetShortcut]\r\nURL={A}\r\nIconFile={B}\r\n",
        f"[InternetShortcut]\rURL={A}\r",
        f'[InternetShortcut]\nURL = "{A}"  # checked\n',
        f"[DEFAULT]\nBASEURL={B}{'x' * 400}\n[DOC#4]\nURL={B}\n[InternetShortcut]\nURL={A}\n",
        f"#!/usr/bin/env xdg-open\n[Desktop Entry]\nName=Bees\nType=Link\nURL[$e]={A}\n",
        plistlib.dumps({"URL": A}),
        plistlib.dumps({"URL": A}, fmt=plistlib.FMT_BINARY),
        f"Why bees dance {A}",
        f"Why bees dance | Field Notes\n{A}\n",
    ],
)
def test_a_shortcut_or_a_phones_share_is_its_link(text):
    assert links_in(text if isinstance(text, bytes) else text.encode()) == [A]


def test_a_space_does_not_cut_a_shortcuts_link_short():
    assert links_in(b"[InternetShortcut]\nURL=https://a.org/a b.pdf") == ["https://a.org/a%20b.pdf"]


@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}\n{A}",
        f"# to read\r\n\r\n  {A}  \r\n{B}\r\n\x1a",
        f"{A} {B}",
        f"- [ ] {A}\n2. [Été]({B})",
        f"{A} | Bees\n{B}\tÉté",
        f"{A}  # for March\n{B} - Été",
        f"\x1b[34m{A}\x1b[0m\n\ufeff{B}\u200b\0",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_list_is_its_links_however_it_is_laid_out(text, encoding):
    assert links_in(text.encode(encoding)) == [A, B]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16-le", "utf-16-be", "cp1252"])
def test_a_list_is_read_in_any_common_encoding(encoding):
    assert links_in(f"{A}\n{B}\n".encode(encoding)) == [A, B]


@pytest.mark.parametrize(
    "text",
    [
        f"The figures are at {A}",
        f"I talked to Marie about {A}",
        f"Les chiffres sont publiés par {A}",
        f"{A} says that bees dance.",
        f"Bees dance ({A}) and wasps do not.",
        f"{A}\nThis was better than I expected. It explains the dance.",
        f"How to write a shortcut:\n[InternetShortcut]\nURL={A}\n",
        "notes.txt",
    ],
)
def test_prose_that_mentions_a_link_is_no_link(text):
    assert links_in(text.encode()) == []


@pytest.mark.parametrize(
    "typed, url",
    [
        ("example.org/bees", "https://example.org/bees"),
        ("www.example.de", "https://www.example.de"),
        ("forêt.example/été", "https://forêt.example/été"),
        ("HTTP://Example.org", "HTTP://Example.org"),
        ("report.pdf", None),
        ("javascript:alert(1)", None),
        ("https://", None),
        ("https://example.org:port/", None),
    ],
)
def test_a_link_needs_no_scheme_but_a_file_name_is_no_link(typed, url):
    assert as_url(typed) == url


def test_each_form_of_link_is_filed_with_one_request_and_prose_with_none(owner, web, drop):
    one, two, three = (web.serve(f"/{n}", page(f"Page {n}")) for n in (1, 2, 3))
    drop("one.url", f"[InternetShortcut]\nURL={one}\n")
    drop("two.txt", two.removeprefix("http://"))
    owner.add_link(f"Page three {three}")
    drop("prose.txt", essay("Prose") + f"\nThere is more at {web.url('/4')}\n")
    assert (owner.kinds(), owner.left()) == (["filed"] * 4, [])
    assert sorted(request.path for request in web.requests) == ["/1", "/2", "/3"]
    assert two.removeprefix("http://") in [each.source for each in owner.outcomes()]


def test_a_link_is_not_requested_again_when_filing_has_to_wait(owner, web, tmp_path):
    owner.set(VAULT=tmp_path / "vault")
    owner.add_link(web.serve("/once", page("Bees")))
    assert owner.kinds() == ["waiting"]
    (tmp_path / "vault").mkdir()
    assert (owner.kinds(), len(web.requests)) == (["filed"], 1)


def test_a_file_of_links_is_archived_after_its_last_link(owner, web, drop, retenu):
    links = [web.serve("/bees", page("Bees")), web.url("/late"), "https://[mistyped/"]
    text = drop("links.txt", "\n".join(links)).read_text()
    assert sorted(owner.kinds()) == ["filed", "held", "held"]
    assert (owner.run(), "links.txt" in owner.left()) == ([], True)
    held = {item.name: item.id for item in owner.status().items}
    assert held.keys() == set(links[1:])

    web.serve("/late", page("Late"))
    retenu("retry", held[links[1]])
    assert (owner.kinds(), "links.txt" in owner.left()) == (["filed"], True)
    retenu("dismiss", held[links[2]])
    assert (owner.kinds(), owner.left()) == (["dismissed"], [])
    assert [path.read_text() for path in owner.home.archive.glob("*/*/links*")] == [text]
    assert len(web.asked("/bees")) == 1


def test_a_file_of_links_may_be_edited_while_it_waits(owner, web, drop):
    bees, wasps = (web.serve(f"/{name}", page(name)) for name in ("Bees", "Wasps"))
    drop("links.txt", f"{bees}\n{web.url('/Wapss')}\n")
    assert sorted(owner.kinds()) == ["filed", "held"]
    drop("links.txt", f"{bees}\n{wasps}\n")
    assert (owner.kinds(), owner.left(), owner.status().items) == (["filed"], [], [])
    assert len(web.asked("/Bees")) == 1


def test_the_owners_words_go_with_each_link_of_a_file(owner, web):
    links = "\n".join(web.serve(f"/{name}", page(name)) for name in ("Bees", "Wasps"))
    owner.add(links, why="for March", tags=("talk",))
    assert (owner.kinds(), owner.left()) == (["filed", "filed"], [])
    assert [(each.why, each.tags[0]) for each in owner.outcomes()] == [("for March", "talk")] * 2


def test_a_site_is_left_a_pause_between_two_links_of_a_file(owner, web, drop, monkeypatch):
    monkeypatch.setattr(scheduler, "SITE_GAP_SECONDS", 0.25)
    drop("links.txt", "\n".join(web.url(f"/{number}") for number in range(3)))
    owner.read()
    gaps = [second.at - first.at for first, second in itertools.pairwise(web.requests)]
    assert len(gaps) == 2
    assert min(gaps) >= 0.25


def test_a_site_that_asks_for_a_pause_gets_it_for_all_its_links(owner, web, drop, monkeypatch):
    monkeypatch.setattr(loop, "_RESCAN_SECONDS", 3600)  # as when thousands wait
    busy = [web.serve(f"/{n}", status=429, headers={"Retry-After": 600}) for n in range(4)]
    drop("links.txt", "\n".join(busy))
    assert [result.kind for result in owner.read(by_hand=False)] == ["waiting"]
    assert len(web.requests) == 1


def test_a_file_of_links_does_not_delay_a_fresh_deposit(owner, web, drop):
    release = threading.Event()

    def stall(request):
        release.wait(90)
        return 404, {}, b""

    drop("links.txt", "\n".join(web.serve(f"/{number}", stall) for number in range(5)))
    with ThreadPoolExecutor(1) as thread:
        reading = thread.submit(owner.read)
        try:
            eventually(lambda: web.requests)
            fresh = owner.add_link(web.serve("/fresh", page("Fresh")))
            eventually((owner.home.exchange / f"{fresh.id}.card").exists)
            assert [request.path for request in web.requests] == ["/0", "/fresh"]
        finally:
            release.set()
    assert len(reading.result()) == 6
