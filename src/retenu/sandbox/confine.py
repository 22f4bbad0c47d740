"""Confines a step to what it was granted, and says what this system cannot enforce."""

import contextlib
import ctypes
import functools
import os
import resource
import shutil
import struct
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from retenu.sandbox import landlock, seccomp
from retenu.system.errors import Code, Failure
from retenu.system.process import libc

MEMORY_BYTES = 4 << 30
_MAX_FILE_BYTES = 4 << 30
_SYSTEM_PATHS = """/usr /lib /lib64 /bin /nix/store /etc/ld.so.cache /etc/localtime /etc/mime.types
    /etc/fonts /etc/ssl/certs /etc/ssl/openssl.cnf /etc/pki/ca-trust /etc/pki/tls/certs
    /dev/urandom /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu"""
_TOOLS = ("tesseract", "deno")
_PR_SET_NO_NEW_PRIVS = 38
_CAPABILITIES_V3, _CAP_DAC_OVERRIDE = 0x20080522, 1 << 1


@functools.cache
def programs() -> list[str]:
    """What every step may read and run: the system's, Python's and our own code."""
    paths = [*_SYSTEM_PATHS.split(), str(Path(__file__).parent.parent)]
    for prefix in (sys.prefix, sys.base_prefix):
        paths += [f"{prefix}/{part}" for part in ("bin", "lib", "lib64", "pyvenv.cfg")]
    paths += [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
    for tool in filter(None, map(shutil.which, _TOOLS)):
        real = Path(tool).resolve()
        paths += [str(real), f"{real.parent.parent}/lib", f"{real.parent.parent}/share/tessdata"]
    paths += [os.environ.get(n, "") for n in ("TESSDATA_PREFIX", "SSL_CERT_FILE", "SSL_CERT_DIR")]
    return list(dict.fromkeys(os.path.realpath(p) for p in paths if os.path.exists(p)))


def refuse_if_exposed(private: Iterable[Path], grants: Iterable[str | Path] = ()) -> None:
    """Raise a Failure if a private path is inside a folder that steps may read."""
    for path in private:
        for grant in (*programs(), *grants):
            if path.resolve().is_relative_to(os.path.realpath(grant)):
                message = f"{path} lies in {grant}, which confined steps read. Keep them apart"
                raise Failure(Code.BAD_SETTING, message)


def gaps() -> list[str]:
    """Each protection that this system lacks, as what a step could do."""
    abi, found = landlock.version(), []
    if not abi:
        found.append("no Landlock (Linux 5.13): steps can read and write all that the account can")
    elif abi < 3:
        found.append("Landlock is older than Linux 6.2: steps can empty the files they may read")
    if not seccomp.is_available():
        found.append("no seccomp (Linux on x86-64 or ARM64): steps can open network connections")
    if sys.platform != "linux":
        found.append("no memory cap (Linux): a step can use all the memory")
    return found


def prepare() -> None:
    """Work out once, before the fork, what is the same for every step."""
    programs()
    if seccomp.is_available():
        seccomp.compile_filter(signals=landlock.version() < 6)


def confine(read: Sequence[str], write: Sequence[str], remove: Sequence[str], links: bool) -> None:
    """Confine this process permanently, as far as the system can. It must have a single thread."""
    limits = {resource.RLIMIT_DATA: MEMORY_BYTES, resource.RLIMIT_CORE: 0}
    if not write:  # the only file that it can write is a download, passed as a descriptor
        limits[resource.RLIMIT_FSIZE] = _MAX_FILE_BYTES
    for kind, limit in limits.items():
        with contextlib.suppress(ValueError, OSError):  # a lower limit is already in force
            resource.setrlimit(kind, (limit, limit))
    if sys.platform != "linux":
        return
    _drop_privileges()
    if abi := landlock.version():
        rules = [(path, landlock.RUN) for path in programs()]
        rules += [(path, landlock.READ) for path in ("/proc/self", *read)]
        rules += [(path, landlock.REMOVE) for path in remove]
        rules += [(path, landlock.WRITE | links * landlock.LINK) for path in (os.devnull, *write)]
        landlock.restrict(rules, abi)
    if seccomp.is_available():
        seccomp.restrict(signals=abi < 6)


def _drop_privileges() -> None:
    libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    # Root keeps one capability, to ignore file modes. Landlock still limits which files it reaches.
    kept = _CAP_DAC_OVERRIDE if os.geteuid() == 0 else 0
    header = ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITIES_V3, 0))
    if libc.capset(header, struct.pack("6I", kept, kept, 0, 0, 0, 0)):
        libc.capset(header, bytes(24))
