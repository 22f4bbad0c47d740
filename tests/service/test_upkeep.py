"""Schedules, repairs and alert destinations, with a real server and the reader's worker."""

import json
import sys
from datetime import UTC, datetime, timedelta

import pytest

from retenu.service.connection import Connection
from support.owner import RETENU, Owner, eventually
from support.service import Api, Command, free_port
from support.web import essay

pytestmark = pytest.mark.real

# The blocks have Slack's and SendGrid's addresses built in. This is retenu's server with those
# two replaced, and unable to look up any other host should apprise move them.
SERVER = """
import runpy, sys
from apprise.plugins.sendgrid import NotifySendGrid
from apprise.plugins.slack import NotifySlack

def only_loopback(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", b"127.0.0.1"):
        raise OSError(f"a test may not reach {arguments[0]}")

sys.addaudithook(only_loopback)
NotifySendGrid.notify_url, NotifySlack.webhook_url = sys.argv.pop(), sys.argv.pop()
runpy.run_module("retenu.service.prefect_server", run_name="__main__")
"""
SLACK = {"url": "https://hooks.slack.com/services/T1/B2/C3"}
MAIL = {"api_key": "key", "sender_email": "retenu@example.org", "to_emails": ["ada@example.org"]}
DRAIN = "deployments:\n- name: drain\n  work_pool: {name: reader}\n"


class Reader:
    def __init__(self, owner):
        self.owner, self.command = owner, None

    def start(self):
        log = self.owner.root.parent / "reader.txt"
        self.command = Command([*RETENU, "worker", "reader"], self.owner.env, log)
        self.command.wait_to_say("ready ")

    def restart(self):
        self.command.stop()
        self.start()


@pytest.fixture(scope="module")
def owner(tmp_path_factory, web):
    owner = Owner(tmp_path_factory.mktemp("upkeep") / "home")
    owner.set(ALERT_URL=web.serve("/hook"), ALERT_BLOCK="slack-webhook/team")
    return owner


@pytest.fixture(scope="module")
def api(owner, web):
    connection = Connection.of(owner.home)
    connection.prepare(free_port())
    web.serve("/slack/T1/B2/C3", "ok")
    arguments = [connection.folder, web.url("/slack"), web.serve("/mail", status=202)]
    env = {key: value for key, value in owner.env.items() if "proxy" not in key.lower()}
    server = Command(
        [sys.executable, "-c", SERVER, *arguments], env, owner.root.parent / "server.txt"
    )
    yield Api(connection)
    server.stop()


@pytest.fixture(scope="module", autouse=True)
def reader(owner, api):
    reader = Reader(owner)
    try:
        reader.start()
        yield reader
    finally:
        reader.command.stop()


def faults(owner):
    (report,) = owner.json("doctor", code=None)
    return {check["name"]: check["detail"] for check in report["checks"] if not check["ok"]}


def make_block(api, type, data):
    type_id = api("GET", f"/block_types/slug/{type}")["id"]
    schemas = api(
        "POST", "/block_schemas/filter", {"block_schemas": {"block_type_id": {"any_": [type_id]}}}
    )
    block = {
        "name": "team",
        "data": data,
        "block_type_id": type_id,
        "block_schema_id": schemas[0]["id"],
    }
    return api("POST", "/block_documents/", block)["id"]


def delete_block(api, type, name):
    block = api("GET", f"/block_types/slug/{type}/block_documents/name/{name}")
    api("DELETE", f"/block_documents/{block['id']}")


def alert(web, path, about):
    def sent():
        return [json.loads(x.body) for x in web.asked(path) if about.encode() in x.body]

    return eventually(sent)[0]


def is_read(owner, title):
    before = set(owner.home.exchange.glob("[!.]*"))
    owner.add(essay(title))
    return eventually(lambda: set(owner.home.exchange.glob("[!.]*")) - before)


def scheduled_runs(api, state):
    return [run for run in api.runs(state) if run["auto_scheduled"]]


def test_a_missing_block_is_a_fault_and_one_made_again_gets_the_alerts(owner, api, web):
    assert "slack-webhook/team" in faults(owner)["reader's alerts"]
    make_block(api, "slack-webhook", SLACK)
    assert faults(owner) == {}
    delete_block(api, "slack-webhook", "team")
    block = make_block(api, "slack-webhook", SLACK)
    eventually(lambda: block in str(api("POST", "/automations/filter")))
    owner.add(b"", "for-slack.txt")
    assert "retenu" in alert(web, "/slack/T1/B2/C3", "for-slack.txt")["attachments"][0]["title"]


