"""Spells the `retenu` commands in a message so that they work as typed on this installation.

Messages are written, and stored, with a plain `retenu status`. The command may not be on the
PATH, as after `make up`, and the home may not be the default one.
"""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

_COMMAND = re.compile(r"(?<=`)(sudo )?retenu(?= [a-z][^`\n]*`)")
# sudo replaces the PATH. These folders are in its usual `secure_path`.
_SUDO_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"


def runnable(message: str) -> str:
    """Rewrite each `retenu …` and `sudo retenu …` between backquotes in retenu's own advice."""
    return _COMMAND.sub(lambda match: retenu_command(sudo=bool(match[1])), message)


def retenu_command(*, sudo: bool = False) -> str:
    """What to type before a subcommand, from any folder, to run this retenu on this home."""
    words = ["sudo"] if sudo else []
    if home := _custom_home():
        words.append(f"RETENU_HOME={shlex.quote(str(home))}")
    return " ".join([*words, _program(_SUDO_PATH if sudo else None)])


def script(name: str) -> Path | None:
    """A command that was installed with retenu: beside Python in a virtual environment, and
    beside the running script after `pip install --user`."""
    for program in (sys.executable, sys.argv[0]):
        path = Path(program).absolute().parent / name
        if os.sep in program and os.path.isfile(path):
            return path
    return None


def _program(search_path: str | None) -> str:
    ours = script("retenu")
    if not ours:
        return shlex.join([sys.executable, "-P", "-m", "retenu"])
    found = shutil.which("retenu", path=search_path)
    # A relative entry in the PATH would not work from another folder.
    if found and os.path.isabs(found) and ours.samefile(found):
        return "retenu"
    return shlex.quote(str(ours))


def _custom_home() -> Path | None:
    """The home, unless it is the default. RETENU_HOME may not be exported, so advice repeats it."""
    default = os.path.expanduser("~/retenu")
    home = Path(os.path.expanduser(os.environ.get("RETENU_HOME") or default)).absolute()
    return None if home == Path(default) else home
