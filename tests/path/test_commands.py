"""The public interface: what each command prints, and how it exits."""

import json
import subprocess
import sys
from datetime import datetime

import pytest
from filelock import FileLock

from retenu.cli import COMMANDS, _waiting
from retenu.system.errors import ADVICE
from support.filing import saved
from support.owner import RETENU
from support.web import essay, page


@pytest.mark.parametrize("name", ["add", "run", "preview", "status", "log", "retry", "dismiss"])
def test_each_command_explains_itself(retenu, name):
    assert COMMANDS[name] in " ".join(retenu("--help").out.split())
    usage, description, *_ = retenu(name, "--help").out.split("\n\n")
    assert usage.startswith(f"usage: retenu {name}")
    assert description.endswith(".")


def test_with_no_command_the_commands_are_listed(retenu):
    assert COMMANDS["add"] in retenu(code=2).err


@pytest.mark.parametrize(
    "line",
    [
        "nonsense",
        "add",
        "add x --why",
        "preview",
        "dismiss",
        "run x",
        "status --js",
        "log --since x",
    ],
)
def test_a_usage_error_exits_2_and_does_nothing(owner, retenu, line):
    done = retenu(*line.split(), code=2)
    assert (done.out, owner.left()) == ("", [])
    assert done.err.startswith("usage: retenu")


def test_add_copies_files_and_takes_links_and_standard_input(owner, web, retenu):
    path, url = saved(owner, "bees.md", essay("Bees")), web.serve("/wasps", page("Wasps"))
    words = ("bees.md", "--tag", "one, two", url, "--why", "for March", "-", "--tag", "#three")
    done = retenu("add", *words, stdin=essay("Ants").encode())
    assert done.out.count("deposited ") == 3
    assert "not running" in done.err
    assert web.requests == []
    path.write_text("changed afterwards")
    assert retenu("run").out.endswith("3 filed.\n")
    assert [each.title for each in owner.outcomes()] == ["Bees", "Wasps", "Ants"]
    for each in owner.outcomes():
        assert (each.why, each.tags[:3]) == ("for March", ["one", "two", "three"])


def test_add_takes_a_name_that_looks_like_an_option(owner, retenu):
    saved(owner, "-bees.md", essay("Bees"))
    assert "deposited -bees.md" in retenu("add", "--", "-bees.md").out


@pytest.mark.parametrize(
    "source, code",
    [
        ("missing.pdf", "not-found"),
        ("", "not-found"),
        ("x" * 5000, "not-found"),
        (".", "unsupported"),
        ("-", "empty"),
        ("ftp://example.org/x", "address-refused"),
        ("https://example.org/a https://example.org/b", "unsupported"),
    ],
    ids=lambda value: value[:20],
)
def test_add_names_what_it_cannot_take_and_takes_the_rest(owner, retenu, source, code):
    done = retenu("add", source, saved(owner, "bees.md", essay("Bees")), code=1)
    assert f"not deposited: {source}: {code}: " in done.err
    assert [item.name for item in owner.status().items] == ["bees.md"]


