import os
import tempfile
from pathlib import Path

import pytest
from durability.stories import Stage
from durability.subject import NO_PAUSES, Subject

from support.model import model_server


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    """The quiet period and the gap between two requests to a site would only slow these down."""
    for module, name in NO_PAUSES:
        monkeypatch.setattr(module, name, 0)


@pytest.fixture(scope="session")
def subject():
    subject = Subject()
    yield subject
    subject.close()


@pytest.fixture
def memory():
    """A folder in memory. A kill or a failed call does the same there, and fsync costs nothing."""
    with tempfile.TemporaryDirectory(dir="/dev/shm" if os.path.isdir("/dev/shm") else None) as path:
        yield Path(path).resolve()


@pytest.fixture(scope="session")
def model():
    with model_server() as server:
        yield server


@pytest.fixture
def stage(subject, owner, web, model, memory):
    return Stage(subject, owner, web, model, memory)
