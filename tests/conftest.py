import os

import pytest

from support.owner import Owner
from support.served import Served
from support.web import Web

os.environ |= {"DO_NOT_TRACK": "1", "PREFECT_SERVER_ANALYTICS_ENABLED": "false"}

SLOWEST_FOLDERS = ("service", "install", "durability")


def pytest_collection_modifyitems(items):
    """A slow file that started last would run alone, with the other processes idle."""
    items.sort(key=lambda item: item.path.parent.name not in SLOWEST_FOLDERS)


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


@pytest.fixture
def served(owner):
    server = Served(owner)
    yield server
    assert server.stop() == (b"", b"")
