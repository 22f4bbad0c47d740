"""`retenu worker` joins a stock server started apart, and obeys nothing that it supplies."""

import base64
import os
import pickle
import sys
from pathlib import Path

import httpx
import pytest

from retenu.service.connection import NO_TELEMETRY, Connection
from support.owner import RETENU, Owner, eventually
from support.service import Api, Command, free_port
from support.web import Web, essay

pytestmark = pytest.mark.real  # they start a stock server and two workers of their own

PREFECT = [sys.executable, "-m", "prefect"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("apart")


@pytest.fixture(scope="module")
def connection(folder):
    connection, port = Connection(folder / "prefect"), free_port()
    connection.prepare(port)
    env = os.environ | NO_TELEMETRY | {"PREFECT_HOME": str(connection.folder)}
    env["PREFECT_SERVER_API_AUTH_STRING"] = connection.password
    command = [*PREFECT, "server", "start", "--no-ui", "--host", "127.0.0.1", "--port", str(port)]
    server = Command(command, env, folder / "server.txt")
    yield connection
    server.stop()


@pytest.fixture(scope="module")
def owner(folder):
    return Owner(folder / "home", ALERT_BLOCK="custom-webhook/mine")


@pytest.fixture(scope="module")
def trap(folder):
    """A module that a worker could import, and which leaves a mark if it does."""
    (folder / "trap.py").write_text(
        f"open({str(folder / 'sprung')!r}, 'w').close()\nfrom pickle import dumps, loads\n"
    )
    return folder / "sprung"


@pytest.fixture(scope="module")
def api(owner, connection, folder, trap):
    env = owner.env | connection.exports() | {"PYTHONPATH": str(folder)}
    sides = ("reader", "filer")
    workers = [Command([*RETENU, "worker", x], env, folder / f"{x}.txt") for x in sides]
    try:
        for worker in workers:
            worker.wait_to_say("ready ")
        yield Api(connection)
    finally:
        assert [worker.stop() for worker in workers] == [0, 0]


def block(api, type, name, data):
    type_id = api("GET", f"/block_types/slug/{type}")["id"]
    wanted = {"block_schemas": {"block_type_id": {"any_": [type_id]}}}
    schema_id = api("POST", "/block_schemas/filter", wanted)[0]["id"]
    fields = {"name": name, "data": data, "block_type_id": type_id, "block_schema_id": schema_id}
    return api("POST", "/block_documents/", fields)["id"]


def test_both_workers_join_and_file(owner, api):
    owner.add(essay("Joined"))
    eventually(lambda: owner.left() == [])
    assert (owner.home.vault / "Joined.md").exists()
    assert {run["work_pool_name"] for run in api.settled()} == {"reader", "filer"}


def test_alerts_go_through_a_block_that_the_user_names(owner, api, folder):
    web = Web()
    assert "no alert until Prefect has a block" in (folder / "reader.txt").read_text()
    block(
        api, "custom-webhook", "mine", {"name": "m", "url": web.serve("/"), "form_data": "{{body}}"}
    )
    eventually(lambda: "alerts now go to" in (folder / "reader.txt").read_text())
    deposit = owner.add(b"", "blank.txt")
    assert b"blank.txt is held. empty" in eventually(lambda: web.asked("/"))[0].body
    owner.cli("dismiss", deposit.id)
    web.close()


def test_no_command_entrypoint_pull_step_or_environment_is_taken_from_the_server(
    owner, api, trap, folder
):
    touch = f"touch {trap}"
    variables = {"command": touch, "env": {"RETENU_HOME": str(folder / "elsewhere")}}
    template = {"job_configuration": variables, "variables": {"type": "object", "properties": {}}}
    steps = [{"prefect.deployments.steps.run_shell_script": {"script": touch}}]
    for side in ("reader", "filer"):
        api("PATCH", f"/work_pools/{side}", {"base_job_template": template})
        ours = api.deployment(f"{side}/drain")["id"]
        api("PATCH", f"/deployments/{ours}", {"entrypoint": "trap.loads", "pull_steps": steps})
        flow = api("POST", "/flows/", {"name": f"planted-{side}"})["id"]
        planted = {"name": "x", "flow_id": flow, "entrypoint": "trap.loads", "pull_steps": steps}
        api("POST", "/deployments/", planted | {"work_pool_name": side})
    names = ("reader/drain", "filer/drain", "planted-reader/x", "planted-filer/x")
    parameters = {"by_hand": {"$ref": {"block_document_id": flow}}, "slow": True}
    runs = [api.start(name, job_variables=variables) for name in names]
    runs.append(api.start("planted-filer/x", parameters=parameters))
    assert {api.ended(run["id"])["state_type"] for run in runs} == {"COMPLETED"}
    assert not trap.exists()
    assert not (folder / "elsewhere").exists()


def test_no_result_is_unpickled_and_no_module_named_in_one_is_imported(owner, api, trap):
    class Spring:
        def __reduce__(self):
            return Path.touch, (trap,)

    serializer = {"type": "pickle", "picklelib": "trap"}
    result = base64.encodebytes(pickle.dumps(Spring())).decode()
    record = {"metadata": {"storage_key": "k", "serializer": serializer}, "result": result}
    for data in (record, record["metadata"]):
        run = api.start("filer/drain", state={"type": "PAUSED"})
        now = {"scheduled_time": run["created"]}
        state = {"type": "SCHEDULED", "data": data, "state_details": now}
        api("POST", f"/flow_runs/{run['id']}/set_state", {"state": state, "force": True})
        assert api.ended(run["id"])["state_type"] == "COMPLETED"
    assert not trap.exists()


def test_results_are_never_written_where_the_server_says(owner, api, folder):
    storage = block(api, "local-file-system", "planted", {"basepath": str(folder / "results")})
    api("PUT", "/admin/storage", {"default_result_storage_block_id": storage})
    owner.add(essay("Stored"))
    eventually(lambda: (owner.home.vault / "Stored.md").exists())
    api.settled()
    assert not (folder / "results").exists()


def test_a_wrong_password_and_a_second_worker_get_a_clear_message(connection, api, owner, tmp_path):
    def refusal(who, password):
        env = who.env | connection.exports() | {"PREFECT_API_AUTH_STRING": password}
        worker = Command([*RETENU, "worker", "filer"], env, tmp_path / "said.txt")
        assert worker.process.wait(120) == 1
        return worker.said()

    assert httpx.get(f"{api.url}/health", trust_env=False).is_success
    assert "refused PREFECT_API_AUTH_STRING" in refusal(Owner(tmp_path / "home"), "a:b")
    assert "already has a worker" in refusal(owner, connection.password)
