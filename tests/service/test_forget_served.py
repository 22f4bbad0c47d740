"""`forget` and `restore` under the real `retenu up`."""

import contextlib
import sqlite3

import pytest

from retenu.owner.changes import request_change
from retenu.owner.private_folder import index_folder
from retenu.owner.recall import index, recent
from retenu.spool.change_requests import ChangeKind
from support.assistant import connected, ids
from support.forgetting import NAME, TEXT, delete_folder, deposit, traces
from support.owner import eventually
from support.service import Service
from support.web import essay

pytestmark = pytest.mark.real


def test_the_service_fills_the_index_again_with_no_search(owner):
    def indexed():
        with contextlib.closing(sqlite3.connect(index_folder(owner.home) / index.NAME)) as database:
            return [id for (id,) in database.execute("SELECT id FROM notes")]

    id, kept = deposit(owner).id, owner.add(essay("Bees")).id
    owner.run()
    assert len(recent(owner.home)) == 2
    with Service(owner):
        owner.cli("forget", id)
        eventually(lambda: indexed() == [kept], 30)


def test_only_prefects_history_keeps_the_files_name(owner):
    id = deposit(owner).id
    with Service(owner) as service, connected(owner) as assistant:
        eventually(lambda: owner.notes() and not owner.left())
        assert ids(assistant.ask("search", query=TEXT)) == [id]
        assert f"forgotten {id} Zorblax" in owner.cli("forget", id).stdout
        assert ids(assistant.ask("search", query="beetle")) == []
        assert f"restored  {id}" in owner.cli("restore", id).stdout
        assert ids(assistant.ask("search", query=TEXT)) == [id]

        # With no command waiting for it, the page's process scrubs the indexes.
        request_change(owner.home, ChangeKind.FORGET, id)
        eventually(lambda: not owner.notes() and not owner.status().items)
        delete_folder(owner, id)
        service.api.settled()
        eventually(lambda: not traces(owner.home.state("owner")), 20)

        again = deposit(owner).id
        eventually(lambda: owner.notes() and not owner.left())
        assert "forgotten" in owner.cli("forget", again).stdout
        delete_folder(owner, again)

        held = owner.add(b"%PDF-1.7 and nothing more", f"{NAME}.pdf").id
        eventually(lambda: owner.status().held)
        owner.cli("dismiss", held)
        eventually(lambda: not owner.left())
        assert traces(owner.home.state("reader") / "runs")
        assert "forgotten" in owner.cli("forget", held).stdout
        delete_folder(owner, held)
        service.api.settled()

    left = traces(owner.root)
    assert {path.partition(".")[0] for path in left} == {"state/server/prefect"}, left
    assert all(words == [NAME] for words in left.values()), left
