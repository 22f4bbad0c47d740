"""Pretend machines: each has its own network, mounts and processes. Making one takes root.

The namespaces have no name and no link to the real network. Each lives only as long as a process
that waits on a pipe from the test, so the kernel removes all of it even if the test is killed.
"""

import os
import subprocess
from subprocess import PIPE

from support.service import Command

_OWN_NAMESPACES = ["unshare", "--net", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child"]


class Host:
    def __init__(self, name, folder):
        assert os.geteuid() == 0, "only root can make namespaces"
        self.name, self.folder = name, folder / name
        self.folder.mkdir()
        self.env = {
            "PATH": "/usr/sbin:/usr/bin:/sbin:/bin",
            "LANG": "C.UTF-8",
            "HOME": str(self.folder),
            "DO_NOT_TRACK": "1",
            "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        }
        self._logs, self._started = folder, []

    def __enter__(self):
        command = [*_OWN_NAMESPACES, "sh", "-ec", "ip link set lo up; echo ready; exec cat"]
        self._holder = subprocess.Popen(command, env=self.env, stdin=PIPE, stdout=PIPE)
        assert self._holder.stdout.readline() == b"ready\n"
        return self

    def __exit__(self, *_):
        # When the first process of a PID namespace ends, the kernel kills all the others.
        self._holder.communicate(timeout=60)
        for command in self._started:
            command.process.wait(60)

    def run(self, *command, code=0):
        """With `code=None`, any exit code will do."""
        options = {"env": self.env, "capture_output": True, "text": True, "timeout": 120}
        done = subprocess.run(self._inside(command), **options)
        assert code in (None, done.returncode), done.stdout + done.stderr
        return done

    def start(self, *command):
        log = self._logs / f"{self.name}-{len(self._started)}.log"
        self._started.append(Command(self._inside(command), self.env, log))
        return self._started[-1]

    def connect(self, address, other, other_address):
        """Join two hosts by a veth pair, on which each can reach only the other's address."""
        ours, theirs = f"to-{other.name}", f"to-{self.name}"
        # Only the network is entered here, because the peer is named by its real process id.
        add = ["ip", "link", "add", ours, "type", "veth", "peer", theirs]
        enter = ["nsenter", f"--target={self._holder.pid}", "--net"]
        subprocess.run([*enter, *add, "netns", str(other._holder.pid)], env=self.env, check=True)
        self._configure(ours, address, other_address)
        other._configure(theirs, other_address, address)

    def _configure(self, device, address, peer):
        self.run("ip", "address", "add", address, "peer", peer, "dev", device)
        self.run("ip", "link", "set", device, "up")

    def _inside(self, command):
        pid = self._holder.pid
        namespaces = ["--net", "--mount", f"--pid=/proc/{pid}/ns/pid_for_children"]
        return ["nsenter", f"--target={pid}", *namespaces, *map(str, command)]
