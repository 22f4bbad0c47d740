"""An upgrade by `pip install` alone: today's code under the first release's units and deployments.

`fixtures/units-1` holds the units as that release wrote them, and `fixtures/deployments-1.json`
the deployments as its workers registered them. Never regenerate either.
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
from pkgutil import resolve_name

import httpx
import pytest

from retenu.install import acl
from retenu.service.connection import Connection
from retenu.settings import SIDES
from support.owner import Owner, eventually
from support.service import Api
from support.web import essay

FIXTURES = Path(__file__).parent.parent / "fixtures"
DEPLOYMENTS = json.loads((FIXTURES / "deployments-1.json").read_text())
FILER_UID = 902  # as in the fixture's units
RELEASED_FOLDERS = (
    *("inbox", "exchange", "requests", "archive", "notes", "state/ledger", "state/owner"),
    *(f"state/{side}/failures" for side in SIDES),
)


def full_name(deployment):
    return f"{deployment['work_pool_name']}/{deployment['name']}"


@pytest.mark.parametrize("deployment", DEPLOYMENTS, ids=full_name)
def test_a_released_entrypoint_is_a_flow_that_takes_the_released_parameters(deployment):
    flow = resolve_name(deployment["entrypoint"])
    assert flow.name == deployment["work_pool_name"]
    released = deployment["parameter_openapi_schema"]["properties"]
    parameters = {name: schema["default"] for name, schema in released.items()}
    parameters |= deployment["parameters"]
    assert flow.validate_parameters(parameters).items() >= parameters.items()


@dataclass
class Unit:
    """A released service, moved to a test's folder and Python."""

    name: str
    folder: Path

    def values(self, key):
        text = (FIXTURES / "units-1" / f"retenu-{self.name}.service").read_text()
        text = text.replace("/opt/retenu/bin/python", sys.executable)
        lines = text.replace("/home/ada", str(self.folder)).splitlines()
        found = [line.partition("=")[2] for line in lines if line.startswith(f"{key}=")]
        return [word for value in found for word in shlex.split(value)]

    def mounts(self):
        """Commands that leave writable, of all the owner's files, only what the unit does."""
        modes = [(str(self.folder), "ro")]
        modes += [(path, "ro") for path in self.values("BindReadOnlyPaths")]
        modes += [(path.removeprefix("-"), "rw") for path in self.values("BindPaths")]
        for path, mode in modes:
            yield shlex.join(["mount", "--bind", path, path])
            yield shlex.join(["mount", "-o", f"remount,bind,{mode}", path])

    @contextlib.contextmanager
    def running(self, listener=subprocess.DEVNULL):
        # systemd hands over a listening socket as descriptor 3.
        script = "\n".join([*self.mounts(), 'exec "$@" 3<&0 </dev/null'])
        command = ["unshare", "--mount", "sh", "-ec", script, "sh", *self.values("ExecStart")]
        env = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "DO_NOT_TRACK": "1"}
        env |= dict(pair.split("=", 1) for pair in self.values("Environment"))
        with subprocess.Popen(command, env=env, stdin=listener, cwd="/") as process:
            try:
                yield
            finally:
                process.kill()


@dataclass
class Upgraded:
    owner: Owner
    page_url: str
    apis: dict[str, Api]
    released_ids: dict[str, str]  # of the deployments, by their full names
    waiting_runs: list[tuple[str, str]]  # the side and the id of each


def register(api, deployment):
    side = deployment["work_pool_name"]
    if not api("POST", "/work_pools/filter", {}):
        api("POST", "/work_pools/", {"name": side, "type": "retenu"})
    flow = api("POST", "/flows/", {"name": side})
    return api("POST", "/deployments/", deployment | {"flow_id": flow["id"]})["id"]


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    assert os.geteuid() == 0, "only root can make a mount namespace"
    folder = tmp_path_factory.mktemp("ada")
    root = folder / "retenu"
    for name in RELEASED_FOLDERS:
        (root / name).mkdir(parents=True)
    for side in SIDES:
        (root / f"{side}.toml").touch()

    with contextlib.ExitStack() as stack:

        def start_on_a_free_port(name):
            # Our copy is closed at once, so that a service that dies refuses connections.
            with socket.create_server(("127.0.0.1", 0)) as listener:
                port = listener.getsockname()[1]
                if name.endswith("-server"):
                    Connection(root / "state" / name).prepare(port)
                stack.enter_context(Unit(name, folder).running(listener))
                return port

        apis, released_ids, waiting_runs = {}, {}, []
        for side in SIDES:
            start_on_a_free_port(f"{side}-server")
            apis[side] = Api(Connection(root / "state" / f"{side}-server"))
        for api in apis.values():  # a first start builds the database, which can take minutes
            api.client.get("/health", timeout=240).raise_for_status()
        for deployment in DEPLOYMENTS:
            side, name = deployment["work_pool_name"], full_name(deployment)
            released_ids[name] = register(apis[side], deployment)
            waiting_runs.append((side, apis[side].start(name, parameters={"by_hand": False})["id"]))
        for name in (*SIDES, "keeper"):
            stack.enter_context(Unit(name, folder).running())
        page_url = f"http://127.0.0.1:{start_on_a_free_port('page')}"
        yield Upgraded(Owner(root), page_url, apis, released_ids, waiting_runs)


@pytest.mark.real
def test_the_runs_that_waited_on_the_released_deployments_complete(upgraded):
    for side, id in upgraded.waiting_runs:
        assert upgraded.apis[side].ended(id)["state_type"] == "COMPLETED"
    for name, id in upgraded.released_ids.items():
        assert upgraded.apis[name.partition("/")[0]].deployment(name)["id"] == id


@pytest.mark.real
def test_the_released_workers_file_a_deposit(upgraded):
    upgraded.owner.add(essay("How bees dance"), "bees.md")
    [note] = eventually(upgraded.owner.notes)
    assert "How bees dance" in note.read_text()
    eventually(lambda: not upgraded.owner.left())
    upgraded.owner.cli("amend", note, "--why", "for Ada")
    eventually(lambda: "for Ada" in note.read_text())


@pytest.mark.real
def test_the_released_page_answers(upgraded):
    answer = httpx.get(upgraded.page_url, trust_env=False, timeout=90)
    assert answer.status_code == 200 and "retenu" in answer.text


@pytest.mark.real
def test_the_released_acl_watcher_gives_the_filer_its_rights(upgraded):
    eventually(lambda: FILER_UID in acl.writers(upgraded.owner.home.inbox))