def test_a_deleted_automation_comes_back_and_one_turned_off_is_a_fault(owner, api, web):
    (automation,) = api("POST", "/automations/filter")
    api("PATCH", f"/automations/{automation['id']}", {"enabled": False})
    assert "is off" in faults(owner)["reader's alerts"]
    api("DELETE", f"/automations/{automation['id']}")
    delete_block(api, "custom-webhook", "retenu-reader")
    assert faults(owner) == {}
    owner.add(b"", "after-repair.txt")
    assert alert(web, "/hook", "after-repair.txt")


@pytest.mark.parametrize("deleted", ["pool", "deployment"])
def test_work_goes_on_after_a_deletion(owner, api, reader, deleted):
    drain = f"/deployments/{api.deployment('reader/drain')['id']}"
    api("DELETE", "/work_pools/reader" if deleted == "pool" else drain)
    assert is_read(owner, f"After the {deleted}")
    assert faults(owner) == {}
    assert api.deployment("reader/transcribe")["work_pool_name"] == "reader"
    assert "it is restored" in reader.command.said()
    api.settled()


def test_doctor_names_the_one_destination_that_refused(owner, api, web, reader):
    make_block(api, "sendgrid-email", MAIL)
    owner.set(ALERT_BLOCK="sendgrid-email/team")
    reader.restart()
    web.serve("/hook", status=500)
    owner.add(b"", "by-mail.txt")
    mail = alert(web, "/mail", "by-mail.txt")
    assert mail["personalizations"][0]["to"] == [{"email": "ada@example.org"}]
    fault = eventually(lambda: faults(owner))["reader's alerts"]
    assert "ALERT_URL" in fault and "ALERT_BLOCK" not in fault

    web.serve("/hook")
    web.serve("/mail", status=401)
    owner.add(b"", "by-hook.txt")
    eventually(lambda: "ALERT_BLOCK sendgrid-email/team" in str(faults(owner)))
    reader.restart()
    fault = faults(owner)["reader's alerts"]
    assert "ALERT_BLOCK" in fault and "ALERT_URL" not in fault


def test_schedules_fire_survive_a_restart_and_catch_up_once(owner, api, reader):
    assert scheduled_runs(api, None) == []
    file = owner.root / "prefect.yaml"
    file.write_text(DRAIN + "  tags: [often]\n  schedules: [{interval: 3}]\n")
    assert "restart" in faults(owner)["reader's deployments"]
    slow = api.deployment("reader/transcribe")["id"]
    api("PATCH", f"/deployments/{slow}", {"tags": ["mine"]})
    api("POST", f"/deployments/{slow}/schedules", [{"schedule": {"interval": 3}}])
    reader.restart()
    expected = {("auto-scheduled", "often"), ("auto-scheduled", "mine")}
    eventually(lambda: {tuple(x["tags"]) for x in scheduled_runs(api, "COMPLETED")} == expected)

    # While the worker is stopped, the file's schedule leaves a pile of overdue runs.
    reader.command.stop()
    (schedule,) = api.deployment("reader/transcribe")["schedules"]
    api("DELETE", f"/deployments/{slow}/schedules/{schedule['id']}")
    file.unlink()

    def pile():
        past = datetime.now(UTC) - timedelta(seconds=1)
        runs = [run for run in scheduled_runs(api, "SCHEDULED") if "often" in run["tags"]]
        overdue = [x["id"] for x in runs if datetime.fromisoformat(x["expected_start_time"]) < past]
        # Prefect's scheduler can add runs for a schedule that is removed while it works.
        # So the worker, which removes this one, starts just after a round of the scheduler.
        recently = past - timedelta(seconds=4)
        just_scheduled = any(datetime.fromisoformat(run["created"]) > recently for run in runs)
        return len(overdue) >= 4 and just_scheduled and {run["id"] for run in runs}

    waiting = eventually(pile, 120)
    reader.start()
    assert [run["state_type"] for run in api.settled() if run["id"] in waiting] == ["COMPLETED"]
    assert api.deployment("reader/drain")["schedules"] == []


def test_a_schedule_that_prefect_cannot_read_is_refused(tmp_path):
    owner = Owner(tmp_path / "home")
    Connection.of(owner.home).prepare(free_port())
    (owner.root / "prefect.yaml").write_text(DRAIN + "  schedules: [{cron: every day}]\n")
    refused = owner.cli("worker", "reader", code=None, timeout=90)
    assert refused.returncode and "reader/drain's schedule: 'every day'" in refused.stderr
