import contextlib
import sqlite3
import subprocess
import sys

import pytest

from retenu.service.connection import Connection
from retenu.service.prefect_server import settings
from retenu.system.process import bare_environment
from support.service import free_port

pytestmark = pytest.mark.real

CREATE = """
import sys
from retenu.service.prefect_server import _create_database

_create_database()
print("alembic" in sys.modules)
"""


def test_the_first_migrations_run_outside_the_servers_process(tmp_path):
    connection = Connection(tmp_path / "server")
    connection.prepare(free_port())
    ended = subprocess.run(
        [sys.executable, "-c", CREATE],
        env=bare_environment() | settings(connection),
        cwd=connection.folder,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (ended.stdout, ended.stderr) == ("False\n", "")
    with contextlib.closing(sqlite3.connect(connection.database)) as database:
        assert database.execute("SELECT count(*) FROM task_run").fetchone() == (0,)
