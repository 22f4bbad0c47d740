import io
import json
import os
import signal
import sys
import time
from types import SimpleNamespace

import pytest

from retenu.cli import main
from retenu.spool import failure_records, inbox
from retenu.spool.drain import retries, scheduler
from support import cards


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    """A test of one of these pauses sets it again."""
    monkeypatch.setattr(inbox, "QUIET_SECONDS", 0)
    monkeypatch.setattr(scheduler, "SITE_GAP_SECONDS", 0)
    monkeypatch.setattr(retries, "QUICK_DELAYS", (0, 0))


@pytest.fixture
def clock(monkeypatch):
    """The time by which failure records fall due. It stands still until a test moves `now`."""
    clock = SimpleNamespace(now=time.time())
    monkeypatch.setattr(failure_records, "time", SimpleNamespace(time=lambda: clock.now))
    return clock


@pytest.fixture
def drop(owner):
    def drop(name, content):
        path = owner.home.inbox / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return drop


@pytest.fixture
def retenu(owner, monkeypatch, capsys, tmp_path):
    """Runs a command in this process, from the folder that holds the home."""

    def retenu(*words, code=0, stdin=b""):
        with monkeypatch.context() as patch:
            patch.chdir(tmp_path)
            patch.setattr(os, "environ", owner.env)
            patch.setattr(sys, "argv", ["retenu", *map(str, words)])
            patch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin))))
            try:
                ended = main()
            except SystemExit as exit:
                ended = exit.code
        out, err = capsys.readouterr()
        assert ended == code, out + err
        rows = [json.loads(line) for line in out.splitlines()] if "--json" in words else None
        return SimpleNamespace(out=out, err=err, rows=rows)

    interrupt = signal.getsignal(signal.SIGINT)
    yield retenu
    signal.signal(signal.SIGINT, interrupt)


@pytest.fixture
def edit_card(owner):
    """Changes the card in the exchange, as a reader that had been taken over could."""

    def edit_card(deposit, *parts, **fields):
        return cards.edit_card(cards.card_of(owner, deposit.id), *parts, **fields)

    return edit_card
