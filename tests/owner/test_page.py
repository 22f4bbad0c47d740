"""The page's server, over HTTP."""

import socket
import stat
import subprocess
import sys

import pytest

from retenu.owner.web_page import access
from retenu.owner.web_page.guard import MAX_BYTES
from retenu.system.errors import Failure
from support.web import essay, page

ENCODED = {"Content-Type": "application/x-www-form-urlencoded"}
HOSTILE = "<img src=x onerror=alert(1)> ![a](http://127.0.0.1:1/a.png) [b](javascript:alert(1))"


def waiting(owner):
    return [item.name for item in owner.status().waiting]


def test_posted_link_text_file_and_saved_page_become_notes(owner, web, served):
    link, saved = web.serve("/bees", page("Bees")), web.url("/members")
    words = {"why": "pour l’été", "tags": "#ruche, to read"}
    answer = served.post("/deposit", data={"text": f"Bees | Field Notes {link}", **words})
    assert answer.status_code == 202
    served.post("/deposit", content=f"text={essay('Collé')}", headers=ENCODED)
    served.post("/deposit", files=[("file", (f"../{x}.md", essay(x))) for x in ("One", "Two")])
    served.post("/deposit", data={"url": saved}, files={"file": ("a.html", page("Members"))})

    assert owner.kinds() == ["filed"] * 5
    filed = {each.title: each for each in owner.outcomes()}
    assert {title: each.source for title, each in filed.items()} == {
        "Bees": link,
        "Collé": "Collé.txt",
        "One": "One.md",
        "Two": "Two.md",
        "Members": saved,
    }
    assert answer.json() == {"deposits": [{"id": filed["Bees"].id, "name": link}]}
    assert filed["Bees"].why == "pour l’été — Bees | Field Notes"
    assert filed["Bees"].tags[:2] == ["ruche", "to-read"]
    assert {each.door for each in filed.values()} == {"post"}
    assert not web.asked("/members")


def test_each_posted_link_is_a_deposit_and_a_path_is_only_text(owner, served, tmp_path):
    links = [f"http://127.0.0.1:1/{n}" for n in range(3)]
    served.post("/deposit", data={"text": "\n".join(links[:2])})
    served.post("/deposit", data={"url": links[2]})
    assert waiting(owner) == links

    (private := tmp_path / "private.txt").write_text("not to be deposited")
    [made] = served.post("/deposit", data={"text": str(private)}).json()["deposits"]
    [kept] = (owner.home.inbox / f"{made['id']}.deposit").glob("*.txt")
    assert kept.read_text() == str(private)


def test_bad_form_is_refused_whole_and_by_name(owner, served):
    good, multipart = ("file", ("a.txt", "words")), "multipart/form-data; boundary=x"
    cases = [
        ("empty", {"data": {"text": " ", "why": "because"}}),
        ("empty", {"files": [good, ("file", ("b.txt", ""))]}),
        ("bad-request", {"data": {"text": "words", "tag": "typo"}}),
        ("bad-request", {"data": {"url": "file:///notes.txt"}}),
        ("bad-request", {"data": {"text": "Some words.", "highlight": "words"}}),
        ("bad-request", {"data": {"url": "http://127.0.0.1:1/"}, "files": [good, good]}),
        ("bad-request", {"data": {"file": "a.txt"}}),
        ("bad-request", {"files": {"text": ("a.txt", "words")}}),
        ("bad-request", {"json": {"text": "words"}}),
        ("bad-request", {"content": b"nonsense", "headers": {"Content-Type": multipart}}),
        ("too-large", {"data": {"text": "words", "why": "x" * 2001}}),
    ]
    for code, request in cases:
        answer = served.post("/deposit", **request)
        assert answer.is_client_error and answer.json()["error"]["code"] == code, request
    assert owner.left() == []


def test_only_the_token_from_our_own_origin_and_host_gets_in(owner, served):
    id = owner.add("words").id
    routes = [("POST", path) for path in ("/deposit", "/page/deposit", "/page/clip")]
    routes += [("POST", f"/page/{kind}/{id}") for kind in ("retry", "dismiss")]
    routes += [("GET", f"/page/{path}") for path in ("token", "recent", "search", f"note/{id}")]
    strangers = [
        (401, {"Authorization": ""}),
        (401, {"Authorization": f"Bearer {served.token[:-1]}"}),
        (401, {"Authorization": "Bearer é".encode()}),
        (403, {"Origin": "https://example.org"}),
        (403, {"Origin": f"http://127.0.0.1:{served.port + 1}"}),
        (403, {"Origin": "null"}),
        (403, {"Host": f"example.org:{served.port}"}),
        (403, {"Host": "["}),
    ]
    for method, path in routes:
        for status, headers in strangers:
            answer = served.client.request(method, path, headers=headers, data={"text": "words"})
            assert answer.status_code == status, (path, headers)
    assert len(owner.left()) == 1 and not list(owner.home.requests.iterdir())
    assert served.get("/page/recent", headers={"Origin": served.url}).status_code == 200

    shell = served.get("/", headers={"Authorization": ""})
    assert shell.status_code == 200 and served.token not in shell.text
    assert "default-src 'none'" in shell.headers["content-security-policy"]


