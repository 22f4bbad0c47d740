import os
import pwd
import sys
import tempfile
from pathlib import Path

import pytest

from retenu.install.accounts import Owner
from retenu.install.installation import Installation
from retenu.settings import parse


@pytest.fixture
def installation(tmp_path):
    """Makes the installation of whoever runs the tests, from settings."""

    def make(root=tmp_path / "my home", **given):
        me = Owner(os.getuid(), os.getgid(), pwd.getpwuid(os.getuid()).pw_name, tmp_path)
        return Installation(me, parse(root, {k: str(v) for k, v in given.items()}), sys.executable)

    return make


@pytest.fixture(scope="module")
def open_root():
    """Other accounts cannot pass through pytest's own temporary folder."""
    with tempfile.TemporaryDirectory(prefix="retenu-test-", dir="/tmp") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.fixture
def open_folder(open_root):
    folder = Path(tempfile.mkdtemp(dir=open_root))
    folder.chmod(0o755)
    return folder
