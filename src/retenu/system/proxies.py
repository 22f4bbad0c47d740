"""Keep a process that forks from asking macOS for its proxies, which can crash the child.

Python asks the system only when no `*_proxy` variable is set (cpython#105912).
"""

import json
import os
import subprocess
import sys

NO_PROXY = {"no_proxy": "*"}
_PRINT_PROXIES = "import json, urllib.request; print(json.dumps(urllib.request.getproxies()))"


def fork_safe_proxy_variables() -> dict[str, str]:
    """The variables to add, so that the same proxies are used and the system is never asked."""
    if any(name.lower().endswith("_proxy") and value for name, value in os.environ.items()):
        return {}
    proxies = _system_proxies() if sys.platform == "darwin" else {}
    variables = {f"{name}_proxy": proxies[name] for name in ("http", "https") if name in proxies}
    return variables | {"no_proxy": "localhost,127.0.0.1,::1"} if variables else NO_PROXY


def _system_proxies() -> dict[str, str]:
    """Ask in another process, since it is the asking that makes a later fork unsafe."""
    answer = subprocess.run([sys.executable, "-I", "-c", _PRINT_PROXIES], capture_output=True)
    return dict(json.loads(answer.stdout)) if answer.returncode == 0 else {}
