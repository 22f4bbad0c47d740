"""The real `retenu up`, and its Prefect server's API."""

import contextlib
import signal
import socket
import subprocess

import httpx
import psutil

from retenu.service.connection import Connection
from support.owner import RETENU, eventually


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Command:
    """A command in the background, with all that it prints."""

    def __init__(self, command, env, output):
        self.output = output
        with output.open("w") as file:
            self.process = subprocess.Popen(command, env=env, stdout=file, stderr=file)

    def said(self):
        return self.output.read_text()

    def wait_to_say(self, words, times=1):
        def has_said():
            ended = self.process.poll() is not None
            found = self.said().count(words) >= times
            assert found or not ended, self.said()
            return found

        eventually(has_said, 180)
        return self

    def family(self):
        ours = psutil.Process(self.process.pid)
        return [ours, *ours.children(recursive=True)]

    def signal_all(self, number):
        family = self.family()
        for process in family:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.send_signal(number)
        return family

    def stop(self):
        if self.process.poll() is None:
            self.signal_all(signal.SIGCONT)
            self.process.terminate()
        return self.process.wait(60)


class Api:
    def __init__(self, connection):
        auth = tuple(connection.password.split(":", 1))
        self.url = f"{connection.url}/api"
        self.client = httpx.Client(base_url=self.url, auth=auth, timeout=90, trust_env=False)

    def __call__(self, method, path, body=None):
        def answer():
            response = self.client.request(method, path, json=body)
            return response.status_code != 503 and response  # SQLite was busy

        response = eventually(answer)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def runs(self, state=None):
        runs = self("POST", "/flow_runs/filter", {"sort": "EXPECTED_START_TIME_ASC"})
        return [run for run in runs if state in (None, run["state_type"])]

    def run(self, id):
        return self("GET", f"/flow_runs/{id}")

    def ended(self, id):
        eventually(lambda: self.run(id)["end_time"])
        return self.run(id)

    def task_runs(self, name):
        """The task runs of the deposits of that name, in the order in which they started."""
        wanted = {"task_runs": {"name": {"like_": f"{name}: "}}, "sort": "EXPECTED_START_TIME_ASC"}
        return self("POST", "/task_runs/filter", wanted)

    def task_run(self, name, stage, state):
        """The task runs of that stage which are in that state, once there is one."""

        def find():
            in_state = [run for run in self.task_runs(name) if run["state_type"] == state]
            return [run for run in in_state if run["name"].endswith(f"{name}: {stage}")]

        return eventually(find)

    def set_state(self, id, **state):
        self("POST", f"/flow_runs/{id}/set_state", {"state": state})

    def retry(self, id):
        """What the UI's Retry sends. Returns the run, once it has ended again."""
        before = self.ended(id)["run_count"]
        self.set_state(id, type="SCHEDULED", name="AwaitingRetry")
        eventually(lambda: self.run(id)["run_count"] > before)
        eventually(lambda: self.run(id)["state_type"] != "RUNNING")
        return self.run(id)

    def deployment(self, name):
        return self("GET", f"/deployments/name/{name}")

    def start(self, name, **fields):
        return self("POST", f"/deployments/{self.deployment(name)['id']}/create_flow_run", fields)

    def settled(self):
        """All the runs, once each has ended."""
        ends = ("COMPLETED", "FAILED", "CRASHED", "CANCELLED")
        eventually(lambda: all(run["state_type"] in ends for run in self.runs()))
        return self.runs()


class Service(Command):
    def __init__(self, owner, *sources):
        if "PORT" not in owner.given:
            owner.set(PORT=free_port(), PAGE_PORT=free_port())
        super().__init__([*RETENU, "up", *sources], owner.env, owner.root.parent / "up.txt")
        try:
            self.wait_to_say("\nready ")
        except BaseException:
            self.stop()
            raise
        self.api = Api(Connection.of(owner.home))

    def part(self, word):
        """The supervisor's child whose command line has that word."""
        children = psutil.Process(self.process.pid).children()
        (child,) = (each for each in children if any(x.endswith(word) for x in each.cmdline()))
        return child

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
