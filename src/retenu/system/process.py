"""What a process passes on to its children, and how they end with it."""

import ctypes
import os
import signal
import sys

_PR_SET_PDEATHSIG = 1
_SAFE_VARIABLES = ("PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "SSL_CERT_FILE", "SSL_CERT_DIR")

libc = ctypes.CDLL(None, use_errno=True)


def bare_environment(*more: str) -> dict[str, str]:
    """The few variables that programs need, and none that may hold a secret."""
    return {name: os.environ[name] for name in (*_SAFE_VARIABLES, *more) if name in os.environ}


def die_with_parent(parent: int, how: signal.Signals) -> None:
    """Have Linux send this process the signal `how` when its parent ends."""
    if sys.platform == "linux":
        libc.prctl(_PR_SET_PDEATHSIG, int(how), 0, 0, 0)
    if os.getppid() != parent:  # the parent died before the call above
        os._exit(1)
