"""An error code that this version does not know is shown, with its message."""

import json

from retenu.spool.failure_records import FailureRecord, FailureRecords
from retenu.system.errors import Code, Failure


def test_a_failure_keeps_an_unknown_code_in_its_message():
    failure = Failure("gone-fishing", "back at five", temporary=True)
    assert (failure.code, failure.temporary) == (Code.CRASHED, True)
    assert str(failure) == "crashed: unknown error code gone-fishing: back at five"


def test_a_step_that_reports_an_unknown_code_keeps_its_message():
    from retenu.sandbox.step import _checked_failure

    sent = {"code": "gone\x1b-fishing", "message": "back at five", "temporary": False}
    failure = _checked_failure(sent | {"retry_after": 0})
    assert failure.message == "unknown error code gone-fishing: back at five"


def test_an_old_record_with_an_unknown_code_is_shown_and_can_be_retried(owner, retenu):
    deposit = owner.add("A thought about bees.")
    record = FailureRecord(attempts=1, held=True, code="gone-fishing", message="back at five")
    FailureRecords(owner.home.failures("reader")).save(deposit.id, record)
    assert "gone-fishing: back at five" in retenu("status").out
    assert "back at five" in retenu("digest").out
    (held,) = json.loads(retenu("status", "--json").out)["held"]
    assert held["code"] == "gone-fishing"
    assert "1 held" in retenu("run").err
    retenu("retry")
    assert "1 filed" in retenu("run").out
