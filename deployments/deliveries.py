"""Where the last alert arrived, as Prefect's events tell it.

A refused alert may leave no event of its own, so a destination counts as reached only when an
"executed" event names its block.
"""

from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

import anyio
from prefect.client.orchestration import PrefectClient
from prefect.events.schemas.automations import Automation

_MAX_DELIVERY_TIME = timedelta(seconds=15)
_TRIGGERED = "prefect.automation.triggered"
_EXECUTED = "prefect.automation.action.executed"
_BLOCK = "prefect.block-document."


async def last_alert(
    client: PrefectClient, automation: Automation, destinations: dict[UUID, str]
) -> tuple[bool, str]:
    """Whether it reached every destination, and a sentence. Waits for one that is on its way."""
    triggers = await _events(client, automation, _TRIGGERED, limit=1)
    if not triggers:
        return True, "set up; none was sent lately"
    sent = datetime.fromisoformat(triggers[0]["occurred"])
    reached = await _blocks_reached(client, automation, sent)
    while destinations.keys() - reached and abs(datetime.now(UTC) - sent) < _MAX_DELIVERY_TIME:
        await anyio.sleep(1)
        reached = await _blocks_reached(client, automation, sent)
    missed = [setting for block, setting in destinations.items() if block not in reached]
    last = f"the last one, at {sent:%Y-%m-%d %H:%M} UTC,"
    if not missed:
        return True, f"{last} was delivered"
    if reached and await _changed_since(client, automation, sent):
        return (
            True,
            f"{last} was delivered; none was sent to {' or '.join(missed)} since it changed",
        )
    advice = "Check the address or the block; the next alert that arrives clears this"
    return False, f"{last} could not be delivered to {' or '.join(missed)}. {advice}"


async def _blocks_reached(
    client: PrefectClient, automation: Automation, since: datetime
) -> set[UUID]:
    return {
        UUID(related["prefect.resource.id"].removeprefix(_BLOCK))
        for event in await _events(client, automation, _EXECUTED, limit=20)
        if datetime.fromisoformat(event["occurred"]) >= since
        for related in event["related"]
        if related["prefect.resource.id"].startswith(_BLOCK)
    }


async def _changed_since(client: PrefectClient, automation: Automation, when: datetime) -> bool:
    # The client's own model of an automation leaves this field out.
    answer = await client.request("GET", "/automations/{id}", path_params={"id": automation.id})
    return datetime.fromisoformat(answer.json()["updated"]) > when


async def _events(
    client: PrefectClient, automation: Automation, name: str, limit: int
) -> list[dict[str, Any]]:
    """The newest first."""
    wanted = {
        "event": {"name": [name]},
        "resource": {"id": [f"prefect.automation.{automation.id}"]},
    }
    answer = await client.request("POST", "/events/filter", json={"filter": wanted, "limit": limit})
    return list(answer.json()["events"])
