"""One real service, shared by these tests, each of which leaves it idle."""

import json
import os
import re
import shlex
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psutil
import pytest

from retenu.service.connection import Connection
from retenu.spool.failure_records import FailureRecord, FailureRecords
from support.model import SUMMARY, Error, model_server
from support.owner import Owner, eventually
from support.pdf import make_pdf
from support.service import Service
from support.web import essay, page, paragraphs

KEY, TOKEN = "canary-model-key", "canary-joplin-token"


@pytest.fixture(scope="module")
def owner(tmp_path_factory, web):
    owner = Owner(tmp_path_factory.mktemp("service") / "home")
    owner.set(ALLOW_HOSTS=web.host, ALERT_URL=web.serve("/alerts"), LLM_KEY=KEY)
    owner.set(JOPLIN_TOKEN=TOKEN, JOPLIN_URL=web.url(""))
    return owner


@pytest.fixture(scope="module", autouse=True)
def service(owner, tmp_path_factory):
    owner.add(essay("Deposited while down"))
    given = tmp_path_factory.mktemp("things") / "given.md"
    given.write_text(essay("Given to up"))
    with Service(owner, given) as service:
        yield service


def note(owner, title):
    return eventually(lambda: next(owner.home.vault.glob(f"{title}.md"), None))


def alerts(web, about):
    sent = [json.loads(request.body) for request in web.asked("/alerts")]
    return [alert for alert in sent if about in alert["body"]]


def prefect(owner, *arguments):
    """The stock command, set up the way the docs say."""
    python = shlex.quote(sys.executable)
    script = f'eval "$({python} -m retenu env)" && prefect {shlex.join(arguments)}'
    env = owner.env | {"PREFECT_HOME": str(owner.root.parent / "prefect"), "PATH": os.defpath}
    return subprocess.run(["sh", "-c", script], env=env, capture_output=True, text=True)


def test_up_says_where_things_are_and_files_what_was_waiting(owner, service):
    service.wait_to_say(str(note(owner, "Given to up")))
    assert note(owner, "Deposited while down")
    connection = Connection.of(owner.home)
    for place in (connection.url, connection.password_file, owner.home.inbox, owner.home.vault):
        assert str(place) in service.said()
    assert connection.password not in service.said()


def test_a_link_and_a_pdf_become_notes_through_both_pools(owner, service, web):
    url = web.serve("/bees", page("Why bees dance"))
    pdf = make_pdf(paragraphs("pdf", 2), title="Hive report")
    (owner.home.inbox / "report.pdf").write_bytes(pdf)
    added = owner.cli("add", "--wait", f"{url}?key=canary-query")

    assert str(note(owner, "Why bees dance")) in added.stdout
    assert f'source: "{url}?key=canary-query"' in note(owner, "Why bees dance").read_text()
    assert ".pdf#page=" in note(owner, "Hive report").read_text()
    eventually(lambda: owner.left() == [])
    assert next(owner.home.archive.glob("*/Hive report*/original.pdf")).read_bytes() == pdf
    assert next(owner.home.archive.glob("*/Why bees dance*/original.html")).is_file()
    for name, stages in ((url, ["fetch", "read", "file"]), ("report.pdf", ["read", "file"])):
        tasks = [task for x in stages for task in service.api.task_run(name, x, "COMPLETED")]
        assert len(tasks) == len(service.api.task_runs(name)) == len(stages)
        pools = [service.api.ended(task["flow_run_id"])["work_pool_name"] for task in tasks]
        assert pools == ["filer" if stage == "file" else "reader" for stage in stages]
    artifacts = service.api("POST", "/artifacts/filter", {})
    assert any("report.pdf" in each["data"] and "| filed |" in each["data"] for each in artifacts)
    on_the_artifacts_page = service.api("POST", "/artifacts/latest/filter", {})
    assert {"reader-results", "filer-results"} <= {each["key"] for each in on_the_artifacts_page}