def test_add_imports_only_the_standard_library(owner):
    script = (
        "import sys; old = set(sys.modules); from retenu.cli import main; main()\n"
        "print({name.split('.')[0] for name in set(sys.modules) - old} - sys.stdlib_module_names)"
    )
    command = [sys.executable, "-c", script, "add", __file__]
    done = subprocess.run(command, env=owner.env, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == "{'retenu'}"


def test_add_wait_does_not_wait_for_a_service_that_is_down(owner, retenu):
    assert "not running" in retenu("add", "--wait", "-", stdin=b"A thought.", code=1).err
    assert len(owner.left()) == 1


def test_add_wait_prints_the_note_or_the_reason(owner, retenu, monkeypatch):
    monkeypatch.setattr(_waiting, "_POLL_SECONDS", 0)
    look = _waiting.status
    monkeypatch.setattr(_waiting, "status", lambda *where: (look(*where), owner.run())[0])
    with FileLock(owner.home.worker_lock("filer")):
        filed = retenu("add", "--wait", "-", stdin=essay("Bees").encode()).out
        held = retenu("add", "--wait", saved(owner, "empty.txt", ""), code=1).out
    assert str(owner.notes()[0]) in filed
    assert ADVICE["empty"] in held


def test_a_new_home_has_nothing_to_report(owner, retenu, tmp_path):
    owner.root = tmp_path / "new/home"
    assert retenu("status", "--json").rows == [{"filed": 0, "waiting": [], "held": []}]
    assert retenu("log", "--json").rows == []
    assert retenu("run").out == "Nothing to do.\n"
    assert retenu("retry").out == "Nothing is waiting or held.\n"
    names = {path.name for path in owner.root.iterdir()}
    assert names >= {"inbox", "exchange", "archive", "notes", "reader.toml", "filer.toml"}


def test_status_and_log_as_json(owner, web, drop, retenu):
    drop("bees.md", essay("Bees"))
    owner.run()
    again, empty = owner.add(essay("Bees"), "again.md"), owner.add("", "empty.txt")
    down = owner.add_link(web.serve("/down", status=503))
    retenu("run", code=1)
    message = "HTTP 503 Service Unavailable from 127.0.0.1"
    assert retenu("status", "--json").rows == [
        {
            "filed": 1,
            "waiting": [
                {"id": down.id, "name": down.url, "code": "fetch-failed", "message": message}
            ],
            "held": [
                {
                    "id": empty.id,
                    "name": "empty.txt",
                    "code": "empty",
                    "message": "the file is empty",
                }
            ],
        }
    ]
    retenu("dismiss", down.id)
    assert "1 held" in retenu("run").err  # an old failure is recalled, and fails no run

    rows, note = retenu("log", "--json", "--since", "7d").rows, str(owner.notes()[0])
    assert all(datetime.fromisoformat(row.pop("at")).tzinfo for row in rows)
    assert [row.pop("id") for row in rows][1:] == [again.id, down.id]
    assert rows == [
        {"source": "bees.md", "door": "inbox", "outcome": "filed", "note": note},
        {"source": "again.md", "door": "add", "outcome": "duplicate", "note": note},
        {"source": down.url, "door": "add", "outcome": "dismissed", "note": None},
    ]
    assert retenu("log", "--json", "--since", "2999-01-01").rows == []
    assert f"already filed as {note}" in retenu("log").out


@pytest.mark.parametrize("command", ["retry", "dismiss"])
def test_one_unknown_id_means_that_nothing_is_asked(owner, retenu, command):
    deposit = owner.add(essay("Bees"))
    assert "unknown-id" in retenu(command, deposit.id, "nonsense", code=1).err
    assert list(owner.home.requests.iterdir()) == []


def test_preview_gives_a_line_per_thing_in_order_and_stores_nothing(owner, web, retenu, tmp_path):
    sources = [web.serve("/bees", page("Bees")), "missing.pdf", "-"]
    owner.root = tmp_path / "never made"
    link, missing, piped = retenu("preview", "--json", *sources, stdin=b"Two words.", code=1).rows
    assert [row["input"] for row in (link, missing, piped)] == sources
    keys = {"input", "title", "author", "published", "lang", "text", "summary", "points", "tags"}
    assert link.keys() >= keys
    assert {tuple(point) for point in link["points"]} == {("text", "quote", "locator")}
    assert all(point["quote"] in link["text"] for point in link["points"])
    assert (missing.keys(), missing["error"].keys()) == ({"input", "error"}, {"code", "message"})
    assert piped["text"].strip() == "Two words."
    assert not owner.root.exists()


def test_preview_says_what_to_do_about_a_wall(web, retenu):
    assert ADVICE["blocked"] in retenu("preview", web.serve("/wall", status=403), code=1).err


def test_a_name_cannot_drive_the_terminal(drop, retenu):
    drop("a\x1b]0;title\x07\x1b[2J.txt", "")
    told = retenu("run", code=1).out + retenu("status").out
    assert "title" in told
    assert "\x1b" not in told


def test_accents_survive_an_ascii_locale(owner):
    ascii = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONIOENCODING": "ascii"}
    (owner.root / "Données").mkdir()
    (owner.root / "filer.toml").write_bytes('VAULT = "Données"'.encode())
    path = saved(owner, "été.md", essay("Été"))

    def retenu(*words):
        done = subprocess.run([*RETENU, *words], env=owner.env | ascii, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    assert retenu("preview", path).startswith("Été\n")
    assert "été.md" in retenu("add", path, "--why", "à relire")
    (record,) = owner.home.inbox.glob("*/deposit.json")
    assert json.loads(record.read_bytes())["why"] == "à relire"


def test_piped_text_with_no_heading_is_named_by_its_first_words(owner):
    owner.cli("add", "-", input="Call the dentist\nabout Thursday.")
    assert owner.kinds() == ["filed"]
    assert [note.name for note in owner.notes()] == ["Call the dentist.md"]
