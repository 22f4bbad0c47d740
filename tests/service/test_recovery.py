"""Whatever dies, filing resumes at once. These tests share a home, to start Prefect less often."""

import json
import signal
import threading

import pytest

from retenu.service.connection import Connection
from retenu.spool.failure_records import FailureRecords
from support.owner import Owner, eventually
from support.service import Service, is_alive
from support.web import essay, page

pytestmark = pytest.mark.real  # they kill and restart a service of their own


@pytest.fixture(scope="module")
def owner(tmp_path_factory, web):
    root = tmp_path_factory.mktemp("recovery") / "home"
    return Owner(root, ALLOW_HOSTS=web.host, ALERT_URL=web.serve("/alerts"))


@pytest.fixture(scope="module")
def services():
    started = []
    yield started
    for service in started:
        service.stop()


@pytest.fixture
def up(owner, services):
    def running_service():
        if not services or services[-1].process.poll() is not None:
            services.append(Service(owner))
        return services[-1]

    return running_service


def in_mid_run(owner, web, service, title):
    """Deposit a page that is served only once the returned event is set."""
    go = threading.Event()

    def slowly(_):
        go.wait(200)
        return 200, {"Content-Type": "text/html"}, page(title).encode()

    service.api.settled()
    owner.add_link(web.serve(f"/{title}", slowly))
    eventually(lambda: web.asked(f"/{title}"))
    (run,) = service.api.runs("RUNNING")
    return run["id"], go


def filed_once(owner, title):
    eventually(lambda: owner.left() == [])
    return [path.stem for path in owner.home.vault.glob(f"{title}*")] == [title]


def crash_alerts(web):
    return sum("crashed" in json.loads(each.body)["subject"] for each in web.asked("/alerts"))


def record(owner):
    """The id and the record of the one deposit that the reader has not finished."""
    (found,) = FailureRecords(owner.home.failures("reader")).read().items()
    return found


def test_after_kill_9_the_dead_run_is_crashed_and_alerts_and_filing_resumes(owner, web, up):
    run, go = in_mid_run(owner, web, up(), "Killed")
    before = crash_alerts(web)
    killed = up()
    killed.api.task_run("/Killed", "fetch", "RUNNING")
    id, _ = record(owner)
    killed.signal_all(signal.SIGKILL)
    killed.process.wait()
    go.set()
    service = up()
    assert filed_once(owner, "Killed")  # well within the five minutes of a lease
    assert service.api.run(run)["state_type"] == "CRASHED"
    eventually(lambda: crash_alerts(web) == before + 1)
    body = json.loads(web.asked("/alerts")[-1].body)["body"]
    assert f"Run: {service.api.run(run)['name']}\n" in body
    assert f"In progress:\n{id} {web.url('/Killed')}" in body
    assert service.api.task_run("/Killed", "fetch", "CRASHED")


def test_a_pause_that_outlasts_the_lease_loses_nothing(owner, web, up):
    service = up()
    run, go = in_mid_run(owner, web, service, "Paused")
    lease = service.api.run(run)["state"]["state_details"]["deployment_concurrency_lease_id"]
    service.api("POST", "/v2/concurrency_limits/decrement-with-lease", {"lease_id": lease})
    service.signal_all(signal.SIGSTOP)
    go.set()
    owner.add(essay("Asleep"))
    service.signal_all(signal.SIGCONT)
    assert filed_once(owner, "Paused")
    assert filed_once(owner, "Asleep")


def test_a_run_whose_process_dies_is_crashed_and_its_work_resumed(owner, web, up):
    service = up()
    run, go = in_mid_run(owner, web, service, "Orphan")
    before, worker = crash_alerts(web), service.part("reader")
    (launcher,) = (each for each in worker.children() if each.cmdline() == worker.cmdline())
    launcher.children()[0].kill()
    go.set()
    assert "killed by SIGKILL" in service.api.ended(run)["state"]["message"]
    assert web.url("/Orphan") in service.api.run(run)["state"]["message"]
    assert filed_once(owner, "Orphan")
    eventually(lambda: crash_alerts(web) == before + 1)


SUSPEND = {"type": "PAUSED", "name": "Suspended", "state_details": {"pause_reschedule": True}}


@pytest.mark.parametrize(
    ("title", "state"), [("Cancelled", {"type": "CANCELLING"}), ("Suspended", SUSPEND)]
)
def test_a_cancelled_deposit_waits_and_uses_no_attempt(owner, web, up, title, state):
    service = up()
    run, go = in_mid_run(owner, web, service, title)
    service.api.set_state(run, **state)
    eventually(lambda: service.api.run(run)["state_type"] == "CANCELLED")
    go.set()
    id, cancelled = record(owner)
    assert (cancelled.code, cancelled.attempts, cancelled.held) == ("cancelled", 0, False)
    owner.add(essay(f"Passing {title}"))
    eventually(lambda: (owner.home.vault / f"Passing {title}.md").exists())
    assert service.api.task_run(f"/{title}", "fetch", "CANCELLED")
    assert len(web.asked(f"/{title}")) == 1
    owner.cli("retry", id)
    assert filed_once(owner, title)


def test_a_slot_that_no_run_holds_is_freed(owner, up):
    api = up().api
    api.settled()
    limit = api.deployment("filer/drain")["global_concurrency_limit"]
    api("PATCH", f"/v2/concurrency_limits/{limit['id']}", {"active_slots": 1})
    owner.add(essay("Unstuck"))
    assert filed_once(owner, "Unstuck")


def test_a_worker_that_dies_is_restarted(owner, up):
    up().part("filer").kill()
    owner.add(essay("Restarted"))
    assert filed_once(owner, "Restarted")
    assert "the filer was killed by SIGKILL" in up().said()


def test_losing_prefects_database_loses_only_history(owner, up):
    service = up()
    owner.add(essay("Before"))
    assert filed_once(owner, "Before")
    old = {run["id"] for run in service.api.settled()}
    Connection.of(owner.home).database.unlink()
    service.part("prefect_server").kill()
    owner.add(essay("Before"))
    owner.add(essay("After"))
    assert filed_once(owner, "After")
    assert filed_once(owner, "Before")
    assert not old & {run["id"] for run in service.api.runs()}


def test_ctrl_c_in_mid_run_leaves_no_process_behind_and_loses_no_alert(owner, web, up):
    service = up()
    _, go = in_mid_run(owner, web, service, "Stopped")
    owner.add_link(web.url("/gone"))
    service.wait_to_say("/gone: fetch-failed")
    family = service.family()
    service.process.send_signal(signal.SIGINT)
    assert service.process.wait(60) == 0
    assert [each.cmdline() for each in family if is_alive(each)] == []
    records = FailureRecords(owner.home.failures("reader")).read().values()
    assert [(each.attempts, each.running) for each in records if not each.held] == [(0, False)]
    go.set()
    assert owner.kinds() == ["filed"]
    up()
    eventually(lambda: [each for each in web.asked("/alerts") if b"/gone is held" in each.body])
