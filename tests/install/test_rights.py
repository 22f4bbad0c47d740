"""Giving rights and taking them back, in folders where links may have been planted."""

import os
import struct

import pytest

from retenu.install import acl, acl_watcher, folder_rights, plan
from retenu.install.folder_rights import Users

USERS = Users(os.getuid(), 901, 902)


def share(installation):
    for rule in folder_rights.rules(installation.home.prepare()):
        folder_rights.apply(rule, USERS)


def state(*paths):
    return [(path.stat().st_mode, os.listxattr(path)) for path in paths]


@pytest.mark.parametrize("plant", [os.symlink, os.link])
def test_no_right_is_given_through_a_link(installation, tmp_path, plant):
    home, secrets = installation().home.prepare(), tmp_path / "secrets"
    secrets.mkdir()
    for path in (secrets / "key", home.inbox / "plain"):
        path.touch(0o600)
    plant(secrets / "key", home.inbox / "key")
    (home.exchange / "folder").symlink_to(secrets)
    os.mkfifo(home.exchange / "pipe")
    before = state(secrets, secrets / "key")
    share(installation())
    assert state(secrets, secrets / "key") == before
    assert USERS.filer in acl.writers(home.inbox / "plain")


def test_a_vault_is_as_it_was_once_given_back(installation, tmp_path):
    vault = tmp_path / "vault"
    (vault / ".obsidian").mkdir(parents=True)
    (vault / "note.md").touch(0o640)
    paths = (vault, vault / "note.md", vault / ".obsidian")
    before = state(*paths)
    share(installation(VAULT=vault))
    assert [USERS.filer in acl.writers(path) for path in paths] == [True, True, False]
    folder_rights.give_back([vault], USERS, os.getgid())
    assert state(*paths) == before


def test_sharing_again_does_not_make_a_deposit_look_changed(installation):
    dropped = installation().home.prepare().inbox / "dropped.txt"
    dropped.touch(0o600)
    share(installation())
    before = dropped.stat().st_ctime_ns
    share(installation())
    assert dropped.stat().st_ctime_ns == before


def test_listing_the_plan_changes_nothing(installation, tmp_path):
    words = [action.description for action in plan.install(installation(), None)]
    assert "write /etc/systemd/system/retenu-filer.service" in words
    assert not os.listdir(tmp_path)


def test_only_the_filer_may_read_a_template_even_after_an_editor_replaces_it(installation):
    home = installation().home.prepare()
    share(installation())
    template = home.root / "note.md.jinja"
    template.touch(0o600)
    installation(NOTE_TEMPLATE=template).check()
    acl_watcher.restore_rights(home, USERS)
    entries = struct.iter_unpack("<HHI", os.getxattr(template, "system.posix_acl_access")[4:])
    rights = {id: bits for _, bits, id in entries}
    assert (rights[USERS.filer], rights.get(USERS.reader, 0)) == (acl.READ, 0)
