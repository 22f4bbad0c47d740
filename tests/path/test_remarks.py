"""The words that the owner types beside a link, and the limits on what is deposited."""

import os

import pytest

from retenu.spool import size_limit
from retenu.spool.deposit import read_entry, short_id
from support.web import page

A, B = "https://example.org/a?x=1", "https://example.org/b"
LONG_LIST = "".join(f"http://127.0.0.1:1/page/{n:040} | Été\n" for n in range(16_000))


def found(drop, text):
    path = drop("typed.txt", text)
    return [(x.url, x.why, *x.tags) for x in read_entry(path.parent, path.name) if x.is_link]


@pytest.mark.parametrize(
    "text, words",
    [
        (f"{A} read this before Monday", ["read this before Monday"]),
        (f"{A}, à lire avant lundi.", ["à lire avant lundi."]),
        (f"{A}\nRead this before Monday.", ["Read this before Monday."]),
        (f"{A} Great piece. Read it again!", ["Great piece. Read it again!"]),
        (f"Pour l’exposé de mars.\n\n{A}", ["Pour l’exposé de mars."]),
        (f"à lire : {A}", ["à lire"]),
        (f"Great read ({A})", ["Great read"]),
        (f"Great read [{A}] #bees", ["Great read", "bees"]),
        (f"“{A}” for the talk", ["for the talk"]),
        (f"must read {A}", ["must read"]),
        (f"Why bees dance {A}", ["Why bees dance"]),
        (f"Why bees dance\n{A}\nfor the talk", ["Why bees dance — for the talk"]),
        (f"Why bees dance {A} for the talk", ["Why bees dance — for the talk"]),
        (f"- [Bees]({A}) for the talk", ["Bees — for the talk"]),
        (f"{A} - see issue #42", ["see issue #42"]),
        (f"{A} for the talk #bees #C#", ["for the talk", "bees", "C#"]),
        (f"{A}\n#bees #talk", ["", "bees", "talk"]),
        (f"#bees {A}", ["", "bees"]),
        (f"# for March\n{A}", ["for March"]),
        ("example.org/a?x=1 for the talk", ["for the talk"]),
    ],
)
def test_words_beside_a_link_are_its_reason_and_tags(drop, text, words):
    assert found(drop, text) == [(A, *words)]


@pytest.mark.parametrize(
    "text",
    [
        f"{A} one\n{B} two",
        f"one\n{A}\ntwo\n{B}",
        f"{A}\none\n{B}\ntwo",
        f"{A}\none\n\ntwo\n{B}",
        f"{A}\none\ntwo\n{B}",
        f"[one]({A})\n# https://example.org/old\n{B}\ttwo",
        f"{A}\n{B} | two\n{A} one",
    ],
)
def test_each_link_of_a_list_gets_its_own_words(drop, text):
    assert found(drop, text) == [(A, "one"), (B, "two")]


@pytest.mark.parametrize(
    "text",
    [
        f"{A} montre que les abeilles dansent",
        f"We found {A} very useful",
        f"Marie sent {A} and Paul liked it",
        f"The figures are at\n{A}",
        f"I think that you should read {A}",
        f"The study ({A}) found that bees dance",
        f"The figures are in ({A})",
        f"Compare {A} with {B}",
        f"Marie sent me {A}.",
        f"milk\neggs\n{A}",
        f"{A} {'word ' * 100}",
        "Node.js/Deno compared",
    ],
)
def test_prose_stays_a_text(drop, text):
    assert found(drop, text) == []


def test_a_space_in_a_files_address_starts_no_remark(owner):
    assert owner.add_link(f"{B}/Annual report.pdf").url == f"{B}/Annual%20report.pdf"