def test_a_run_sends_no_heartbeat(service):
    run = service.api.ended(service.api.start("reader/drain")["id"])
    wanted = {"filter": {"resource": {"id": [f"prefect.flow-run.{run['id']}"]}}}

    def events():
        return {each["event"] for each in service.api("POST", "/events/filter", wanted)["events"]}

    eventually(lambda: "prefect.flow-run.Completed" in events())
    assert "prefect.flow-run.heartbeat" not in events()


def test_the_deployments_allow_one_run_at_a_time(service):
    for name in ("reader/drain", "reader/transcribe", "reader/summarise", "filer/drain"):
        deployment = service.api.deployment(name)
        assert deployment["global_concurrency_limit"]["limit"] == 1
        assert deployment["concurrency_options"]["collision_strategy"] == "ENQUEUE"
        assert deployment["work_pool_name"] == name.partition("/")[0]


def test_a_transient_failure_is_a_prefect_retry_and_no_alert(owner, service, web):
    answers = [(503, {}, b""), (200, {"Content-Type": "text/html"}, page("Second try").encode())]
    url = web.serve("/flaky", lambda _: answers.pop(0))
    owner.add_link(url)
    assert note(owner, "Second try")
    assert [task["run_count"] for task in service.api.task_run(url, "fetch", "COMPLETED")] == [2]
    assert alerts(web, "/flaky") == []


def test_each_stage_is_a_task_run_and_a_model_that_fails_once_is_asked_again(owner, service, web):
    settings = owner.root / "reader.toml"
    before = settings.read_text()
    url = web.serve("/summarised", page("Summarised"))
    with model_server(Error(503, "loading")) as model:
        settings.write_text(f'LLM_PROVIDER = "ollama"\nLLM_MODEL = "m"\nLLM_URL = "{model.url}"\n')
        try:
            owner.add_link(url)
            assert SUMMARY in note(owner, "Summarised").read_text()
        finally:
            settings.write_text(before)
    assert (len(web.asked("/summarised")), len(model.requests)) == (1, 2)
    attempts = {"fetch": 1, "read": 1, "summarise": 2, "file": 1}
    tasks = [task for x in attempts for task in service.api.task_run(url, x, "COMPLETED")]
    assert [task["id"] for task in service.api.task_runs(url)] == [task["id"] for task in tasks]
    assert [task["run_count"] for task in tasks] == list(attempts.values())
    assert all(task["total_run_time"] > 0 for task in tasks)
    deployment = service.api.ended(tasks[2]["flow_run_id"])["deployment_id"]
    assert deployment == service.api.deployment("reader/summarise")["id"]
    assert alerts(web, "/summarised") == []


@pytest.mark.real  # slow
def test_a_raised_limit_starts_no_second_run_and_a_paused_run_says_it_goes_on(owner, service, web):
    api, go = service.api, threading.Event()

    def slowly(_):
        go.wait(200)
        return 200, {"Content-Type": "text/html"}, page("Only once").encode()

    def warnings(run):
        wanted = {"flow_run_id": {"any_": [run["id"]]}, "level": {"ge_": 30}}
        return [log["message"] for log in api("POST", "/logs/filter", {"logs": wanted})]

    api.settled()
    limit = api.deployment("reader/drain")["global_concurrency_limit"]["id"]
    api("PATCH", f"/v2/concurrency_limits/{limit}", {"limit": 2})
    try:
        owner.add_link(web.serve("/once", slowly))
        eventually(lambda: web.asked("/once"))
        (first,) = api.runs("RUNNING")
        second = api.start("reader/drain")
        eventually(lambda: api.run(second["id"])["state_type"] != "SCHEDULED")
        api.set_state(first["id"], type="PAUSED")
        assert "cannot pause a run" in eventually(lambda: warnings(first))[0]
        assert api.run(second["id"])["state_type"] == "PENDING"
    finally:
        go.set()
        api("PATCH", f"/v2/concurrency_limits/{limit}", {"limit": 1})
    assert [api.ended(run["id"])["state_type"] for run in (first, second)] == ["COMPLETED"] * 2
    assert note(owner, "Only once")
    assert len(web.asked("/once")) == 1


