"""`retenu mcp`, as an assistant and its owner see it."""

import json
import shutil
import sys
from dataclasses import replace

import pytest

from retenu.cli import main
from retenu.owner.assistant import read_log
from retenu.owner.assistant.tools import PAGE_LENGTH
from retenu.owner.assistant.visible_text import visible
from retenu.owner.web_page import access
from retenu.records.ledger import Ledger
from retenu.records.schema import RowState
from support.assistant import asker, connected, ids
from support.owner import Owner
from support.prose import BEES
from support.web import essay


def test_the_sdks_client_finds_and_reads_a_note_filed_after_the_server_started(tmp_path):
    owner = Owner(tmp_path / "home")
    shutil.rmtree(owner.root)
    with connected(owner) as assistant:
        assert [tool.name for tool in assistant.tools()] == ["search", "read", "recent"]
        assert ids(assistant.ask("search", query="waggle")) == []

        id = owner.add(BEES, "bees.md", why="for the talk", tags=("nature",)).id
        owner.run()
        (found,) = assistant.ask("search", query="waggle run", since="1d", tag="nature")["results"]
        assert (found["id"], found["title"], found["source"]) == (id, "Why bees dance", "bees.md")
        assert (found["why"], found["tags"]) == ("for the talk", ["nature"])
        assert "waggle run" in found["passage"] and "Distance" in found["locator"]
        note = assistant.ask("read", id=id)
        assert "food is scarce" in note["text"] and note["summary"]
        assert {"title", "summary", "points", "text"} <= set(note["untrusted"]["fields"])
        assert assistant.call("read", id="0" * 12).is_error

        # A call that cannot be logged gets no answer.
        log = owner.home.state("owner") / "reads.jsonl"
        kept = log.rename(tmp_path / "kept")
        log.mkdir()
        assert "cannot be logged" in assistant.call("recent").content[0].text
        log.rmdir()
        kept.rename(log)

    reads = owner.json("log", "--reads")
    assert [(read["client"], read["tool"], read["query"], read["ids"]) for read in reads] == [
        ("tester", "search", "waggle", []),
        ("tester", "search", "waggle run", [id]),
        ("tester", "read", id, [id]),
        ("tester", "read", "0" * 12, []),
    ]
    assert f"{id} Why bees dance" in owner.cli("log", "--reads").stdout


def test_an_older_client_gets_the_limits_of_the_command_line(owner):
    id = owner.add(BEES, "bees.md", why="to cite", tags=("talk/march",)).id
    owner.add(essay("Waggle"))
    owner.run()
    token = access.token(owner.settings)
    with connected(owner, "--sealed", "--tag", "Talk", mode="legacy") as assistant:
        reply = assistant.ask("search", query="waggle")
    (found,) = reply["results"]
    assert set(found) == {"id", "deposited", "why", "tags", "link", "match"}
    assert found["link"] == f"http://127.0.0.1:4210/#note={id}" and token not in str(reply)
    assert [(read.client, read.sealed) for read in read_log.reads(owner.home)] == [("tester", True)]


@pytest.mark.parametrize(
    ("tool", "arguments", "complaint"),
    [
        ("search", {}, "query: Field required"),
        ("search", {"query": "  "}, "query: String should have at least 1"),
        ("search", {"query": "a" * 5000}, "query: String should have at most"),
        ("search", {"q": "a"}, "are since, tag, limit, query"),
        ("recent", {"since": "last spring"}, "since: give a length of time"),
        ("recent", {"limit": 0}, "limit: Input should be greater"),
        ("recent", {"limit": True}, "limit: give a whole number"),
        ("recent", {"tag": ","}, "tag: give a tag"),
        ("read", {"id": "../../filer.toml"}, "No note has this id"),
        ("read", {"id": "a", "offset": -1}, "offset: Input should be greater"),
        ("deposit", {}, "The tools are search, read, recent"),
    ],
)
def test_a_wrong_call_is_told_what_to_change(owner, tool, arguments, complaint):
    assert complaint in asker(owner)(tool, **arguments)


def test_pages_add_up_to_the_text_and_lists_are_bounded(owner):
    id = owner.add("\n\n".join(essay(f"Part {n}") for n in range(15))).id
    owner.run()
    ask, pages, offset = asker(owner), [], 0
    while offset is not None:
        reply = ask("read", id=id, offset=offset)
        pages.append(reply["text"])
        offset = reply["next_offset"]
    assert len(pages) > 1 and max(map(len, pages)) <= PAGE_LENGTH
    assert "".join(pages) == (owner.archives()[0] / "text.txt").read_text()
    assert "has only" in ask("read", id=id, offset=10**30)

    (note,) = owner.outcomes()
    with Ledger.open(owner.home) as ledger, ledger.database:
        for n in range(60):
            long = replace(note, id=f"{n:012}", title="t" * 2000, why="w" * 50_000)
            ledger.add(long, RowState.FINISHED)
    reply = ask("recent", limit=10**6, tag=None)
    assert reply["more"] and ids(reply)[0] == f"{59:012}" and len(json.dumps(reply)) < 32_000


def test_invisible_characters_are_removed():
    hidden = "\u200b\u200d\u202e\u2060\xad\ufe0f\U000e0041\U000e0100\u3164\x1b\ud800\ue000"
    assert visible(f"é{hidden}tè\r\n\t中文 עברית", 99) == "étè\n\t中文 עברית"


def test_a_line_of_the_log_that_was_cut_short_spoils_no_other(owner):
    call = {"client": "a", "tool": "recent", "query": "", "ids": []}
    read_log.append(owner.home, call)
    with open(owner.home.state("owner") / "reads.jsonl", "a") as log:
        log.write('{"client": "b')
    read_log.append(owner.home, call | {"client": "c"})
    assert [read.client for read in read_log.reads(owner.home)] == ["a", "c"]
    with pytest.raises(ValueError):
        read_log.append(owner.home, call | {"at": "2001-01-01"})


def test_without_the_extra_it_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "mcp", None)
    monkeypatch.setattr(sys, "argv", ["retenu", "mcp"])
    assert main() == 1
    output = capsys.readouterr()
    assert "needs the extra `mcp`" in output.err and not output.out


def test_an_empty_tag_does_not_open_everything(owner):
    assert "give a tag" in owner.cli("mcp", "--tag", "", code=2).stderr


@pytest.mark.parametrize("model", ["not a name", "~"])
def test_a_mistake_in_the_models_setting_leaves_search_by_words(owner, capsys, model):
    id = owner.add(BEES, "bees.md").id
    owner.run()
    owner.set(EMBEDDING_MODEL=model)
    assert ids(asker(owner)("search", query="waggle")) == [id]
    assert "searches by words only" in capsys.readouterr().err
