"""An export of bookmarks is a list of links, with its folders and tags as tags."""

import json

import pytest

from retenu.spool.deposit import read_entry
from retenu.spool.inbox import Inbox
from support import hostile

DOCTYPE = "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n"
BROWSER = f"""{DOCTYPE}<!-- Generated. -->
<TITLE>Bookmarks</TITLE><H1>Bookmarks Menu</H1>
<DL><p>
  <DT><H3 PERSONAL_TOOLBAR_FOLDER="true">Lesezeichenleiste</H3>
  <DL><p>
    <DT><H3>Boats &amp; sails</H3>
    <DD>About this folder
    <DL><p>
      <DT><H3>Marées</H3>
      <DL><p>
        <DT><A HREF="https://a.example/?x=1&copy=2&amp;y=3" TAGS="sea,to read">Tides</A>
        <DD>Before the
        trip, if wind &lt; 20
      </DL><p>
      <DT><A HREF="javascript:if(a>b)go('<p>')">A bookmarklet</A>
      <DT><A HREF="https://b.example/" ICON="data:image/png;base64,AAAA">Ropes</A>
    </DL><p>
  </DL><p>
  <DT><H3>Other bookmarks</H3>
  <DL><p><DT><A HREF="https://c.example/a b">Loose</A>
    <DT><H3>Knots</H3><DL><p><DT><A HREF="https://b.example/">Ropes again</A></DL><p>
  </DL><p>
  <DT><H3 id="com.apple.ReadingList">Liste de lecture</H3>
  <DL><p><DT><A HREF="https://d.example/">Later</A><DD>The page's first words</DL><p>
</DL>"""
POCKET = "title,url,time_added,tags,status\n"


@pytest.fixture
def scan(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "export").write_bytes(text.encode(encoding))
        return [
            (each.fault[0], each.source) if each.fault else (each.url, each.why, each.tags)
            for each in read_entry(tmp_path, "export")
        ]

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_browsers_export(scan, encoding):
    assert scan(BROWSER, encoding) == [
        (
            "https://a.example/?x=1&copy=2&y=3",
            "Before the trip, if wind < 20",
            ("Boats & sails", "Marées", "sea", "to read"),
        ),
        ("unsupported", "javascript:if(a>b)go('<p>')"),
        ("https://b.example/", "", ("Boats & sails", "Knots")),
        ("https://c.example/a%20b", "", ()),
        ("https://d.example/", "", ()),
    ]


def test_pockets_exports(scan):
    page = """<!DOCTYPE html><html><!--A remark--><head><meta charset="utf-8">
    <title>Pocket Export</title></head><body><h1>Unread</h1>
    <ul><li><a href="https://a.example/" time_added="1" tags="sea,to read">Tides</a></li></ul>"""
    table = POCKET + '"Tides, again",https://a.example/,1,sea|to read,unread\n'
    assert scan(page) == scan(table) == [("https://a.example/", "", ("sea", "to read"))]


@pytest.mark.parametrize("delimiter", ",;\t")
def test_raindrops_export(scan, delimiter):
    table = """id^title^note^excerpt^url^folder^tags^created
1^Tides^"For the
trip"^The site's blurb^https://a.example/^Boats / Sea^"wind, moon"^2024-05-01
2^Ropes^^^https://b.example/^Unsorted^^
3^ropes.org^^^^Unsorted^^
"""
    assert scan(table.replace("^", delimiter)) == [
        ("https://a.example/", "For the trip", ("Boats", "Sea", "wind", "moon")),
        ("https://b.example/", "", ()),
        ("unsupported", "ropes.org (no address)"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "title,url,visits\nHome,https://a.example/,3\n",
        f"An export begins so:\n\n{BROWSER}",
        '<!DOCTYPE html><title>Links</title><dl><dt><a href="https://a.example/">Tides</a></dl>',
    ],
)
def test_other_files_with_links_stay_files(scan, text):
    assert scan(text) == [(None, "", ())]


def test_icons_do_not_count_against_the_limit_of_a_list(scan):
    icon = "A" * 20_000
    rows = (f'<DT><A HREF="https://a.example/{n}" ICON="data:,{icon}">a</A>' for n in range(900))
    assert len(scan(DOCTYPE + "".join(rows))) == 900


def test_an_export_that_cannot_be_taken_whole_is_refused(scan):
    assert scan(DOCTYPE + "<DL></DL>") == [("empty", "export")]
    assert scan(POCKET + 'a,https://a.example/\n"b,https://b.example/\n') == [("corrupt", "export")]
    assert scan(POCKET + "a,https://a.example/\n" * 20_001) == [("too-large", "export")]
    assert scan(DOCTYPE + " " * (32 << 20)) == [("too-large", "export")]


def test_a_first_link_that_is_held_does_not_hide_the_others(tmp_path):
    (folder := tmp_path / "0123456789ab.deposit").mkdir()
    record = hostile.DEPOSIT_FILE | {"file": "bookmarks.html", "url": None}
    (folder / "deposit.json").write_text(json.dumps(record))
    (folder / "bookmarks.html").write_text(BROWSER)
    first, *others = Inbox(tmp_path).scan().deposits
    assert others
    assert Inbox(tmp_path).scan(skip={first.id}).deposits[1:] == others
