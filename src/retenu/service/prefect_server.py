"""The Prefect server: `python -m retenu.service.prefect_server FOLDER [LISTENING_DESCRIPTOR]`."""

import asyncio
import contextlib
import gc
import multiprocessing
import os
import platform
import signal
import socket
import sqlite3
import sys
from pathlib import Path

from retenu.sandbox.network_gate import endpoint
from retenu.service.busy_database import OneWriteAtATime, RetrySoon
from retenu.service.connection import NO_TELEMETRY, Connection
from retenu.system.process import die_with_parent, libc

_M_ARENA_MAX = -8  # from glibc's malloc.h
_SQLITE_HEAP_BYTES = 8 << 20
_UNUSED_SERVICES = ("PAUSE_EXPIRATIONS", "CLEANUP_RECONCILER", "LATE_RUNS")


def settings(connection: Connection) -> dict[str, str]:
    folder, url = connection.folder, connection.url
    server = {
        "API_AUTH_STRING": connection.password,
        "API_CORS_ALLOWED_ORIGINS": url,
        "API_CSRF_PROTECTION_ENABLED": "false",  # Prefect's default; our workers ask for no token
        # Relative to the working folder. Each size of batch is another large prepared statement.
        "DATABASE_CONNECTION_URL": (
            f"sqlite+aiosqlite:///{connection.database.name}?cached_statements=4"
        ),
        "UI_API_URL": "/api",
        "UI_STATIC_DIRECTORY": str(folder / "ui"),  # or it writes into site-packages
        "UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "DEPLOYMENTS_CONCURRENCY_SLOT_WAIT_SECONDS": "1",
        "SERVICES_DB_VACUUM_ENABLED": "events,flow_runs",
        "SERVICES_DB_VACUUM_RETENTION_PERIOD": "P30D",
        "EVENTS_PROACTIVE_GRANULARITY": "PT30S",
        "SERVICES_SCHEDULER_LOOP_SECONDS": "20",
        # The second, faster loop would only do the same work a little sooner.
        "SERVICES_SCHEDULER_RECENT_DEPLOYMENTS_LOOP_SECONDS": "3600",
        "SERVICES_SCHEDULER_MIN_SCHEDULED_TIME": "PT1M",  # few runs ahead, so few overdue ones
        "SERVICES_FOREMAN_LOOP_SECONDS": "60",
        "SERVICES_REPOSSESSOR_LOOP_SECONDS": "60",
        "SERVICES_CANCELLATION_CLEANUP_LOOP_SECONDS": "300",
        "SERVICES_TASK_RUN_RECORDER_FLUSH_INTERVAL": "2",
        "SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "200",
        "SERVICES_EVENT_PERSISTER_BATCH_SIZE": "200",
    } | {f"SERVICES_{name}_ENABLED": "false" for name in _UNUSED_SERVICES}
    return {
        **{f"PREFECT_SERVER_{name}": value for name, value in server.items()},
        **NO_TELEMETRY,
        "PREFECT_HOME": str(folder),
        "PREFECT_UI_URL": url,
    }


def _limit_memory() -> None:
    # Otherwise each pooled connection comes to cache the whole database. The limit is per process.
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"PRAGMA soft_heap_limit = {_SQLITE_HEAP_BYTES}")
    if platform.libc_ver()[0] == "glibc":  # or each connection's thread keeps its own free memory
        libc.mallopt(_M_ARENA_MAX, 1)


def _create_database() -> None:
    """In a child, because the process that runs all of Prefect's migrations stays 30 MB heavier.

    If the child fails, the server runs the migrations itself, and reports the error.
    """
    from prefect.server.database import provide_database_interface

    async def migrate() -> None:
        database = provide_database_interface()
        try:
            await database.create_db()
        finally:
            await (await database.engine()).dispose()

    def child_main(parent: int) -> None:
        die_with_parent(parent, signal.SIGKILL)
        asyncio.run(migrate())

    # A request to stop waits, so that it leaves no half-made database.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM})
    child = multiprocessing.get_context("fork").Process(target=child_main, args=[os.getpid()])
    child.start()
    child.join()
    signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def serve(connection: Connection, listener: socket.socket) -> None:
    os.chdir(connection.folder)  # Prefect reads settings files from the working folder
    os.environ.update(settings(connection))
    import uvicorn
    from prefect.server.api.server import create_app

    from retenu.deployments.prefect_patches import patch_server

    if not connection.database.exists():
        # These would describe a database that is gone.
        for name in ("memo_store.toml", "prefect.db-wal", "prefect.db-shm"):
            (connection.folder / name).unlink(missing_ok=True)
        _create_database()
    patch_server()
    _limit_memory()
    app = RetrySoon(OneWriteAtATime(create_app(final=True)))
    gc.collect()
    gc.freeze()  # so that later collections skip Prefect's modules, which are never freed
    config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2)
    uvicorn.Server(config).run([listener])


if __name__ == "__main__":
    connection = Connection(Path(sys.argv[1]))
    if sys.argv[2:]:
        serve(connection, socket.socket(fileno=int(sys.argv[2])))
    else:
        serve(
            connection,
            socket.socket(fileno=socket.create_server(endpoint(connection.url)).detach()),
        )
