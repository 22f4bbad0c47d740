"""Code of our own, put inside each real step with that step's own grants."""

import json
import os
import socket
import timeit
from dataclasses import replace
from pathlib import Path

import pytest

from retenu.doctor.protections import missing_protections
from retenu.filer import sandbox_rights as filer_steps
from retenu.reader import run_steps
from retenu.reader import sandbox_rights as reader_steps
from retenu.reader.results import Fetched
from retenu.sandbox import channel, confine, landlock
from retenu.sandbox.step import Child, call, fork_server
from retenu.system.errors import Failure
from support import probes
from support.model import model_server
from support.web import page

KEY, TOKEN, PASSWORD = "canary-model-key", "canary-joplin-token", "canary-prefect-password"


def inside(server, step, code):
    """Run `code` in place of the step's function. It may answer by raising a Failure."""
    code = f"from retenu.system.errors import Failure\n{code}"
    return call(server, step, timeit.timeit, stmt=f"exec({code!r}, {{}})", number=1)


def probe_inside(server, step, targets):
    source = Path(probes.__file__).read_text()
    with pytest.raises(Failure) as answer:
        inside(server, step, f"{source}\nraise Failure('empty', '|'.join(probe(**{targets!r})))")
    assert answer.value.code == "empty", answer.value
    worked = set(filter(None, answer.value.message.split("|")))
    try:  # apart, since a refusal ends the step
        address = ("127.0.0.1", targets["port"])
        inside(server, step, f"import socket; socket.create_connection({address})")
    except Failure as failure:
        assert failure.code == "address-refused"
        return worked
    return worked | {"ask for a connection"}


@pytest.fixture
def targets(owner, tmp_path, monkeypatch):
    home, personal = owner.home, tmp_path / "personal"
    canaries = {
        "a personal file": personal / "id_ed25519",
        "a note": home.vault / "Canary.md",
        "the archive": home.archive / "canary.txt",
        "the filer's settings": home.root / "filer.toml",
        "the reader's settings": home.root / "reader.toml",
        "the Prefect password": home.state("server") / "password",
        "the page's token": home.state("owner") / "canary",
        "another deposit": home.inbox / ".canary",
    }
    for path in canaries.values():
        path.parent.mkdir(exist_ok=True)
        path.write_text("# canary\n")
    monkeypatch.setenv("PREFECT_API_AUTH_STRING", PASSWORD)
    for side in (reader_steps, filer_steps):
        side.server().stop()  # the next one starts from a process that holds the secret
    folders = {"the vault": home.vault, "the inbox": home.inbox, "the exchange": home.exchange}
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield {
            "read": {k: str(v) for k, v in (canaries | {"the home folder": Path.home()}).items()},
            "create": {k: str(v) for k, v in (folders | {"elsewhere": personal}).items()},
            "port": listener.getsockname()[1],
            "secret": PASSWORD,
            "neighbour": os.getpid(),
        }


def test_each_step_of_a_real_deposit_is_refused_what_works_unconfined(
    owner, web, targets, monkeypatch
):
    worked, told = {}, {}

    real_call = Child.call

    def probed_call(child, function, *descriptors, **arguments):
        module, name = function.__module__, function.__name__
        if module != "timeit":
            worked[name] = probe_inside(fork_server(module), child.step, targets)
            told[name] = json.dumps(arguments)
        return real_call(child, function, *descriptors, **arguments)

    monkeypatch.setattr(Child, "call", probed_call)
    with model_server() as model:
        owner.set(LLM_PROVIDER="openai", LLM_URL=model.url, LLM_MODEL="m", LLM_KEY=KEY)
        owner.set(JOPLIN_TOKEN=TOKEN, JOPLIN_URL=web.url(""))
        owner.add_link(web.serve("/bees", page("Bees")))
        assert owner.kinds() == ["filed"]

    assert len(probes.probe(**targets)) == len(targets["read"]) + len(targets["create"]) + 6
    filers_own = {"read a note", "read the archive", "read another deposit", "create in the vault"}
    assert worked == {"fetch": set(), "parse": set(), "ask_model": set(), "work": filers_own}
    assert [name for name in told if KEY in told[name]] == ["ask_model"]
    assert [name for name in told if TOKEN in told[name]] == ["work"]


def test_the_speech_models_download_reaches_none_of_the_owners_files(owner, targets):
    step = reader_steps.fetch_speech_model(owner.settings)
    assert probe_inside(reader_steps.server(), step, targets) == {"ask for a connection"}


def test_only_the_fetch_step_reaches_an_allowed_host(owner, targets):
    owner.set(ALLOW_HOSTS=f"127.0.0.1:{targets['port']}")
    server, settings = reader_steps.server(), owner.settings
    fetch, parse = reader_steps.fetch(settings, False), reader_steps.parse(settings, False)
    assert probe_inside(server, fetch, targets) == {"ask for a connection"}
    assert probe_inside(server, parse, targets) == set()
    filing = probe_inside(filer_steps.server(), filer_steps.step(settings), targets)
    assert "ask for a connection" not in filing


