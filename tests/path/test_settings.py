import os
import re
from pathlib import Path

import pytest

from retenu.settings import KEYS, SIDES, load, template

TEXT = '# Mes réglages\nVAULT = "Été"\nPORT = 4300\n'


@pytest.fixture
def loaded(owner, monkeypatch):
    def loaded(side, data):
        (owner.root / f"{side}.toml").write_bytes(data.encode() if isinstance(data, str) else data)
        monkeypatch.setattr(os, "environ", owner.env)
        return load(side)

    return loaded


@pytest.mark.parametrize(
    "data",
    [
        *(TEXT.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace(" = ", "\xa0=\xa0"),
        'vault = \' Été \'  # on the laptop\n\tRETENU_PORT="4300"\nINBOX = ""',
    ],
    ids=range(8),
)
def test_a_settings_file_is_read_as_people_save_it(owner, loaded, data):
    settings = loaded("filer", data)
    assert (settings.vault, settings.port, settings.inbox) == (owner.root / "Été", 4300, None)


@pytest.mark.parametrize("home", ["~", "$HOME", "${HOME}"])
def test_a_path_may_begin_with_the_users_home(loaded, home):
    assert loaded("filer", f'VAULT = "{home}/Reading"').vault == Path.home() / "Reading"


@pytest.mark.parametrize("value", ['"Wiki.lan, nas:8000"', '["wiki.lan", "nas:8000"]'])
def test_hosts_are_a_list_either_way(loaded, value):
    assert loaded("reader", f"ALLOW_HOSTS = {value}").allow_hosts == ("wiki.lan", "nas:8000")


def test_the_environment_wins_over_the_file(owner, loaded):
    owner.set(PORT=4400)
    assert loaded("filer", TEXT).port == 4400


@pytest.mark.parametrize("side", SIDES)
def test_each_example_of_a_new_settings_file_is_valid(loaded, side):
    settings = loaded(side, re.sub(r"^# (?=[A-Z_]+ = )", "", template(side), flags=re.M))
    assert settings.given.keys() >= {key for key, spec in KEYS.items() if spec.side == side}


@pytest.mark.parametrize(
    "side, text, words",
    [
        ("filer", "VAULT = ~/notes", "filer.toml: Invalid value (at line 1"),
        ("filer", "VAULT = “notes”", "straight quotes"),
        ("filer", r'VAULT = "C:\Users\me"', "with / and not \\"),
        ("filer", 'VALT = "notes"', "no setting is named VALT"),
        ("filer", '[VAULT]\npath = "notes"', "VAULT must be plain text"),
        ("filer", r'VAULT = "a\u0000b"', "VAULT must be plain text"),
        ("filer", 'VAULT = "~nobody-at-all/notes"\nPORT = 0', "PORT must be a port number"),
        ("filer", 'VAULT = "inbox"', "VAULT is the inbox"),
        ("filer", 'INBOX = "notes"', "VAULT is the inbox"),
        ("filer", 'INBOX = "."', "retenu's own files"),
        ("filer", 'DESTINATION = "joplin"', "JOPLIN_TOKEN is not set"),
        ("filer", 'LLM_KEY = "secret"', "LLM_KEY belongs in reader.toml"),
        ("reader", 'JOPLIN_TOKEN = "secret"', "JOPLIN_TOKEN belongs in filer.toml"),
        ("reader", 'LLM_KEY = "secret é"', "LLM_KEY must be"),
        ("reader", 'LLM_MODEL = "qwen"', "go together"),
        ("reader", 'ALLOW_HOSTS = "http://wiki.lan/"', "ALLOW_HOSTS must be"),
    ],
)
def test_a_bad_setting_is_named_and_no_secret_is_shown(owner, retenu, side, text, words):
    (owner.root / f"{side}.toml").write_text(text)
    for command in ("status", "run"):
        told = retenu(command, code=1).err
        assert told.startswith("retenu: bad-setting: ")
        assert words in told
        assert "secret" not in told


def test_a_home_that_is_a_file_is_reported_in_the_systems_words(owner, retenu):
    owner.root = owner.root / "filer.toml"
    assert "Not a directory" in retenu("run", code=1).err