def test_a_remark_joins_the_reason_by_add_and_by_standard_input(owner, web, retenu):
    bees, wasps = (web.serve(f"/{name}", page(name)) for name in ("Bees", "Wasps"))
    words = ("--why", "for March", "--tag", "#one #two")
    retenu("add", f"{bees} read this #three", *words)
    retenu("add", "-", *words, stdin=f"{wasps}\nread this #three\n".encode())
    assert (owner.kinds(), owner.left()) == (["filed", "filed"], [])
    assert {(x.title, x.why, *x.tags[:3]) for x in owner.outcomes()} == {
        (title, "for March — read this", "one", "two", "three") for title in ("Bees", "Wasps")
    }
    assert all("read this" in note.read_text() for note in owner.notes())


def test_add_refuses_prose_aloud(owner, retenu):
    assert "mentions a link" in retenu("add", f"{A} says that bees dance.", code=1).err
    assert owner.left() == []


def test_ids_are_those_that_version_1_gave(owner, drop):
    drop("titled.txt", f"Bees {A}\n{B} | Wasps")
    ids = [each.id for each in read_entry(owner.home.inbox, "titled.txt")]
    assert ids == [short_id("titled.txt", link) for link in (A, B)]
    text = drop("remark.txt", f"{A} read this").read_bytes()
    [deposit] = read_entry(owner.home.inbox, "remark.txt")
    assert (deposit.id, deposit.url) == (short_id("remark.txt", text), A)


def test_a_held_first_link_does_not_keep_the_others_of_its_list_waiting(owner, web):
    dead, busy = web.serve("/dead", status=404), web.serve("/Bees", status=503)
    owner.add(f"{dead} for Anne\n{busy} pour Paul\n")
    assert sorted(owner.kinds()) == ["held", "waiting"]
    web.serve("/Bees", page("Bees"))
    assert owner.kinds() == ["filed"]


def test_a_dropped_list_with_remarks_is_filed_and_cleared(owner, web, drop):
    links = [web.serve(f"/{name}", page(name)) for name in ("Bees", "Wasps")]
    drop("links.txt", f"{links[0]} for Anne\n{links[1]} pour Paul\n")
    assert (owner.kinds(), owner.left()) == (["filed", "filed"], [])
    assert {x.title: x.why for x in owner.outcomes()} == {"Bees": "for Anne", "Wasps": "pour Paul"}


@pytest.mark.parametrize(
    "data",
    [
        LONG_LIST.encode(),
        LONG_LIST.encode("utf-16"),
        LONG_LIST.replace("\n", "\r").encode("cp1252"),
        LONG_LIST.replace("| Été\n", "      ").encode(),
        LONG_LIST.encode() * 16,
    ],
    ids=["utf-8", "utf-16", "cr", "one line", "17 MB"],
)
def test_a_dropped_list_over_1_mb_is_too_large(owner, drop, data):
    drop("links.txt", data)
    assert [x.fault and x.fault[0] for x in read_entry(owner.home.inbox, "links.txt")] == [
        "too-large"
    ]


def test_a_list_over_1_mb_is_refused_by_each_command(owner, retenu, drop, tmp_path):
    (path := tmp_path / "links.txt").write_text(LONG_LIST)
    for command in ("add", "preview"):
        for thing in (path, "-"):
            said = retenu(command, thing, code=1, stdin=LONG_LIST.encode())
            assert "too-large" in said.err + said.out
    assert owner.left() == []
    drop("links.txt", LONG_LIST)
    assert (owner.kinds(), owner.notes()) == (["held"], [])


def test_a_long_text_that_begins_with_links_is_no_list(owner):
    deposit = owner.add(f"{A}\n{B}\n" + "Bees dance to tell where the flowers are.\n" * 30_000)
    assert (deposit.fault, deposit.is_link) == (None, False)


def test_add_refuses_a_file_over_2_gb_and_leaves_nothing(owner, retenu, tmp_path, monkeypatch):
    (path := tmp_path / "film.mp4").touch()
    os.truncate(path, (2 << 30) + 1)
    assert "too-large" in retenu("add", path, code=1).err
    monkeypatch.setattr(size_limit, "MAX_FILE_BYTES", 3 << 20)
    assert "too-large" in retenu("add", "-", code=1, stdin=b"a" * (4 << 20)).err
    assert owner.left() == []