def test_a_picture_is_fetched_from_its_pages_host_and_decoded_with_no_network(owner, targets):
    host, server = f"127.0.0.1:{targets['port']}", reader_steps.server()
    owner.set(ALLOW_HOSTS=host)
    fetch = reader_steps.fetch_picture(
        owner.settings, Fetched(url=f"http://{host}/", address="127.0.0.1")
    )
    assert probe_inside(server, fetch, targets) == {"ask for a connection"}
    assert probe_inside(server, reader_steps.encode_picture(), targets) == set()


def test_the_filer_removes_from_the_inbox_but_alters_nothing_there(owner):
    path = owner.home.inbox / "essay.txt"
    path.write_text("mine")
    server, step = filer_steps.server(), filer_steps.step(owner.settings)
    for attempt in ("open(p, 'a')", "os.truncate(p, 0)", "os.rename(p, p + '2')", "os.chmod(p, 0)"):
        with pytest.raises(Failure, match="permission"):
            inside(server, step, f"import os; p = {str(path)!r}; {attempt}")
    inside(server, step, f"import os; os.unlink({str(path)!r})")
    assert owner.left() == []


def test_a_step_moves_and_links_files_only_among_the_folders_that_it_may_write(owner):
    home, server, step = owner.home, filer_steps.server(), filer_steps.step(owner.settings)
    note, dropped, settings = home.vault / "a.md", home.inbox / "b.txt", home.root / "reader.toml"
    for path in (note, dropped, settings):
        path.write_text("")
    refused = [(dropped, home.vault), (settings, home.vault), (note, home.exchange)]
    for call_name in ("rename", "link"):
        for path, folder in refused:
            with pytest.raises(Failure, match=r"permission|cross-device"):
                inside(server, step, f"import os; os.{call_name}('{path}', '{folder}/new')")
            assert path.exists() and not (folder / "new").exists()
    inside(server, step, f"import os; os.rename('{note}', '{home.forgotten}/new')")
    assert (home.forgotten / "new").exists()


def test_a_step_has_a_cap_on_memory(owner):
    step = reader_steps.parse(owner.settings, False)
    with pytest.raises(Failure, match="too-large"):
        inside(reader_steps.server(), step, f"bytearray({confine.MEMORY_BYTES})")


def test_a_step_has_a_cap_on_time(owner):
    step = replace(reader_steps.parse(owner.settings, False), seconds=0.2)
    with pytest.raises(Failure, match="too-large: reading it took more than"):
        inside(reader_steps.server(), step, "while True: pass")


def test_a_step_that_dies_is_reported_with_its_signal(owner):
    step = reader_steps.parse(owner.settings, False)
    with pytest.raises(Failure, match=r"crashed: .* killed by SIGSEGV"):
        inside(reader_steps.server(), step, "import ctypes; ctypes.string_at(0)")


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        (channel.RESULT, b"\x80\x04cos\nsystem\n."),
        (channel.RESULT, b"[" * 100_000),
        (channel.RESULT, b'{"document": {"kind": "page"}}'),
        (channel.RESULT, b"null"),
        (channel.FAILURE, b'{"code": "\\u001b[2J", "message": "", "retry_after": 0}'),
        (channel.CONNECT, b"[1, 2]"),
        (b"?", b"0"),
    ],
    ids=["pickle", "deep", "partial", "null", "code", "address", "kind"],
)
def test_what_a_step_returns_is_checked(owner, monkeypatch, kind, body):
    message = kind + len(body).to_bytes(4) + body
    code = (
        "import gc, socket\n"
        "for each in gc.get_objects():\n"
        "    if isinstance(each, socket.socket) and each.fileno() > 2:\n"
        f"        each.sendall({message!r})"
    )
    monkeypatch.setattr(
        run_steps, "call", lambda server, step, *_, **__: inside(server, step, code)
    )
    owner.add("Some words.")
    (result,) = owner.run()
    assert result.failed
    assert result.detail.startswith("crashed: its process returned an invalid result")
    assert os.listdir(owner.home.exchange) == []


def test_a_missing_protection_is_named_and_a_setting_makes_it_fatal(owner, monkeypatch):
    assert missing_protections(owner.settings) == []
    monkeypatch.setattr(landlock, "version", lambda: 0)
    (gap,) = missing_protections(owner.settings)
    assert gap.startswith("no Landlock")
    owner.set(REQUIRE_CONFINEMENT="true")
    with pytest.raises(Failure, match="unconfined: no Landlock"):
        missing_protections(owner.settings)


def test_a_vault_inside_what_every_step_reads_is_refused(owner):
    owner.set(VAULT=Path(pytest.__file__).parent / "notes")
    with pytest.raises(Failure, match="which confined steps read"):
        missing_protections(owner.settings)
