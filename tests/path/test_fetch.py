import gzip
import io
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import httpx
import pytest

from retenu.reader import sandbox_rights
from retenu.reader.fetch import download as fetch
from retenu.reader.fetch.file_links import arxiv_paper
from retenu.reader.lane import Reader
from retenu.spool.drain.loop import drain
from retenu.spool.reader_lanes import ReaderLane
from retenu.system.errors import Failure
from support.owner import eventually, no_quick_retries
from support.pdf import make_pdf
from support.web import Web, essay, page, paragraphs


def refusal(url, out=None):
    with pytest.raises(Failure) as raised:
        fetch.download(out or io.BytesIO(), url, may_take_long=False)
    return raised.value


@pytest.fixture
def silent(web):
    """A link that answers only once `release` is set."""
    release = threading.Event()

    def stall(request):
        release.wait(90)
        return 404, {}, b""

    yield web.serve("/silent", stall), release
    release.set()


@pytest.mark.parametrize(
    "status, code, temporary",
    [
        *((status, "fetch-failed", True) for status in (408, 429, 500, 502, 503)),
        *((status, "fetch-failed", False) for status in (304, 400, 404, 410)),
        *((status, "blocked", False) for status in (401, 403, 451)),
    ],
)
def test_only_what_may_pass_is_tried_again(web, status, code, temporary):
    failure = refusal(web.serve("/page", status=status, headers={"Retry-After": 60}))
    assert (failure.code, failure.temporary) == (code, temporary)
    assert failure.retry_after == 60 * temporary
    assert f"HTTP {status}" in failure.message


def test_a_hiccup_is_retried_within_the_run_and_a_404_is_held_at_once(owner, web, retenu):
    answers = iter([(502, {}, b""), (500, {}, b""), (200, {}, page("Bees").encode())])
    owner.add_link(web.serve("/bees", lambda _: next(answers)))
    owner.add_link(web.url("/gone"))
    retenu("run", code=1)
    assert (len(owner.notes()), len(owner.status().held)) == (1, 1)
    assert len(web.asked("/gone")) == 1


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_obeyed(owner, web, clock, as_date):
    header = formatdate(time.time() + 7200, usegmt=True) if as_date else 7200
    owner.add_link(web.serve("/bees", status=429, headers={"Retry-After": header}))
    assert [r.kind for r in drain(Reader(owner.settings), by_hand=False)] == ["waiting"]
    web.serve("/bees", page("Bees"))
    clock.now += 6000
    assert (owner.read(by_hand=False), len(web.requests)) == ([], 1)
    clock.now += 1201
    assert [result.kind for result in owner.read(by_hand=False)] == ["read"]


@pytest.mark.parametrize("header", ["soon", "-5", "", "Mon, 1 Jan 99999999999 00:00:00 GMT"])
def test_a_senseless_retry_after_is_ignored(web, header):
    failure = refusal(web.serve("/page", status=503, headers={"Retry-After": header}))
    assert (failure.temporary, failure.retry_after) == (True, 0)


def test_a_silent_site_is_tried_again(silent, monkeypatch):
    monkeypatch.setattr(fetch, "_TIMEOUT_SECONDS", 0.05)
    failure = refusal(silent[0])
    assert (failure.code, failure.temporary) == ("fetch-failed", True)
    assert "timed out" in failure.message


def test_a_download_that_outlasts_its_limit_is_tried_again(owner, silent, monkeypatch):
    monkeypatch.setattr(sandbox_rights, "FETCH_SECONDS", 0.2)
    owner.add_link(silent[0])
    assert owner.kinds() == ["waiting"]
    assert "timed out" in owner.status().waiting[0].message


def test_half_a_download_is_not_taken_for_the_page(web):
    assert refusal(web.serve("/cut", page("Bees"), headers={"Content-Length": 10**5})).temporary


def test_redirects_are_followed_up_to_the_limit(web):
    web.serve("/0", "the end")
    for hop in range(1, fetch.MAX_REDIRECTS + 2):
        web.serve(f"/{hop}", status=302, headers={"Location": f"/{hop - 1}"})
    got = fetch.download(io.BytesIO(), web.url(f"/{fetch.MAX_REDIRECTS}"), False)
    assert got["url"] == web.url("/0")
    failure = refusal(web.url(f"/{fetch.MAX_REDIRECTS + 1}"))
    assert (failure.code, failure.temporary) == ("fetch-failed", False)
    assert "redirects" in failure.message


def test_a_redirect_off_the_web_is_refused(web, tmp_path):
    url = web.serve("/page", status=302, headers={"Location": (tmp_path / "x").as_uri()})
    assert refusal(url).code == "address-refused"