def test_a_new_failure_fails_its_run_and_alerts_once(owner, service, web):
    deposit = owner.add_link(web.url("/gone"))
    (alert,) = eventually(lambda: alerts(web, "/gone"))
    assert "fetch-failed: HTTP 404 Not Found" in alert["text"]
    (task,) = service.api.task_run(web.url("/gone"), "fetch", "FAILED")
    run = service.api.ended(task["flow_run_id"])
    assert run["state_type"] == "FAILED"
    assert "HTTP 404 Not Found" in run["state"]["message"]

    owner.cli("retry", deposit.id)
    eventually(lambda: len(service.api.task_run(web.url("/gone"), "fetch", "FAILED")) == 2)
    again = {x["flow_run_id"] for x in service.api.task_run(web.url("/gone"), "fetch", "FAILED")}
    assert {service.api.ended(id)["state_type"] for id in again} == {"FAILED"}
    service.api.settled()
    owner.add(b"", "marker.txt")  # its alert comes after any that the retry would have sent
    eventually(lambda: alerts(web, "marker.txt"))
    assert len(alerts(web, "/gone")) == 1


@pytest.mark.real  # slow
def test_retry_in_prefect_tries_the_runs_held_deposit_and_no_other(owner, service, web):
    other = owner.add_link(web.url("/other"))
    eventually(lambda: alerts(web, "/other"))
    service.api.settled()
    owner.add_link(web.url("/mended"))
    (task,) = service.api.task_run(web.url("/mended"), "fetch", "FAILED")
    service.api.ended(task["flow_run_id"])
    web.serve("/mended", page("Mended"))

    run = service.api.retry(task["flow_run_id"])
    assert (run["state_type"], len(web.asked("/mended"))) == ("COMPLETED", 2)
    assert note(owner, "Mended")
    assert len(web.asked("/other")) == 1
    assert f"{other.id} {web.url('/other')} is held" in run["state"]["message"]


def test_failures_are_alerted_by_id_while_a_slow_deposit_keeps_the_run_going(owner, service, web):
    go = threading.Event()

    def slowly(_):
        go.wait(200)
        return 200, {"Content-Type": "text/html"}, page("Slow one").encode()

    def alerted():
        lines = [line for each in alerts(web, "/watch") for line in each["body"].splitlines()]
        return sorted(line.split()[0] for line in lines if "/watch" in line)

    service.api.settled()
    slow = owner.add_link(web.serve("/slow", slowly))
    eventually(lambda: web.asked("/slow"))
    ids = sorted(owner.add_link(web.url(f"/watch?v={video}")).id for video in "abc")
    try:
        eventually(lambda: alerted() == ids, 25)
        (run,) = service.api.runs("RUNNING")
    finally:
        go.set()
    assert slow.id in run["name"]
    assert alerts(web, "/watch")[0]["subject"] == "retenu: the reader's run failed"
    assert service.api.ended(run["id"])["state_type"] == "FAILED"
    assert note(owner, "Slow one")
    tasks = service.api.task_run(web.url("/watch"), "fetch", "FAILED")
    assert sorted(task["name"].split()[0] for task in tasks) == ids
    assert alerted() == ids


