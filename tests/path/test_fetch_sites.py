"""What particular sites ask for, and the ways in which they lead elsewhere."""

import io
import re

import httpx
import pytest

from retenu import settings
from retenu.reader.fetch.download import MAX_REDIRECTS, download
from retenu.reader.fetch.file_links import shared_file
from retenu.reader.fetch.meta_refresh import refresh_target
from retenu.system.errors import Failure
from support.sites import stand_in_for
from support.web import Web, page

ID = "1aB-c_D2eF3gH4"
DOCS, DRIVE = "https://docs.google.com", "https://drive.google.com"
DRIVE_FILE = f"https://drive.usercontent.google.com/download?id={ID}&export=download&confirm=t"


def stub(content, body="Redirecting…"):
    return f'<title>Redirecting…</title><meta http-equiv="refresh" content="{content}">{body}'


def fetched(url, **options):
    found = download(out := io.BytesIO(), url, False, **options)
    return found, out.getvalue()


def refusal(url, **options):
    with pytest.raises(Failure) as raised:
        fetched(url, **options)
    return raised.value


@pytest.fixture
def sites(tmp_path, monkeypatch):
    hosts = ["en.wikipedia.org", "docs.google.com", "example.org", "arxiv.org"]
    with stand_in_for(hosts, tmp_path, monkeypatch) as web:
        yield web


@pytest.mark.parametrize("contact", [None, "me@example.org"])
def test_user_agent_names_the_program_and_only_the_owners_contact(owner, web, retenu, contact):
    if contact:
        owner.set(CONTACT=contact)
    retenu("preview", web.serve("/bees", page("Bees")))
    headers = web.requests[0].headers
    comment = re.escape(f" ({contact})") if contact else ""
    assert re.fullmatch(rf"retenu/\d\S+{comment} httpx/\d\S+", headers["User-Agent"])
    assert headers["Accept-Encoding"] == "gzip"


@pytest.mark.parametrize("contact", ["me", "a@b.org\r\nCookie: x", "zoé@example.org"])
def test_contact_that_cannot_go_in_a_header_is_refused(tmp_path, contact):
    with pytest.raises(Failure, match="CONTACT must be"):
        settings.parse(tmp_path, {"CONTACT": contact})


def test_wikimedias_refusal_names_the_setting_until_it_is_set(sites):
    sites.serve("/wiki/Bee", status=403)
    url = "https://en.wikipedia.org/wiki/Bee"
    assert "set CONTACT in reader.toml" in refusal(url).message
    assert "CONTACT" not in refusal(url, contact="me@example.org").message
    assert "CONTACT" not in refusal("https://example.org/wiki/Bee").message