def test_a_link_or_a_redirect_to_a_private_address_is_not_followed(owner, web):
    private = Web()
    try:
        url = private.serve("/page", page("Private"))
        owner.add_link(url)
        owner.add_link(web.serve("/page", status=302, headers={"Location": url}))
        owner.run()
    finally:
        private.close()
    assert [item.code for item in owner.status().held] == ["address-refused"] * 2
    assert private.requests == []


def test_a_download_announced_as_too_large_is_refused_unread(owner, web):
    owner.add_link(web.serve("/big", headers={"Content-Length": fetch.MAX_DOWNLOAD_BYTES + 1}))
    assert owner.kinds() == ["held"]
    assert owner.status().held[0].code == "too-large"


def test_the_size_limit_counts_inflated_bytes(web, monkeypatch):
    monkeypatch.setattr(fetch, "MAX_DOWNLOAD_BYTES", 1 << 20)
    zipped, out = {"Content-Encoding": "gzip"}, io.BytesIO()
    bomb = web.serve("/bomb", gzip.compress(bytes((1 << 20) + 1)), headers=zipped)
    assert refusal(bomb, out).code == "too-large"
    assert out.tell() <= 1 << 20
    out = io.BytesIO()
    fetch.download(out, web.serve("/full", gzip.compress(bytes(1 << 20)), headers=zipped), False)
    assert out.tell() == 1 << 20


def test_a_bomb_within_a_bomb_is_not_opened(web):
    twice = gzip.compress(gzip.compress(bytes(1000)))
    failure = refusal(web.serve("/bomb", twice, headers={"Content-Encoding": "gzip, gzip"}))
    assert "compressed several times" in failure.message


@pytest.mark.parametrize(
    "header, encoding",
    [("iso-8859-1", "utf-8"), ("utf-8", "cp1252"), ("utf-8", "utf-16"), ("latin1", "utf-8-sig")],
)
def test_the_bytes_win_over_a_wrong_character_set_in_the_header(web, retenu, header, encoding):
    sentence = "Le cœur de l’été est déjà passé à la forêt, où les abeilles préfèrent voler."
    body = page("Été à la forêt", extra=f"<p>{sentence}</p>").encode(encoding)
    url = web.serve("/page", body, f"text/html; charset={header}")
    (found,) = retenu("preview", url, "--json").rows
    assert found["title"] == "Été à la forêt"
    assert sentence in found["text"]


@pytest.mark.parametrize(
    "link, fetched",
    [
        ("https://arxiv.org/abs/1706.03762v7", "https://arxiv.org/pdf/1706.03762v7"),
        ("http://www.arxiv.org/abs/hep-th/9711200", "http://www.arxiv.org/pdf/hep-th/9711200"),
        ("https://example.org/?u=https://arxiv.org/abs/1", None),
        ("https://arxiv.org/list/cs.CL/recent", None),
    ],
)
def test_an_arxiv_abstract_stands_for_its_paper(link, fetched):
    assert arxiv_paper(httpx.URL(link)) == fetched


def test_a_link_to_a_pdf_is_read_as_one_whatever_its_type(owner, web):
    pdf = make_pdf(paragraphs("paper"), "A paper on bees")
    owner.add_link(web.serve("/get", pdf, "text/html"))
    assert owner.kinds() == ["filed"]
    assert ".pdf#page=1)" in (owner.home.vault / "A paper on bees.md").read_text()
    assert (owner.archives()[0] / "original.pdf").read_bytes() == pdf


def test_slow_work_is_handed_over_and_delays_no_article(owner, web, silent):
    def lane(slow):
        reader = Reader(owner.settings, ReaderLane.SLOW if slow else ReaderLane.QUICK)
        return [
            result.kind
            for result in drain(
                reader, by_hand=True, shares_lock=True, stage_runner_for=no_quick_retries
            )
        ]

    url, release = silent
    stall = web.routes["/silent"]
    owner.add_link(web.serve("/silent", b"sound", "audio/mpeg"))
    assert lane(slow=False) == ["deferred"]
    assert "long work" in owner.status().waiting[0].message
    web.serve("/silent", stall)
    with ThreadPoolExecutor(1) as thread:
        slow = thread.submit(lane, slow=True)
        try:
            eventually(lambda: len(web.requests) == 2)
            owner.add(essay("Bees"))
            assert lane(slow=False) == ["read"]
            assert [result.kind for result in owner.file()] == ["filed"]
            assert not slow.done()
        finally:
            release.set()
    assert slow.result() == ["held"]
    assert owner.status().held[0].name == url
