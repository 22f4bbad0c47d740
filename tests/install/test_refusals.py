"""What `retenu install` will not do, and what an installed home will not do."""

import os
import subprocess
import sys

import pytest

from retenu.install import acl, check_python
from retenu.install.accounts import Owner
from retenu.service.connection import Connection
from retenu.system.errors import Failure


@pytest.mark.parametrize("command", ["up", "run"])
def test_an_installed_home_is_not_run_under_one_account(owner, command):
    Connection(owner.home.state("filer-server")).prepare(4201)
    owner.add("Bees dance to tell each other where the flowers are.")
    assert "its own account" in owner.cli(command, code=1, timeout=60).stderr
    assert not os.listdir(owner.home.exchange) and not owner.notes()


def test_a_link_in_the_place_of_a_sides_password_is_not_followed(owner):
    server, secret = Connection(owner.home.state("reader-server")), owner.root / "secret"
    server.prepare(4200)
    secret.write_text("hush")
    server.password_file.unlink()
    server.password_file.symlink_to(secret)
    assert "hush" not in owner.cli("env", "reader", code=1).stdout


def test_root_cannot_be_the_owner():
    with pytest.raises(Failure, match="from your own account"):
        Owner.of(0)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"VAULT": "{}/absent"}, "is missing"),
        ({"VAULT": "{}/link"}, "goes through a link"),
        ({"VAULT": "{}"}, "holds all of"),
        ({"VAULT": "{}/vault", "INBOX": "{}/vault/inbox"}, "need different rights"),
        ({"INBOX": "{}/my home/state/inbox"}, "need different rights"),
        ({"INBOX": "{}/in\nExecStartPre=+true"}, "a unit cannot hold"),
        ({"INBOX": "{}/%h"}, "a unit cannot hold"),
        ({"PORT": "4209"}, "leaves room"),
        ({"NOTE_TEMPLATE": "{}/note.md.jinja"}, "could not read NOTE_TEMPLATE"),
        ({"PAGE_HOST": "laptop"}, "must be an address"),
        ({"JOPLIN_TOKEN": "t", "JOPLIN_URL": "http://notes.invalid"}, "only this machine"),
    ],
)
def test_settings_that_two_accounts_cannot_keep_are_refused(installation, tmp_path, given, words):
    (tmp_path / "vault").mkdir()
    (tmp_path / "link").symlink_to("vault")
    installation(VAULT=tmp_path / "vault").check()
    with pytest.raises(Failure, match=words):
        installation(**{key: text.format(tmp_path) for key, text in given.items()}).check()


def test_a_vault_that_holds_the_program_is_refused(installation, tmp_path, monkeypatch):
    (tmp_path / "vault" / "lib").mkdir(parents=True)
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path / "vault" / "lib")])
    with pytest.raises(Failure, match="could alter it"):
        installation(VAULT=tmp_path / "vault").check()


@pytest.fixture
def code(open_folder):
    script = "umask 022; mkdir -p app/lib far; touch app/lib/a.py far/b.py; ln -s ../far/b.py app"
    subprocess.run(script, shell=True, cwd=open_folder, check=True)
    check_python.check([open_folder / "app"], [], [901])
    return open_folder


@pytest.mark.parametrize(
    ("path", "mode", "words"),
    [
        ("app/lib/a.py", 0o640, "cannot read"),
        (".", 0o750, "cannot read"),
        ("far", 0o700, "cannot read"),
        ("app/lib/a.py", 0o646, "could alter"),
        ("app/lib", 0o1777, "could alter"),
        ("far/b.py", 0o666, "could alter"),
        (".", 0o777, "could alter"),
    ],
)
def test_a_program_that_the_accounts_cannot_read_or_can_alter_is_refused(code, path, mode, words):
    (code / path).chmod(mode)
    with pytest.raises(Failure, match=f"{words} {code / path}$"):
        check_python.check([code / "app"], [], [901])


def test_a_program_that_an_access_list_opens_to_an_account_is_refused(code):
    with open(code / "app/lib/a.py") as file:
        acl.grant(file.fileno(), {901: acl.WRITE}, private=False, inherited=False)
    with pytest.raises(Failure, match="could alter"):
        check_python.check([code / "app"], [], [901])


def test_a_program_that_the_units_cannot_see_is_refused(code):
    with pytest.raises(Failure, match="can run nothing"):
        check_python.check([code / "app"], [code / "far"], [901])
