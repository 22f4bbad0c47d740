"""What cannot be filed stays where it is, and says why. The rest goes through."""

import json
import os
import subprocess
import sys

import pytest

from retenu.system.errors import ADVICE
from support.owner import RETENU
from support.pdf import make_pdf
from support.web import essay, paragraphs

# Root passes every check of rights, until it gives up the two capabilities that let it.
_WITHOUT_PRIVILEGE = """
import ctypes, os, sys
for capability in (1, 2) if os.geteuid() == 0 else ():
    assert ctypes.CDLL(None).prctl(24, capability, 0, 0, 0) == 0
os.execv(sys.argv[1], sys.argv[1:])
"""


def unprivileged(owner, *words):
    command = [sys.executable, "-c", _WITHOUT_PRIVILEGE, *RETENU, *words]
    done = subprocess.run(command, env=owner.env, capture_output=True, text=True)
    assert "Traceback" not in done.stderr, done.stderr
    return done.returncode, done.stdout + done.stderr


def test_bad_deposits_stay_with_code_message_and_advice_while_others_are_filed(
    owner, web, drop, retenu
):
    drop("cut.pdf", make_pdf(paragraphs("cut"))[:600])
    drop("empty.txt", "")
    drop("noise.bin", bytes(range(256)) * 8)
    drop("dead.txt", web.url("/gone"))
    drop("local.url", "[InternetShortcut]\nURL=file:///C:/notes.txt\n")
    os.mkfifo(owner.home.inbox / "pipe")
    (owner.home.inbox / "alias").symlink_to(owner.root / "filer.toml")
    bad = owner.left()
    drop("good.md", essay("Bees"))

    ran, shown = retenu("run", code=1).out, retenu("status").out

    assert (len(owner.notes()), owner.left()) == (1, bad)
    expected = {
        "cut.pdf": ("corrupt", "Data format error"),
        "empty.txt": ("empty", "empty"),
        "noise.bin": ("unsupported", ""),
        web.url("/gone"): ("fetch-failed", "HTTP 404"),
        "file:///C:/notes.txt": ("unsupported", "http or https"),
        "pipe": ("unsupported", "not a regular file"),
        "alias": ("unsupported", "symbolic link"),
    }
    held = {item.name: item for item in owner.status().held}
    assert held.keys() == expected.keys()
    for name, (code, words) in expected.items():
        assert held[name].code == code
        assert words in held[name].message
        for told in (ran, shown):
            assert f"{code}: {held[name].message}" in told
            assert ADVICE[code] in told

    retenu("dismiss", *(item.id for item in held.values()))
    assert (owner.kinds(), owner.left()) == (["dismissed"] * len(held), [])


@pytest.mark.parametrize(
    "fault, code",
    [
        ({"format": 3}, "newer-format"),
        ({"source": "chosen by the reader"}, "invalid-card"),
        ({"sha256": "0" * 64}, "invalid-card"),
        ({"document": {"text": " "}}, "invalid-card"),
    ],
)
def test_an_invalid_card_is_held_while_others_are_filed(owner, edit_card, fault, code):
    bad = owner.add(essay("Bees"))
    owner.add(essay("Wasps"))
    owner.read()
    card = edit_card(bad, **fault)
    assert owner.kinds() == ["held", "filed"]
    (item,) = owner.status().held
    assert (item.id, item.code, item.advice) == (bad.id, code, ADVICE[code])
    assert owner.left() == sorted([bad.entry, card.name])


def test_retrying_an_invalid_card_reads_its_deposit_again(owner, retenu):
    deposit = owner.add(essay("Bees"))
    (owner.home.exchange / f"{deposit.id}.json").write_text("{half a ca")
    assert "Invalid JSON" in retenu("run", code=1).out
    retenu("retry")
    retenu("run")
    assert (len(owner.notes()), owner.left()) == (1, [])


def test_a_stray_file_in_the_exchange_is_reported_and_can_be_dismissed(owner, retenu):
    (owner.home.exchange / "stray.json").write_text("{}")
    assert owner.kinds() == ["held"]
    retenu("dismiss", owner.status().held[0].id)
    assert (owner.kinds(), owner.left()) == (["dismissed"], [])
    assert (owner.archives()[0] / "card.json").read_text() == "{}"


@pytest.mark.parametrize(
    "change, code",
    [
        ({"format": 3}, "newer-format"),
        ({"file": "../../filer.toml"}, "corrupt"),
        ({"file": 7}, "corrupt"),
        ({"file": "a\0b"}, "corrupt"),
        ({"file": "gone.txt"}, "corrupt"),
        ({"at": "yesterday"}, "corrupt"),
        ({"at": "0001-01-01T00:00:00+14:00"}, "corrupt"),
        ({"at": "9999-12-31T23:59:59-12:00"}, "corrupt"),
    ],
)
def test_a_damaged_deposit_record_is_held(owner, change, code):
    record = owner.home.inbox / owner.add(essay("Bees")).entry / "deposit.json"
    record.write_text(json.dumps(json.loads(record.read_bytes()) | change))
    assert owner.kinds() == ["held"]
    assert owner.status().held[0].code == code


def test_a_missing_vault_is_not_made_and_filing_resumes_when_it_is_back(owner, tmp_path, clock):
    vault = tmp_path / "unmounted"
    owner.set(VAULT=vault)
    owner.add(essay("Bees"))
    owner.add(essay("Wasps"))
    told = [result for _ in range(7) for result in owner.run()]  # more than any other may try
    assert {result.kind for result in told} == {"waiting"}
    assert sum(result.is_new_failure for result in told) == 1
    item = owner.status().waiting[0]
    assert (item.code, item.advice) == ("destination-absent", ADVICE["destination-absent"])
    assert f"No such file or directory: '{vault}'" in item.message
    assert not owner.home.prepare().vault.exists()

    clock.now += 60
    assert owner.file(by_hand=False) == []
    vault.mkdir()
    assert [result.kind for result in owner.file(by_hand=False)] == ["filed", "filed"]


@pytest.mark.parametrize("folder", ["exchange", "notes", "archive"])
def test_a_folder_that_cannot_be_written_is_reported_in_the_systems_words(owner, retenu, folder):
    owner.add(essay("Bees"))
    (owner.root / folder).chmod(0o555)
    code, told = unprivileged(owner, "run")
    (owner.root / folder).chmod(0o755)
    assert code == 1
    for text in (told, retenu("status").out):
        assert f"permission: [Errno 13] Permission denied: '{owner.root / folder}" in text
        assert ADVICE["permission"] in text
    assert owner.notes() == []
    assert (owner.kinds(), owner.left()) == (["filed"], [])


@pytest.mark.parametrize("words", [["add", __file__], ["status"], ["run"]], ids=lambda w: w[0])
def test_an_inbox_that_cannot_be_used_is_reported_in_the_systems_words(owner, words):
    owner.home.inbox.chmod(0)
    code, told = unprivileged(owner, *words)
    owner.home.inbox.chmod(0o755)
    assert code == 1
    assert f"permission: [Errno 13] Permission denied: '{owner.home.inbox}'" in told
