"""What a process passes on to its children, and how they end with it."""

import ctypes
import os
import signal
import sys

_PR_SET_PDEATHSIG = 1
_HARMLESS = ("PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "SSL_CERT_FILE", "SSL_CERT_DIR")


def bare_environment(*more: str) -> dict[str, str]:
    """The few variables that programs need, and none that may hold a secret."""
    return {name: os.environ[name] for name in (*_HARMLESS, *more) if name in os.environ}


def die_with_parent(parent: int, how: signal.Signals) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(how), 0, 0, 0)
    if os.getppid() != parent:  # it died before we asked
        os._exit(1)