@pytest.mark.real  # slow
def test_an_idle_service_starts_no_run_whatever_lies_in_the_inbox(owner, service, web):
    inbox = owner.home.inbox
    (inbox / "empty.txt").touch()
    eventually(lambda: alerts(web, "empty.txt"))
    before = len(service.api.settled())
    (inbox / "Photos").mkdir()
    (inbox / "Photos" / "inner.txt").write_text(essay("Not deposited"))
    (inbox / "film.mp4.part").write_text("half")
    for _ in range(2):  # each answer shows that both workers woke, and so their sensors
        assert "reader's worker: running; it answers" in owner.cli("doctor").stdout
    assert len(service.api.runs()) == before

    owner.add(essay("Just one"))
    assert note(owner, "Just one")
    service.api.settled()
    owner.cli("doctor")
    assert [run["work_pool_name"] for run in service.api.runs()[before:]] == ["reader", "filer"]


def test_the_stock_command_catches_up_by_hand(owner, service, web):
    answers = [(429, {"Retry-After": "3600"}, b"")]
    answers.append((200, {"Content-Type": "text/html"}, page("Caught up").encode()))
    held = owner.add(b"", "blank.txt")
    eventually(lambda: alerts(web, "blank.txt"))
    deposit = owner.add_link(web.serve("/later", lambda _: answers.pop(0)))
    eventually(lambda: alerts(web, "/later"))
    assert FailureRecords(owner.home.failures("reader")).read().get(deposit.id, FailureRecord()).due

    with ThreadPoolExecutor() as threads:
        names = ("reader/drain", "filer/drain")
        for done in threads.map(lambda name: prefect(owner, "deployment", "run", name), names):
            assert done.returncode == 0, done.stdout + done.stderr
    assert note(owner, "Caught up")
    by_hand = [run for run in service.api.settled() if f": {deposit.id}" in run["name"]]
    (run,) = (run for run in by_hand if run["work_pool_name"] == "reader")
    assert f"{held.id} blank.txt is held. empty" in run["state"]["message"]


def test_sensor_catch_up_and_run_at_once_make_each_note_once(owner, service):
    titles = [f"Race {number}" for number in range(12)]
    with ThreadPoolExecutor() as threads:
        runs = [threads.submit(owner.cli, "run") for _ in range(2)]
        by_hand = [service.api.start(name) for name in ("reader/drain", "filer/drain") * 2]
        deposits = {owner.add(essay(title)).id for title in titles}
    assert [run.result().returncode for run in runs] == [0, 0]
    eventually(lambda: not deposits & {item.id for item in owner.status().items})
    assert {service.api.ended(run["id"])["state_type"] for run in by_hand} == {"COMPLETED"}
    assert sorted(path.stem for path in owner.home.vault.glob("Race*")) == sorted(titles)
    assert [each.kind for each in owner.outcomes() if each.id in deposits] == ["filed"] * 12


def test_a_folder_that_cannot_be_used_alerts_once_in_the_systems_words(owner, service, web):
    requests = owner.home.requests
    requests.rename(owner.root / "away")
    requests.touch()
    (owner.home.exchange / ".cue").touch()
    eventually(lambda: len(alerts(web, "Not a directory")) == 2)  # one for each side
    requests.unlink()
    (owner.root / "away").rename(requests)
    owner.add(essay("Back again"))
    assert note(owner, "Back again")
    assert len(alerts(web, "Not a directory")) == 2


@pytest.mark.real  # needs root, whom only an immutable folder stops
def test_records_that_cannot_be_written_alert_once_and_work_resumes(owner, service, web):
    eventually(lambda: not owner.status().waiting)
    service.api.settled()
    records = owner.home.failures("filer")
    subprocess.run(["chattr", "+i", records], check=True)
    try:
        owner.add(essay("Unrecorded"), "unrecorded.txt")
        (alert,) = eventually(lambda: alerts(web, "unrecorded.txt"))
    finally:
        subprocess.run(["chattr", "-i", records], check=True)
    assert "Operation not permitted" in alert["body"]
    assert note(owner, "Unrecorded")  # well before a pause of five minutes ends
    assert len(alerts(web, "unrecorded.txt")) == 1


