"""The commands that install an optional extra, or Tesseract, on this installation.

Confined steps call these too, so they start no program and read only Python's own folders.
"""

import os
import re
import shlex
import shutil
import sys
from importlib.util import find_spec


def install_command(extra: str, *, upgrade: str = "") -> str:
    """Install the extra's own packages, and upgrade the one that `upgrade` names.

    It never names `retenu[extra]`: on a package index, that name is not ours.
    """
    from importlib.metadata import distribution

    installed = distribution("retenu")
    packages = [
        requirement.partition(";")[0].strip()
        for requirement in installed.requires or ()
        if re.search(rf"""extra == ['"]{extra}['"]""", requirement)
    ]
    has_pip, uv = find_spec("pip"), shutil.which("uv")
    # pipx can make an environment with a uv that is not on the PATH: then ensurepip is surer.
    if not has_pip and (uv or not find_spec("ensurepip")):
        options = ["--python", sys.executable, *(["--upgrade-package", upgrade] if upgrade else [])]
        command = shlex.join([uv or "uv", "pip", "install", *options, *packages])
    else:
        options = ["--upgrade"] if upgrade else []
        command = shlex.join([sys.executable, "-m", "pip", "install", *options, *packages])
        if not has_pip:
            command = f"{shlex.quote(sys.executable)} -m ensurepip && {command}"
    if os.geteuid() != 0 and os.stat(str(installed.locate_file(""))).st_uid == 0:
        # As under /opt, where the accounts of both sides must be able to read the new files.
        return f"(umask 022 && sudo {command.replace(' && ', ' && sudo ')})"
    return command


def tesseract_advice() -> str:
    if sys.platform == "darwin":
        return "install it with `brew install tesseract tesseract-lang`"
    if not os.path.exists("/usr/bin/apt"):
        return "install your system's package (on Debian, that is apt install tesseract-ocr)"
    sudo = "sudo " if os.geteuid() != 0 else ""
    return f"install it with `{sudo}apt install tesseract-ocr tesseract-ocr-fra`"
