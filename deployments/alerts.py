"""The automation that tells the owner of each Failed or Crashed run of one side."""

from uuid import UUID

from prefect.blocks.notifications import CustomWebhookNotificationBlock
from prefect.client.orchestration import PrefectClient
from prefect.events.schemas.automations import AutomationCore
from prefect.exceptions import ObjectNotFound

from retenu.spool.settings import Settings

_BODY = "{{ flow_run.state.message }}\n`retenu status` says what to do."


async def register(client: PrefectClient, side: str, settings: Settings) -> bool:
    """False if ALERT_BLOCK names a block that does not exist yet."""
    blocks = [await _webhook(client, side, settings.alert_url)] if settings.alert_url else []
    named = await _find(client, settings.alert_block) if settings.alert_block else None
    blocks += [named] if named else []
    name = f"retenu: alert on the {side}'s failures"
    existing = await client.read_automations_by_name(name)
    if blocks and existing:
        await client.update_automation(existing.pop(0).id, _automation(name, side, blocks))
    elif blocks:
        await client.create_automation(_automation(name, side, blocks))
    for unwanted in existing:
        await client.delete_automation(unwanted.id)
    return bool(named or not settings.alert_block)


def _automation(name: str, side: str, blocks: list[UUID]) -> AutomationCore:
    trigger = {
        "type": "event",
        "posture": "Reactive",
        "threshold": 1,
        "expect": ["prefect.flow-run.Failed", "prefect.flow-run.Crashed"],
        "match_related": {"prefect.resource.role": "flow", "prefect.resource.name": side},
        "for_each": ["prefect.resource.id"],
    }
    subject = f"retenu: the {side}'s run " + "{{ flow_run.state.name | lower }}"
    actions = [
        {"type": "send-notification", "block_document_id": id, "subject": subject, "body": _BODY}
        for id in blocks
    ]
    return AutomationCore.model_validate({"name": name, "trigger": trigger, "actions": actions})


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