def test_upload_is_cut_off_at_the_limit_whether_or_not_it_tells_its_size(owner, served):
    def body():
        yield b'--x\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\n'
        yield from [b"a" * (1 << 20)] * (MAX_BYTES >> 20)
        yield b"\r\n--x--\r\n"

    headers = {"Content-Type": "multipart/form-data; boundary=x"}
    assert served.post("/deposit", content=body(), headers=headers).status_code == 413
    with socket.create_connection(("127.0.0.1", served.port), 60) as line:
        head = f"POST /deposit HTTP/1.1\r\nHost: localhost\r\nContent-Length: {MAX_BYTES + 1}\r\n"
        line.sendall(f"{head}Authorization: Bearer {served.token}\r\n\r\n".encode())
        assert line.recv(100).startswith(b"HTTP/1.1 413")
    assert owner.left() == []


def test_held_deposit_shows_its_reason_and_can_be_retried_or_dismissed(owner, web, served):
    late, junk = owner.add_link(web.url("/late")), owner.add(bytes(range(256)), "junk.bin")
    owner.run()
    held = {item["id"]: item for item in served.get("/page/recent").json()["open"]}
    assert held[late.id]["held"] and "404" in held[late.id]["message"]

    web.serve("/late", page("Late"))
    served.post(f"/page/retry/{late.id}")
    served.post(f"/page/dismiss/{junk.id}")
    owner.run()
    recent = served.get("/page/recent").json()
    assert recent["open"] == []
    assert {x["id"]: x["outcome"] for x in recent["ended"]} == {junk.id: "dismissed"}
    assert [note.name for note in owner.notes()] == ["Late.md"]
    assert served.post(f"/page/retry/{late.id}").status_code == 404


def test_note_comes_from_the_archive_and_nothing_in_it_is_active(owner, served):
    id = owner.add(essay("Bees"), "bees.md", why=HOSTILE).id
    owner.run()
    owner.notes()[0].write_text("My own thoughts")

    shown = served.get(f"/page/note/{id}")
    assert shown.json()["reasons"] == [HOSTILE] and shown.json()["points"]
    assert "My own" not in shown.text


def test_page_stops_cleanly_and_never_loads_prefect(served):
    assert served.get("/").status_code == 200
    assert served.stop() == (b"", b"") and served.process.returncode == 0
    check = """if True:
        import sys, retenu.owner.web_page.access
        assert not {"starlette", "uvicorn"} & sys.modules.keys()
        import retenu.owner.web_page.__main__
        assert "prefect" not in sys.modules"""
    subprocess.run([sys.executable, "-c", check], check=True)


def test_token_is_private_and_lasts_and_an_empty_one_opens_nothing(owner):
    link, path = access.link(owner.settings, 81), owner.home.state("owner") / "token"
    assert link == f"http://127.0.0.1:81/#token={path.read_text().strip()}"
    assert link == access.link(owner.settings, 81)
    assert [stat.S_IMODE(x.stat().st_mode) for x in (path.parent, path)] == [0o700, 0o600]
    path.write_text("")
    with pytest.raises(Failure, match="not a token"):
        access.token(owner.settings)


def test_settings_widen_the_hosts_and_origins_only_as_far_as_they_say(owner):
    assert not access.is_our_host(owner.settings, "192.0.2.7:4210")
    owner.set(PAGE_HOST="0.0.0.0", PAGE_URL="https://Keep.example.org:443/in/")
    settings = owner.settings
    assert access.link(settings, 81).startswith("https://Keep.example.org:443/in/#token=")
    assert access.is_our_host(settings, "192.0.2.7:4210")
    assert access.is_our_host(settings, "keep.example.org")
    assert not access.is_our_host(settings, "example.org")
    assert access.is_our_origin(settings, "127.0.0.1:81", "https://keep.example.org")
    assert not access.is_our_origin(settings, "127.0.0.1:81", "https://example.org")
