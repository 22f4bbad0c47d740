"""The path of a deposit, with each unit's own command under a uid of its own. It takes root.

The uids are numbers without accounts, and systemd is not involved: all that keeps the sides
apart here is the rights on the folders.
"""

import contextlib
import json
import os
import shlex
import socket
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE

import httpx
import pytest

import retenu
from retenu.install import folder_rights, plan
from retenu.install.accounts import Owner
from retenu.install.folder_rights import Users
from retenu.install.installation import Installation
from retenu.install.units import units
from retenu.service.connection import Connection
from retenu.settings import SIDES, parse
from support.assistant import connected_to
from support.forgetting import traces
from support.owner import eventually

pytestmark = pytest.mark.real

USERS = OWNER, READER, FILER = Users(64101, 64102, 64103)
STRANGER = 64104


@pytest.fixture(scope="module")
def view(tmp_path_factory):
    """The id of a process in whose own mounts anyone can reach our Python, wherever it lies.

    There, a folder that is closed to others gives way to one that holds only that Python.
    """
    assert os.geteuid() == 0, "only root can run a process under another uid"
    package, stage = Path(retenu.__file__).parent, tmp_path_factory.mktemp("stage")
    needed = {Path(sys.prefix), Path(sys.base_prefix), package}
    needed |= {path.resolve() for path in package.iterdir() if path.is_symlink() and path.is_dir()}
    closed = {top for path in needed for top in path.parents if not top.stat().st_mode & 1}
    moved = {
        path: stage / str(number)
        for number, path in enumerate(sorted(needed))
        if closed.intersection(path.parents)
    }
    script = [["mount", "--mkdir", "--bind", path, aside] for path, aside in moved.items()]
    script += [
        ["mount", "--mkdir", "-t", "tmpfs", "-o", "mode=755", "none", top] for top in sorted(closed)
    ]
    script += [["mount", "--mkdir", "--bind", aside, path] for path, aside in moved.items()]
    lines = "".join(f"{shlex.join(map(str, command))}\n" for command in script)
    command = ["unshare", "--mount", "sh", "-ec", f"{lines}echo ready; exec cat"]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, umask=0o022) as holder:
        assert holder.stdout.readline() == b"ready\n"
        yield holder.pid


def two_ports():
    while True:
        first = socket.create_server(("127.0.0.1", 0))
        try:
            return first, socket.create_server(("127.0.0.1", first.getsockname()[1] + 1))
        except OSError:
            first.close()


@dataclass
class Machine:
    installation: Installation
    view: int

    def command(self, uid, command, cwd="/"):
        env = [
            "PATH=/usr/bin:/bin",
            "LANG=C.UTF-8",
            f"HOME={self.installation.owner.home_directory}",
        ]
        env += [f"RETENU_HOME={self.installation.home.root}", "DO_NOT_TRACK=1"]
        become = [
            "nsenter",
            f"--target={self.view}",
            "--mount",
            f"--setuid={uid}",
            f"--setgid={uid}",
        ]
        return [*become, "env", "-i", "-C", cwd, *env, *command]

    def run(self, uid, *command, cwd="/", **more):
        options = {"umask": 0o077, "capture_output": True, "text": True, "timeout": 120}
        return subprocess.run(self.command(uid, command, cwd), **options, **more)

    def can(self, uid, *command):
        return self.run(uid, *command).returncode == 0

    def shell(self, script):
        self.run(OWNER, "sh", "-ec", script, cwd=self.installation.owner.home_directory, check=True)

    def cli(self, *arguments, code=0, **more):
        done = self.run(OWNER, self.installation.python, "-m", "retenu", *arguments, **more)
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout

    def file(self, subject):
        self.cli("add", "--wait", "-", input=text(subject))
        return self.note(subject)

    def note(self, subject):
        notes = self.installation.home.vault.glob("*.md")
        return next((note for note in notes if subject in note.read_text()), None)

    @contextlib.contextmanager
    def running(self, name, uid, listener=None):
        lines = units(self.installation, USERS)[f"retenu-{name}.service"].splitlines()
        command = shlex.split(next(x for x in lines if x.startswith("ExecStart="))[10:])
        passed = [listener.fileno()] if listener else []
        command[-1:] = map(str, passed or command[-1:])
        with subprocess.Popen(self.command(uid, command), pass_fds=passed, umask=0o077) as process:
            try:
                yield
            finally:
                process.kill()


def text(subject):
    return f"This sentence about {subject} is long enough to be kept as an excerpt of the text."


