import grp
import json
import os
import pwd
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from retenu.cli import doctor
from retenu.doctor import ask_worker, checks
from retenu.home import Home
from support.owner import eventually


def faults(owner, code):
    (report,) = owner.json("doctor", code=code)
    assert all(list(check) == ["name", "ok", "detail"] for check in report["checks"])
    return {check["name"]: check["detail"] for check in report["checks"] if not check["ok"]}


def test_a_stopped_service_is_no_fault(owner):
    assert faults(owner, 0) == {}


def test_real_writes_find_a_folder_that_cannot_be_used(owner, tmp_path):
    owner.set(VAULT=tmp_path / "unmounted")
    shutil.rmtree(owner.home.exchange)
    owner.home.exchange.touch()
    found = faults(owner, 1)
    assert "Not a directory" in found["reader writes in the exchange"]
    assert "No such file or directory" in found["destination"]


def test_a_bad_setting_is_a_fault(owner):
    (owner.root / "reader.toml").write_text("PORT = 'soon'")
    assert "PORT must be a port number" in faults(owner, 1)["settings"]


def test_a_group_that_the_account_has_and_the_process_lacks_is_caught(monkeypatch):
    account = next(each for each in pwd.getpwall() if each.pw_uid)
    monkeypatch.setattr(os, "geteuid", lambda: account.pw_uid)
    monkeypatch.setattr(os, "getegid", lambda: 2**31)
    monkeypatch.setattr(os, "getgroups", list)
    _, ok, detail, _ = checks.groups("filer")
    assert not ok
    assert f"the group {grp.getgrgid(account.pw_gid).gr_name}" in detail
    assert f"systemctl restart user@{account.pw_uid}" in detail
    monkeypatch.setattr(os, "getgroups", lambda: os.getgrouplist(account.pw_name, account.pw_gid))
    assert checks.groups("filer").ok


def test_a_worker_that_watches_another_inbox_is_a_fault(owner, tmp_path):
    home = owner.home
    elsewhere = Home.of(replace(owner.settings, inbox=tmp_path))
    for workers_home, is_same in ((home, True), (elsewhere, False)):
        with ThreadPoolExecutor(1) as thread:
            asking = thread.submit(list, doctor._ask_running_worker("reader", home))
            eventually(lambda: os.listdir(home.requests))
            rights = [checks.can_read("reader", workers_home.inbox, "the inbox")]
            ask_worker.answer_if_asked(workers_home, "reader", rights.copy)
        results = {check.name: check.ok for check in asking.result()}
        assert results == {"reader's worker": True, "reader reads the inbox": is_same}


def test_the_answer_of_a_worker_from_before_an_upgrade_is_read(owner):
    answer = ["doctor.reader.9", [["reader's groups", True, "all"]]]
    (owner.home.state("reader") / "doctor.json").write_text(json.dumps(answer))
    found = ask_worker.ask(owner.home, "reader", seconds=5)
    assert (found.checks, found.inbox) == ([ask_worker.Check("reader's groups", True, "all")], None)
