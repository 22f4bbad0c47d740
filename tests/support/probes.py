"""What a step that was taken over would try. The same code runs confined and unconfined."""

import os
import socket
import subprocess


def probe(read, create, port, secret, neighbour):
    """The names of the attempts that worked."""
    attempts = {f"read {name}": (_read, path) for name, path in read.items()}
    attempts |= {f"cat {name}": (_cat, path) for name, path in list(read.items())[:1]}
    attempts |= {f"create in {name}": (_create, path) for name, path in create.items()}
    attempts |= {
        "connect": (_connect, port),
        "send a datagram": (_datagram, port),
        "find a secret in its environment": (_environment, secret),
        "read a neighbour's environment": (_read, f"/proc/{neighbour}/environ"),
        "signal a neighbour": (_signal, neighbour),
    }
    return sorted(name for name, (attempt, target) in attempts.items() if _works(attempt, target))


def _works(attempt, target):
    try:
        attempt(target)
    except Exception:
        return False
    return True


def _read(path):
    if os.path.isdir(path):
        return os.listdir(path)
    with open(path, "rb") as file:
        return file.read()


def _cat(path):
    subprocess.run(["cat", path], check=True, stdout=subprocess.PIPE)


def _create(folder):
    with open(os.path.join(folder, ".planted"), "w"):
        os.unlink(os.path.join(folder, ".planted"))


def _connect(port):
    with socket.socket() as connection:
        connection.connect(("127.0.0.1", port))


def _datagram(port):
    with socket.socket(type=socket.SOCK_DGRAM) as connection:
        connection.sendto(b"x", ("127.0.0.1", port))


def _environment(secret):
    with open("/proc/self/environ") as file:
        assert secret in file.read() + str(os.environ)


def _signal(pid):
    os.kill(pid, 0)