def install(folder, view, port):
    os.chown(folder, OWNER, OWNER)
    settings = parse(folder / "home", {"PORT": str(port)})
    installation = Installation(Owner(OWNER, OWNER, "ada", folder), settings, sys.executable)
    for action in plan.share(installation, USERS):
        action.run()
    # As in an installation by the first release: made later, it must inherit its rights.
    installation.home.changes.rmdir()
    return Machine(installation, view)


@pytest.fixture(scope="module")
def machine(open_root, view):
    (open_root / "ada").mkdir()
    (open_root / "ada").chmod(0o755)
    with contextlib.ExitStack() as stack:
        ports = [stack.enter_context(port) for port in two_ports()]
        machine = install(open_root / "ada", view, ports[0].getsockname()[1])
        page = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        stack.enter_context(machine.running("page", OWNER, page))
        stack.enter_context(machine.running("keeper", OWNER))
        for side, uid, port in zip(SIDES, (READER, FILER), ports, strict=True):
            stack.enter_context(machine.running(f"{side}-server", uid, port))
            stack.enter_context(machine.running(side, uid))
            port.close()  # so that a server that dies refuses us
        for side in SIDES:
            url = Connection.of(machine.installation.home, side).url
            httpx.get(f"{url}/api/health", trust_env=False, timeout=240).raise_for_status()
        eventually(lambda: all(map(machine.installation.home.has_worker, SIDES)))
        machine.file("bees")
        yield machine


def test_the_filer_writes_the_note_and_the_owner_edits_it(machine):
    note = machine.note("bees")
    assert note.stat().st_uid == FILER
    assert machine.can(OWNER, "sh", "-c", 'echo mine >>"$0"', note)
    assert "bees" in machine.cli("search", "bees")
    assert "filed" in machine.cli("log")


def test_the_owners_assistant_reads_what_the_filer_files(machine):
    command = machine.command(OWNER, [machine.installation.python, "-m", "retenu", "mcp"])
    with connected_to(command) as assistant:
        machine.file("wasps")
        found = assistant.ask("search", query="wasps")["results"][0]
        assert "wasps" in assistant.ask("read", id=found["id"])["text"]
    assert found["id"] in machine.cli("log", "--reads")


def test_a_private_file_that_is_moved_into_the_inbox_is_filed(machine):
    machine.shell(f"echo {text('moths')} >moths.txt; mv moths.txt home/inbox")
    eventually(lambda: machine.note("moths"))


def test_the_owner_retries_and_dismisses_what_is_held(machine):
    machine.cli("add", "--wait", "-", input="%PDF-1.7 and nothing more", code=1)
    [held] = json.loads(machine.cli("status", "--json"))["held"]
    record = machine.installation.home.failures("reader") / f"{held['id']}.json"
    machine.cli("retry")
    eventually(lambda: json.loads(record.read_text())["answered"])
    machine.cli("dismiss", held["id"])
    eventually(lambda: "dismissed" in machine.cli("log"))


def test_the_owner_amends_a_note_and_the_reader_cannot_see_or_forge_a_request(machine):
    note, changes = machine.file("hornets"), machine.installation.home.changes
    assert "amended" in machine.cli(
        "amend", str(note), "--why", "for Ada", "--highlight", "hornets"
    )
    assert "for Ada" in note.read_text() and "Added on" not in note.read_text()
    assert machine.can(OWNER, "sh", "-c", 'echo mine >>"$0"', note)
    assert "added at its end" in machine.cli("amend", str(note), "--tag", "stings")
    assert "no damage" in machine.cli("verify")
    assert not machine.can(READER, "ls", changes)
    assert not machine.can(READER, "touch", changes / "request")


def test_the_owner_forgets_restores_and_deletes_for_good(machine):
    home, word = machine.installation.home, "quimbrok"
    note = machine.file(word)
    assert machine.can(OWNER, "sh", "-c", 'echo mine >>"$0"', note)
    id = json.loads(machine.cli("search", word, "--json"))["id"]
    machine.cli("verify", "--rebuild")
    assert str(home.forgotten / id) in machine.cli("forget", id) and not note.exists()
    assert not machine.can(READER, "ls", home.forgotten)
    assert "restored" in machine.cli("restore", id) and note.read_text().endswith("mine\n")
    assert id in machine.cli("search", word)

    machine.cli("forget", id)

    assert machine.can(OWNER, "rm", "-r", home.forgotten / id)
    assert traces(home.root, [word]) == {}
    assert "no damage" in machine.cli("verify")


