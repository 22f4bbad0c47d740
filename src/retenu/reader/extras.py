"""How to install an optional extra."""

import shlex
import sys


def install_command(extra: str) -> str:
    """For the Python that runs retenu, which is seldom the one on the PATH."""
    return f"{shlex.quote(sys.executable)} -m pip install 'retenu[{extra}]'"
