"""The recipe of docs/install.md for a reader on another machine, on four pretend machines.

    web --- reader --- prefect --- filer (and the owner)

Nothing is routed, so a host reaches only its neighbours. It takes root and iproute2.
"""

import contextlib
import json
import sys
from dataclasses import dataclass

import pytest

from support.hosts import Host
from support.owner import RETENU, eventually
from support.web import essay, page

pytestmark = pytest.mark.real

# From the range that is reserved for documentation. They exist only inside the hosts.
WEB, READER, PREFECT, FILER = (f"192.0.2.{number}" for number in (1, 2, 3, 4))
WEB_PORT, PREFECT_PORT, PASSWORD = 8000, 4200, "ada:a-password"
SHARED_FOLDERS = {"inbox": "ro", "requests": "ro", "exchange": "rw", "state/reader": "rw"}


@dataclass
class Network:
    web: Host
    reader: Host
    prefect: Host
    filer: Host

    def cli(self, *arguments, code=0):
        """The owner's command, on the filer's machine."""
        return self.filer.run(*RETENU, *arguments, code=code).stdout

    def publish(self, name, title):
        (self.web.folder / name).write_text(page(title))

    def notes_titled(self, title):
        return [note for note in home(self.filer).glob("notes/*.md") if title in note.name]


def home(host):
    return host.folder / "retenu"


def link(name):
    return f"http://{WEB}:{WEB_PORT}/{name}"


def can_connect(host, address, port):
    connect = f"import socket; socket.create_connection(({address!r}, {port}), 5)"
    return host.run(sys.executable, "-c", connect, code=None).returncode == 0


def start_prefect(host):
    """Prefect's own server, with none of the settings that `retenu up` gives it."""
    host.env |= {"PREFECT_SERVER_API_AUTH_STRING": PASSWORD, "PREFECT_SERVER_UI_ENABLED": "false"}
    options = ["--host", PREFECT, "--port", PREFECT_PORT]
    host.start(sys.executable, "-m", "prefect", "server", "start", *options)


def share_folders(filer, reader):
    """Give the reader a disk of its own, mount the shared folders on it, and hide the rest."""
    reader.run("mount", "-t", "tmpfs", "none", reader.folder)
    for name, mode in SHARED_FOLDERS.items():
        reader.run(
            "mount", "--mkdir", "--bind", "-o", mode, home(filer) / name, home(reader) / name
        )
    reader.run("mount", "-t", "tmpfs", "-o", "ro", "none", filer.folder)


def start_worker(host, side):
    host.env["PREFECT_API_URL"] = f"http://{PREFECT}:{PREFECT_PORT}/api"
    host.env["PREFECT_API_AUTH_STRING"] = PASSWORD
    return host.start(*RETENU, "worker", side)


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hosts")
    with contextlib.ExitStack() as stack:
        names = ("web", "reader", "prefect", "filer")
        web, reader, prefect, filer = (stack.enter_context(Host(name, folder)) for name in names)
        network = Network(web, reader, prefect, filer)
        web.connect(WEB, reader, READER)
        reader.connect(READER, prefect, PREFECT)
        prefect.connect(PREFECT, filer, FILER)
        start_prefect(prefect)
        web.start(sys.executable, "-m", "http.server", "-b", WEB, "-d", web.folder, WEB_PORT)

        network.cli("status")  # makes the home
        share_folders(filer, reader)
        setting = f'ALLOW_HOSTS = "{WEB}:{WEB_PORT}"'
        reader.run("sh", "-c", 'echo "$0" >"$1"', setting, home(reader) / "reader.toml")

        eventually(lambda: can_connect(reader, PREFECT, PREFECT_PORT), 180)
        for worker in [start_worker(reader, "reader"), start_worker(filer, "filer")]:
            worker.wait_to_say("ready")
        yield network


def test_only_the_reader_reaches_the_web(network):
    assert can_connect(network.reader, WEB, WEB_PORT)
    assert not can_connect(network.filer, WEB, WEB_PORT)
    assert not can_connect(network.prefect, WEB, WEB_PORT)


def test_a_link_becomes_a_note(network):
    network.publish("bees.html", "How bees dance")
    network.cli("add", "--wait", link("bees.html"))
    [note] = network.notes_titled("How bees dance")
    assert link("bees.html") in note.read_text()


def test_a_file_that_is_moved_into_the_inbox_becomes_a_note(network):
    file = network.filer.folder / "moths.md"
    file.write_text(essay("Where moths sleep"))
    file.rename(home(network.filer) / "inbox" / file.name)
    eventually(lambda: network.notes_titled("Where moths sleep"))
    eventually(lambda: not list(home(network.filer).glob("inbox/*")))


def test_the_reader_sees_nothing_private(network):
    file = network.filer.folder / "gnats.md"
    file.write_text(essay("Why gnats swarm"))
    network.cli("add", "--wait", file)

    def visible_files(host):
        return host.run("find", host.folder.parent, "-type", "f").stdout

    for private in ("notes/Why gnats swarm", "outcome.json", "ledger.sqlite", "filer.toml"):
        assert private in visible_files(network.filer)
        assert private not in visible_files(network.reader)


def test_the_owner_sees_the_readers_failure_and_retries_it(network):
    network.cli("add", "--wait", link("late.html"), code=1)
    [held] = json.loads(network.cli("status", "--json"))["held"]
    assert "404" in held["message"]

    network.publish("late.html", "A page that came late")
    network.cli("retry", held["id"])
    eventually(lambda: network.notes_titled("A page that came late"))
    assert json.loads(network.cli("status", "--json"))["held"] == []


def test_the_owner_dismisses_what_the_reader_holds(network):
    network.cli("add", "--wait", link("never.html"), code=1)
    [held] = json.loads(network.cli("status", "--json"))["held"]
    network.cli("dismiss", held["id"])
    eventually(lambda: "dismissed" in network.cli("log"))


def test_doctor_hears_from_the_reader_on_its_own_machine(network):
    checks = json.loads(network.cli("doctor", "--json"))["checks"]
    details = {check["name"]: check["detail"] for check in checks}
    assert details["reader's worker"] == details["filer's worker"] == "running; it answers"
    assert details["reader reads the inbox"] == str(home(network.reader) / "inbox")