@pytest.mark.parametrize(
    "markup, path",
    [
        (stub("0; url=/new"), "/new"),
        (stub("0;URL='new?a=1&amp;b=2'"), "/old/new?a=1&b=2"),
        (stub(" 2.5 ,\n ../new "), "/new"),
        (stub("0; url=/été"), "/%C3%A9t%C3%A9"),
        ("<META CONTENT=5;url=/new HTTP-EQUIV=Refresh>", "/new"),
        ('<base href="/docs/">' + stub("0; url=new"), "/docs/new"),
        (f"<noscript>{stub('0; url=/new')}</noscript>", "/new"),
        (stub("0; url=/new", f"<script>{'count();' * 900}</script>"), "/new"),
        (f"<noscript>{stub('0; url=/no-js')}</noscript><script>{'draw();' * 900}</script>", None),
        (stub("0; url=/new", page("An article")), None),
        (stub("1800; url=/logout"), None),
        (stub("5"), None),
        (stub("0; url=page#top"), None),
        (stub("0; url=http://host:port/"), None),
        (f"<!-- {stub('0; url=/new')} -->", None),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_only_a_page_that_does_nothing_but_refresh_is_a_redirect(markup, path, encoding):
    url = httpx.URL("https://example.org/old/page")
    target = refresh_target(markup.encode(encoding), url, encoding)
    assert (target and str(target)) == (path and f"https://example.org{path}")


def test_refreshes_and_redirects_share_one_limit(web):
    web.serve("/0", "the end")
    for hop in range(1, MAX_REDIRECTS + 2):
        if hop % 2:
            web.serve(f"/{hop}", stub(f"0; url=/{hop - 1}"))
        else:
            web.serve(f"/{hop}", status=302, headers={"Location": f"/{hop - 1}"})
    found, body = fetched(web.url(f"/{MAX_REDIRECTS}"))
    assert (found["url"], body) == (web.url("/0"), b"the end")
    assert "redirects" in refusal(web.url(f"/{MAX_REDIRECTS + 1}")).message


def test_refresh_is_followed_only_where_a_link_could_go(owner, web, tmp_path):
    private = Web()
    targets = [web.serve("/bees", page("Bees")), private.url("/"), (tmp_path / "x").as_uri()]
    try:
        for number, target in enumerate(targets):
            owner.add_link(web.serve(f"/{number}", stub(f"0; url={target}")))
        owner.run()
    finally:
        private.close()
    assert (owner.home.vault / "Bees.md").exists()
    assert [item.code for item in owner.status().held] == ["address-refused"] * 2
    assert private.requests == []


@pytest.mark.parametrize(
    "link, file",
    [
        (f"{DOCS}/document/d/{ID}/edit?usp=sharing", f"{DOCS}/document/d/{ID}/export?format=docx"),
        (
            f"{DOCS}/spreadsheets/u/1/d/{ID}/#gid=0",
            f"{DOCS}/spreadsheets/d/{ID}/export?format=xlsx",
        ),
        (f"{DOCS}/presentation/d/{ID}", f"{DOCS}/presentation/d/{ID}/export?format=pptx"),
        (f"{DRIVE}/file/d/{ID}/view?resourcekey=0-k", f"{DRIVE_FILE}&resourcekey=0-k"),
        (
            "https://www.dropbox.com/scl/fi/ab1/a%20b.pdf?rlkey=k&dl=0",
            "https://www.dropbox.com/scl/fi/ab1/a%20b.pdf?rlkey=k&dl=1",
        ),
        ("https://dropbox.com/s/ab1/a.pdf?raw=1", "https://dropbox.com/s/ab1/a.pdf?dl=1"),
        (
            "https://github.com/a/blob/blob/main/C%23.md?plain=1#L3",
            "https://github.com/a/blob/raw/main/C%23.md",
        ),
        (f"{DOCS}/document/d/e/{ID}/pub", None),
        (f"{DOCS}/document/d/{ID}/export?format=pdf", None),
        (f"{DOCS}/forms/d/{ID}/edit", None),
        (f"{DRIVE}/drive/folders/{ID}", None),
        ("https://www.dropbox.com/scl/fo/ab1/folder?dl=0", None),
        ("https://github.com/a/b/tree/main/blob/c/d", None),
        ("https://github.com.example.org/a/b/blob/main/c.md", None),
    ],
)
def test_share_link_stands_for_its_file(link, file):
    found = shared_file(httpx.URL(link))
    assert (found and str(found)) == file


def test_short_link_to_a_shared_document_gives_the_file_under_its_lasting_address(sites):
    viewer, signed = f"{DOCS}/document/d/{ID}/edit", "https://example.org/signed?until=noon"
    sites.serve("/short", status=301, headers={"Location": viewer})
    sites.serve(f"/document/d/{ID}/export", status=307, headers={"Location": signed})
    name = {"Content-Disposition": "attachment; filename=Bees.docx"}
    sites.serve("/signed", b"the file", "application/octet-stream", headers=name)
    found, body = fetched("https://example.org/short")
    assert (found["url"], found["name"], body) == (viewer, "Bees.docx", b"the file")


def test_page_in_place_of_a_shared_file_is_not_filed(sites):
    sites.serve(f"/document/d/{ID}/export", page("Vous avez besoin d’une autorisation"))
    failure = refusal(f"{DOCS}/document/d/{ID}/edit")
    assert (failure.code, "may be private" in failure.message) == ("blocked", True)


def test_arxiv_abstract_gives_the_paper(sites):
    sites.serve("/pdf/1234.5678", b"the paper", "application/pdf")
    assert fetched("https://arxiv.org/abs/1234.5678")[1] == b"the paper"