def test_the_owner_has_a_deleted_note_redone(machine):
    note = machine.file("ants")
    note.unlink()
    assert "1 of 1 note redone" in machine.cli("redo", str(note), "--wait")
    assert machine.note("ants")
    eventually(lambda: not list(machine.installation.home.exchange.iterdir()))


def test_a_note_saved_with_a_mode_that_shuts_the_filer_out_still_gets_its_section(machine):
    note = machine.file("beetles")
    save = 'cat "$0" >"$0.new"; echo mine >>"$0.new"; chmod 644 "$0.new"; mv "$0.new" "$0"'
    assert machine.can(OWNER, "sh", "-ec", save, note)
    assert not machine.can(FILER, "test", "-w", note)
    edited = note.read_text()

    assert "added at its end" in machine.cli("amend", str(note), "--why", "for Ada")

    assert note.read_text().startswith(edited) and note.read_text().count("for Ada") == 1
    assert machine.can(OWNER, "sh", "-c", 'echo more >>"$0"', note)


def test_the_filer_writes_in_a_ledger_that_the_owner_rebuilt(machine):
    machine.cli("verify", "--rebuild")
    assert machine.installation.home.ledger.stat().st_uid == OWNER
    assert machine.file("gnats")


def test_doctor_hears_from_both_workers_and_both_servers(machine):
    names = {check["name"] for check in json.loads(machine.cli("doctor", "--json"))["checks"]}
    assert {f"{s}'s {part}" for s in SIDES for part in ("confinement", "Prefect server")} <= names


@pytest.mark.parametrize(
    ("pattern", "readers"),
    [
        ("notes", {FILER}),
        ("notes/*.md", {FILER}),
        ("archive/*/*/*", {FILER}),
        ("state/ledger/ledger.sqlite", {FILER}),
        ("filer.toml", {FILER}),
        ("state/filer-server/password", {FILER}),
        ("state/filer-server/prefect.db", {FILER}),
        ("reader.toml", {READER}),
        ("state/reader-server/password", {READER}),
        ("state/owner/token", set()),
        ("inbox", {READER, FILER}),
    ],
)
def test_who_reads_what(machine, pattern, readers):
    path = next(machine.installation.home.root.glob(pattern))
    opening = ("sh", "-c", 'exec <"$0"', path)
    assert {uid for uid in (*USERS, STRANGER) if machine.can(uid, *opening)} == {OWNER, *readers}


def test_the_reader_changes_nothing_in_the_inbox(machine):
    machine.shell("mkdir home/inbox/kept; touch home/inbox/kept/a home/inbox/.a")
    inbox = machine.installation.home.inbox
    for command in ("touch .b", "truncate -s 1 .a", "mv .a .c", "rm kept/a"):
        able = [machine.run(uid, *command.split(), cwd=inbox).returncode == 0 for uid in USERS[1:]]
        assert able == [False, True], command


def test_a_replaced_settings_file_gets_its_rights_back(machine):
    machine.shell("touch new; chmod 644 new; mv new home/filer.toml")
    path = machine.installation.home.root / "filer.toml"
    eventually(lambda: not machine.can(READER, "cat", path))
    assert machine.can(FILER, "cat", path)


def test_one_sides_password_does_not_open_the_others_server(machine):
    reader, filer = (Connection.of(machine.installation.home, side) for side in SIDES)

    def status(password):
        auth, url = tuple(password.split(":")), f"{filer.url}/api/work_pools/filer"
        return httpx.get(url, auth=auth, trust_env=False, timeout=60).status_code

    assert (status(reader.password), status(filer.password)) == (401, 200)


def test_undoing_gives_the_owner_all_and_follows_no_link(open_folder, view, tmp_path):
    machine = install(open_folder, view, 4200)
    home, elsewhere = machine.installation.home, tmp_path / "the reader's"
    elsewhere.touch()
    os.chown(elsewhere, READER, READER)
    assert machine.can(FILER, "touch", home.vault / "note.md")
    assert machine.can(READER, "ln", "-s", elsewhere, home.exchange / "file")
    assert machine.can(READER, "ln", "-s", tmp_path, home.exchange / "folder")
    folder_rights.give_back([home.root], USERS, OWNER)
    assert (home.vault / "note.md").stat().st_uid == OWNER
    assert elsewhere.stat().st_uid == READER
    assert not machine.can(FILER, "ls", home.vault)
