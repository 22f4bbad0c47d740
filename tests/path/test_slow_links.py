import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from retenu.spool.drain import scheduler
from retenu.spool.drain.lane import Job
from support.owner import eventually
from support.web import essay, page


@pytest.mark.parametrize("fresh", ["file", "link"])
def test_links_that_hang_delay_no_other_deposit(owner, web, monkeypatch, fresh):
    monkeypatch.setattr(scheduler, "STALLED_SECONDS", 0.1 if fresh == "link" else 3600)
    release = threading.Event()

    def hang(request):
        release.wait(90)
        return 404, {}, b""

    for number in range(6):
        owner.add_link(web.serve(f"/{number}", hang))
    with ThreadPoolExecutor(1) as thread:
        thread.submit(owner.read)
        try:
            eventually(lambda: len(web.requests) >= 4)
            url = web.serve("/fresh", page("Fresh"))
            deposit = owner.add(essay("Fresh")) if fresh == "file" else owner.add_link(url)
            eventually(lambda: list(owner.home.exchange.glob(f"{deposit.id}*")), 30)
        finally:
            release.set()


def link(number, site=None):
    return Job(str(number), "", None, "", None, 0, site=site, downloads=True)


def test_links_to_many_sites_leave_one_place_for_a_fresh_deposit():
    order, listed = (
        scheduler.Scheduler(concurrency=4),
        [link(*each) for each in enumerate("aabcde")],
    )
    order.refill(listed)
    assert [job.site for job in iter(order.next, None)] == ["a", "b", "c"]
    order.refill([*listed, link("fresh")])
    assert list(iter(order.next, None)) == [link("fresh")]


def test_stalled_links_are_limited_in_number_and_leave_files_their_places(monkeypatch):
    monkeypatch.setattr(scheduler, "STALLED_SECONDS", 0)
    order = scheduler.Scheduler(concurrency=4)
    files = [Job(f"file {number}", "", None, "", None, 0) for number in range(9)]
    order.refill([*map(link, range(99)), *files])
    assert [job.downloads for job in iter(order.next, None)] == [True] * 64 + [False] * 4
