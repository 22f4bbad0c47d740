"""What prefect.yaml may say, and what `doctor` finds with no server."""

import pytest

from retenu.service import definitions
from retenu.system.errors import Failure
from support.owner import Owner

DRAIN = "deployments:\n- name: drain\n  work_pool: {name: filer}\n"


def test_there_is_no_schedule_by_default(tmp_path):
    found = definitions.load(tmp_path)
    assert list(found) == ["reader/drain", "reader/transcribe", "reader/summarise", "filer/drain"]
    assert not any(each.get("schedules") for each in found.values())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_homes_file_adds_to_one_deployment(tmp_path, encoding):
    expected = definitions.load(tmp_path)
    expected["filer/drain"] |= {"tags": ["été"], "schedules": [{"cron": "0 7 * * *"}]}
    text = f"build:\n{DRAIN}  version:\n  tags: [été]\n  schedules: [{{cron: 0 7 * * *}}]\n"
    (tmp_path / "prefect.yaml").write_text(text, encoding, newline="\r\n")
    assert definitions.load(tmp_path) == expected


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("pull: [{step: {}}]", "`pull` is not honoured"),
        ("- a list", "must be a mapping"),
        ("deployments: [", "line 1"),
        ("deployments: [drain]", "needs `name`"),
        (DRAIN + "  paused: true", "`paused` is not honoured"),
        (DRAIN + "  triggers: [{type: event}]", "`triggers` is not honoured"),
        (DRAIN + "  entrypoint: other.flow", "`entrypoint` cannot be changed"),
        (DRAIN + "  parameters: {slow: true}", "`parameters` cannot be changed"),
        (DRAIN + "  concurrency_limit: {limit: 2}", "`concurrency_limit` cannot be changed"),
        (DRAIN + "  tags: daily", "`tags` must be a list"),
        (DRAIN + "  schedules: [{every: 5}]", "exactly one of cron"),
        (DRAIN + "  schedules: [{interval: 5, parameters: {a: 1}}]", "`parameters` is not"),
        (DRAIN.replace("filer", "filer, job_variables: {a: 1}"), "`job_variables` is not"),
        (DRAIN.replace("filer", "other"), "must be reader or filer"),
        (DRAIN.replace("drain", "other"), "filer/other is not one of"),
        (DRAIN + DRAIN.removeprefix("deployments:\n"), "there twice"),
    ],
)
def test_what_would_not_be_honoured_is_refused(tmp_path, text, named):
    (tmp_path / "prefect.yaml").write_text(text)
    with pytest.raises(Failure, match=named) as refusal:
        definitions.load(tmp_path)
    assert str(tmp_path / "prefect.yaml") in refusal.value.message


def test_doctor_and_up_name_a_refused_key_and_doctor_an_unusable_sources_folder(tmp_path):
    owner = Owner(tmp_path / "home")
    (owner.root / "prefect.yaml").write_text(DRAIN + "  version: two")
    (owner.home.vault / "sources").write_text("A file, in which not even root can make another.")
    (report,) = owner.json("doctor", code=1)
    faults = {check["name"]: check["detail"] for check in report["checks"] if not check["ok"]}
    assert "sources" in faults["destination"]
    assert "`version` is not honoured" in faults["prefect.yaml"]
    refused = owner.cli("up", code=None, timeout=60)
    assert refused.returncode and "`version` is not honoured" in refused.stderr
