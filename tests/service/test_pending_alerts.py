"""How new failures are batched into alerts."""

from retenu.flows.pending_alerts import PendingAlerts


def test_a_flood_of_failures_is_a_few_alerts_with_each_failure_once(tmp_path):
    batches, lines = [], [f"failure {number}" for number in range(1000)]
    with PendingAlerts(tmp_path / "pending", lambda batch: batches.append(batch) or True) as alerts:
        for line in lines:
            alerts.add(line)
    assert len(batches) <= 3
    assert [line for batch in batches for line in batch] == lines
    assert not (tmp_path / "pending").exists()


def test_what_the_server_did_not_take_is_sent_by_the_next_run(tmp_path):
    with PendingAlerts(tmp_path / "pending", lambda _: False) as alerts:
        alerts.add("unheard")
    batches = []
    with PendingAlerts(tmp_path / "pending", lambda batch: batches.append(batch) or True):
        pass
    assert batches == [["unheard"]]
