import pytest

from support.web import Web


@pytest.fixture(scope="module")
def web():
    server = Web()
    yield server
    server.close()