def test_a_recording_goes_to_its_own_deployment_and_delays_no_article(owner, service, web):
    go = threading.Event()

    def recording(_):
        if len(web.asked("/talk")) > 1:  # the quick lane has only looked at the headers
            go.wait(200)
        return 200, {"Content-Type": "audio/mpeg"}, b"\0\1" * 100

    owner.add_link(web.serve("/talk", recording))
    eventually(lambda: len(web.asked("/talk")) > 1)
    owner.add(essay("Not delayed"))
    assert note(owner, "Not delayed")
    slow = service.api.deployment("reader/transcribe")["id"]
    assert slow in {run["deployment_id"] for run in service.api.runs("RUNNING")}
    go.set()
    eventually(lambda: alerts(web, "/talk"))


def test_the_post_route_deposits_with_the_token_that_up_printed(owner, service):
    address, token = re.search(r"(http\S+)#token=(\S+)", service.said()).groups()
    headers, form = {"Authorization": f"Bearer {token}"}, {"text": essay("Posted")}
    assert httpx.post(f"{address}deposit", data=form, headers=headers, trust_env=False).is_success
    assert note(owner, "Posted")


@pytest.mark.real  # slow
def test_doctor_finds_a_paused_pool_a_moved_inbox_and_a_lost_alert(owner, service, web, tmp_path):
    def faults():
        (report,) = Owner(owner.root, INBOX=str(tmp_path)).json("doctor", code=1)
        return {check["name"] for check in report["checks"] if not check["ok"]}

    web.serve("/alerts", status=500)
    owner.add(b"", "unheard.txt")
    eventually(lambda: alerts(web, "unheard.txt"))
    service.api("PATCH", "/work_pools/filer", {"is_paused": True})
    try:
        expected = {"filer's work pool", "reader's alerts", "reader reads the inbox"}
        eventually(lambda: faults() >= expected)
    finally:
        service.api("PATCH", "/work_pools/filer", {"is_paused": False})
        web.serve("/alerts")


def test_each_side_is_a_process_given_only_its_own_secret(service):
    def secrets(word):
        return {secret for secret in (KEY, TOKEN) if secret in str(service.part(word).environ())}

    assert (secrets("reader"), secrets("filer")) == ({KEY}, {TOKEN})
    assert secrets("prefect_server") == secrets("page") == set()


def test_prefect_holds_no_content_and_no_secret(owner, service, web):
    owner.add_link(web.serve("/private", page("Canary title")) + "?key=canary-query")
    words = ("--why", "canary reason", "--highlight", "and notes that there are")
    assert "amended" in owner.cli("amend", note(owner, "Canary title"), *words).stdout
    service.api.settled()
    service.api.task_run(web.url("/private"), "file", "COMPLETED")
    stored = b"".join(path.read_bytes() for path in owner.home.state("server").glob("prefect.db*"))
    assert web.url("/private").encode() in stored
    assert b"amend " in stored and b"canary reason" not in stored
    for private in (KEY, TOKEN, "canary-query", "Canary title", "and notes that there are"):
        assert private.encode() not in stored


def test_the_server_needs_its_password_and_listens_on_loopback_only(owner, service):
    assert httpx.post(f"{service.api.url}/flow_runs/filter", trust_env=False).status_code == 401
    assert Connection.of(owner.home).password_file.stat().st_mode & 0o077 == 0
    ours = {process.pid for process in service.family()}
    sockets = [each for each in psutil.net_connections() if each.pid in ours]
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}
    server = service.api("GET", "/admin/settings")["server"]
    assert server["analytics_enabled"] is False
    assert "flow_runs" in server["services"]["db_vacuum"]["enabled"]


def test_a_second_up_and_a_busy_port_get_a_clear_message(owner, tmp_path):
    assert "is already running" in owner.cli("up", code=1).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        refused = Owner(Path(tmp_path, "other"), PORT=port).cli("up", code=1)
    assert f"port {port} (PORT) is already in use" in refused.stderr
