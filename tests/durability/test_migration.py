"""A ledger of format 1 is read as it is, and the filer brings it to format 2."""

import contextlib
import json
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from retenu.filer.verify import run_steps
from support import cards
from support.owner import Owner

HOME_1 = Path(__file__).parent.parent / "fixtures/home-1"
DIE_IN_MID_MIGRATION = """
import os, sqlite3, sys
from pathlib import Path
from retenu.records.ledger import Ledger

ledger = Ledger(sqlite3.connect(sys.argv[1]))
ledger.database.execute("PRAGMA cache_size = 1")  # so that the half-done work reaches the file
ledger.database.set_trace_callback(lambda sql: "user_version =" in sql and os._exit(9))
ledger.migrate(Path(sys.argv[2]))
"""


@pytest.fixture
def old(tmp_path):
    return Owner(shutil.copytree(HOME_1, tmp_path / "old"))


def query(owner, sql, *values):
    with contextlib.closing(sqlite3.connect(owner.home.ledger)) as database, database:
        return database.execute(sql, values).fetchall()


def test_a_crash_leaves_format_1_whole_and_the_next_run_migrates(old):
    anchors = query(old, "SELECT * FROM anchors")
    command = [sys.executable, "-c", DIE_IN_MID_MIGRATION, old.home.ledger, old.home.archive]
    assert subprocess.run(command).returncode == 9
    assert query(old, "PRAGMA user_version") == [(1,)]
    assert query(old, "SELECT * FROM anchors") == anchors
    old.run()
    assert query(old, "PRAGMA user_version") == [(2,)]
    assert "no damage" in old.cli("verify").stdout


@pytest.mark.parametrize("rebuilt", [False, True])
def test_old_files_and_downloads_are_recognised(old, rebuilt):
    bees, oaks = old.outcomes()[:2]
    # Format 1 recorded a download like this: its checksum is only among the archived files.
    path = old.home.archive / oaks.archive / "outcome.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"sha256": None}))
    update = "UPDATE outcomes SET sha256 = NULL, json = ? WHERE id = ?"
    query(old, update, path.read_bytes(), oaks.id)
    if rebuilt:
        run_steps.rebuild(old.settings)

    again = old.add((path.parent / "original.html").read_bytes(), "oaks.html")
    alike = old.add((old.home.archive / bees.archive / "original.md").read_text() + "\nNo 2.\n")
    old.read()
    card = cards.card_of(old, again.id)
    text = (card / "text.txt").read_text() + "\n\nA caption that an older parser left out."
    cards.edit_card(card, {"text": text})
    old.file()
    found = {each.deposit: (each.kind, each.earlier) for each in old.outcomes()}
    assert (found[again.id], found[alike.id]) == (("duplicate", oaks.id), ("filed", bees.id))
