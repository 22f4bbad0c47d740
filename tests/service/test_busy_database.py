"""Writes reach Prefect's server one at a time, and nothing else waits for them."""

import anyio
import pytest

from retenu.service.busy_database import OneWriteAtATime

WRITE = {"method": "POST", "path": "/api/flow_runs/1/set_state"}


def overlaps_a_write(second, first_hangs=False):
    """Whether `second` is handled before a write that came just before it has ended."""
    first, steps = dict(WRITE), []

    async def main():
        second_began = anyio.Event()

        async def app(scope, receive, send):
            if scope is first:
                await (second_began.wait() if first_hangs else anyio.wait_all_tasks_blocked())
                steps.append("first ended")
            else:
                steps.append("second began")
                second_began.set()

        server = OneWriteAtATime(app)
        with anyio.fail_after(30):
            async with anyio.create_task_group() as requests:
                requests.start_soon(server, first, None, None)
                requests.start_soon(server, second, None, None)

    anyio.run(main)
    return steps == ["second began", "first ended"]


@pytest.mark.parametrize("method", ["POST", "PATCH", "PUT", "DELETE"])
def test_a_write_waits_for_the_one_before_it(method):
    assert not overlaps_a_write({"method": method, "path": "/api/flow_runs/2"})


@pytest.mark.parametrize(
    "scope",
    [
        {"method": "GET", "path": "/api/flow_runs/2"},
        {"method": "POST", "path": "/api/flow_runs/filter"},
        {"method": "POST", "path": "/api/ui/flows/next-runs"},
        {"method": "POST", "path": "/api/events/count-by/day"},
        {"type": "websocket", "path": "/api/events/in"},
        {"type": "lifespan"},
    ],
)
def test_nothing_else_waits(scope):
    assert overlaps_a_write(scope)


def test_a_write_that_hangs_does_not_stop_the_next():
    assert overlaps_a_write(dict(WRITE), first_hangs=True)


def test_a_write_that_fails_lets_the_next_one_in():
    async def failing(scope, receive, send):
        raise ValueError(scope["path"])

    async def main():
        server = OneWriteAtATime(failing)
        for _ in range(2):  # a lock that was kept would raise RuntimeError the second time
            with pytest.raises(ValueError, match="set_state"):
                await server(WRITE, None, None)

    anyio.run(main)
