"""The automation that tells the owner of each Failed or Crashed run of one side."""

from datetime import UTC, datetime, timedelta
from uuid import UUID

from prefect.blocks.notifications import CustomWebhookNotificationBlock
from prefect.client.orchestration import PrefectClient
from prefect.exceptions import ObjectNotFound

from retenu.deployments.automation import automation
from retenu.spool.checkup import Check
from retenu.spool.settings import Settings

_ON_ITS_WAY = timedelta(seconds=15)
_DELIVERED = "prefect.automation.action.executed"


async def register(client: PrefectClient, side: str, settings: Settings) -> bool:
    """False if ALERT_BLOCK names a block that does not exist yet."""
    blocks = [await _webhook(client, side, settings.alert_url)] if settings.alert_url else []
    named = await _find(client, settings.alert_block) if settings.alert_block else None
    blocks += [named] if named else []
    name = _name(side)
    existing = await client.read_automations_by_name(name)
    if blocks and existing:
        await client.update_automation(existing.pop(0).id, automation(name, side, blocks))
    elif blocks:
        await client.create_automation(automation(name, side, blocks))
    for unwanted in existing:
        await client.delete_automation(unwanted.id)
    return bool(named or not settings.alert_block)


async def check(client: PrefectClient, side: str) -> Check:
    """An alert that Prefect could not deliver leaves only a trigger with no action after it."""
    name = f"{side}'s alerts"
    found = await client.read_automations_by_name(_name(side))
    if not found:
        return Check(name, True, "none are sent: set ALERT_URL, or ALERT_BLOCK to a block's name")
    wanted = {
        "event": {"name": [_DELIVERED, "prefect.automation.triggered"]},
        "resource": {"id": [f"prefect.automation.{found[0].id}"]},
    }
    answer = await client.request("POST", "/events/filter", json={"filter": wanted, "limit": 1})
    for last in answer.json()["events"]:
        ok = last["event"] == _DELIVERED
        if not ok and datetime.now(UTC) - datetime.fromisoformat(last["occurred"]) < _ON_ITS_WAY:
            return Check(name, True, "one is being sent")
        fate = "was delivered" if ok else "could not be delivered: check the address or the block"
        return Check(name, ok, f"the last one, at {last['occurred'][:16]} UTC, {fate}")
    return Check(name, True, "set up; none was sent lately")


def _name(side: str) -> str:
    return f"retenu: alert on the {side}'s failures"


async def _webhook(client: PrefectClient, side: str, url: str) -> UUID:
    payload = {"subject": "{{subject}}", "body": "{{body}}", "text": "{{subject}}\n{{body}}"}
    # As a secret, which the UI masks: such an address often holds a key.
    fields = {"name": "retenu", "url": "{{ url }}", "secrets": {"url": url}, "json_data": payload}
    block = CustomWebhookNotificationBlock.model_validate(fields)
    return await block.asave(f"retenu-{side}", overwrite=True, client=client)


async def _find(client: PrefectClient, slug: str) -> UUID | None:
    type, name = slug.split("/")
    try:
        return (await client.read_block_document_by_name(name, type, include_secrets=False)).id
    except ObjectNotFound:
        return None
