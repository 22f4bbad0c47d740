import os

import pytest

from support.owner import Owner
from support.web import Web

os.environ |= {"DO_NOT_TRACK": "1", "PREFECT_SERVER_ANALYTICS_ENABLED": "false"}


@pytest.fixture
def owner(tmp_path):
    return Owner(tmp_path / "home")


@pytest.fixture
def web(owner):
    """A loopback web server that `owner`'s reader may fetch from."""
    server = Web()
    owner.set(ALLOW_HOSTS=server.host)
    yield server
    server.close()
