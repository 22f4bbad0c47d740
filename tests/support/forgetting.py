"""A deposit with a word of its own in each field, and a search of every byte for those words."""

import os
import shutil

from retenu.filer.verify import run_steps
from retenu.owner.forgetting import requests
from retenu.records.ledger import Ledger
from support.web import essay

# No stemmer changes these, and no other text has them.
WORDS = TITLE, TEXT, WHY, TAG, NAME = "zorblax", "quimbrok", "vexnulp", "jaxtrok", "plimvork"
SOURCE = essay(TITLE.title()) + f"\nThe {TEXT} is a small beetle that lives under the bark.\n"


def deposit(owner, **more):
    return owner.add(SOURCE, f"{NAME}.md", **{"why": WHY, "tags": (TAG,)} | more)


def traces(folder, words=WORDS):
    """The files whose name or bytes have one of these words, each with the words found."""
    found = {}
    for parent, folders, names in os.walk(folder):
        for name in folders + names:
            path = os.path.join(parent, name)
            content = os.fsencode(name)
            if os.path.isfile(path):
                with open(path, "rb") as file:
                    content += b"\n" + file.read()
            if present := [word for word in words if word.lower().encode() in content.lower()]:
                found[os.path.relpath(path, folder)] = present
    return found


def forget(owner, id):
    home = owner.home
    requests.ask_to_forget(home, requests.find_to_forget(home, id))
    return owner.run()


def restore(owner, id):
    home = owner.home
    requests.ask_to_restore(home, requests.find_to_restore(home, id))
    return owner.run()


def delete_folder(owner, id):
    shutil.rmtree(owner.home.forgotten / id)


def ledger_contents(owner):
    with Ledger.open(owner.home) as ledger:
        tags = [sorted(ledger.database.execute(f"SELECT * FROM {x}")) for x in _TAG_TABLES]
        return ledger.everything(), ledger.index_entries(), tags


_TAG_TABLES = ("tags", "owner_tags")


def assert_sound(owner):
    """`verify` finds no damage, and a rebuild changes nothing."""
    assert [x for x in run_steps.verify(owner.settings)[1] if x.kind != "info"] == []
    before = ledger_contents(owner)
    run_steps.rebuild(owner.settings)
    assert ledger_contents(owner) == before
