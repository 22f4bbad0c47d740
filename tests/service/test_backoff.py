"""When a sensor starts a run, with no server and no clock."""

import pytest

from retenu.deployments.backoff import Action, Backoff, WorkState


def test_no_work_starts_no_run():
    assert Backoff().decide(set(), now=1000) is Action.WAIT
    assert Backoff().decide(set(), now=1000, still_changing=True) is Action.RESCAN_SOON


def test_unchanged_work_waits_four_times_longer_after_each_run_up_to_five_minutes():
    backoff, starts = Backoff(), []
    for now in range(1000):
        if backoff.decide({"a"}, now) is Action.START_RUN:
            starts.append(now)
            backoff.record_run({"a"}, now)
    assert starts == [0, 1, 5, 21, 85, 341, 641, 941]


def test_a_short_delay_is_not_overslept_and_a_long_one_is_not_polled():
    backoff = Backoff()
    actions = []
    for _ in range(3):
        backoff.record_run({"a"}, now=0)
        actions.append(backoff.decide({"a"}, now=0.5))
    assert actions == [Action.RESCAN_SOON, Action.RESCAN_SOON, Action.WAIT]


@pytest.mark.parametrize(
    ("work", "now", "state"),
    [
        ({"a", "b"}, 299, WorkState.BACKING_OFF),
        ({"a"}, 299, WorkState.BACKING_OFF),
        ({"a"}, 300, WorkState.DUE_AGAIN),
        ({"a", "c"}, 0, WorkState.NEW),
        (set(), 300, WorkState.NONE),
    ],
)
def test_after_a_failed_run_only_new_work_starts_one_within_five_minutes(work, now, state):
    backoff = Backoff()
    backoff.record_run({"a", "b"}, now=0, failed=True)
    assert backoff.state(work, now) is state
    starts = state in (WorkState.NEW, WorkState.DUE_AGAIN)
    assert (backoff.decide(work, now) is Action.START_RUN) == starts


def test_new_work_resets_the_delay():
    backoff = Backoff()
    backoff.record_run({"a"}, now=0, failed=True)
    backoff.record_run({"a", "b"}, now=10)
    assert backoff.state({"a"}, now=11) is WorkState.DUE_AGAIN
