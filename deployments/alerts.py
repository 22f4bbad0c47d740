"""Keeps a side's automation bound to the blocks that ALERT_URL and ALERT_BLOCK name."""

from typing import Any
from uuid import UUID

from prefect.blocks.notifications import CustomWebhookNotificationBlock
from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.objects import BlockDocument
from prefect.events.schemas.automations import Automation, AutomationCore
from prefect.exceptions import ObjectNotFound

from retenu.deployments import deliveries
from retenu.deployments.automation import automation
from retenu.doctor.ask_worker import Check
from retenu.settings import Settings


class Alerts:
    def __init__(self, side: str, settings: Settings) -> None:
        self.side, self.url, self.block = side, settings.alert_url, settings.alert_block
        self.name = f"retenu: alert on the {side}'s failures"
        self._destinations: dict[UUID, str] = {}  # for each block, the setting that names it
        self._block_fault = ""

    async def register(self, client: PrefectClient) -> list[str]:
        """Apply the settings, over any edit of the automation. Returns lines for the owner."""
        if self.url:
            await self._save_webhook(client)
        await self._find_destinations(client)
        await self._save_automation(client, await client.read_automations_by_name(self.name))
        return [f"warning: {self._block_fault}"] if self._block_fault else []

    async def repair(self, client: PrefectClient) -> list[str]:
        """Follow a block or an automation that was deleted or made. Returns lines for the owner."""
        if not (self.url or self.block):
            return []
        known_fault = self._block_fault
        await self._find_destinations(client)
        lines = (
            [f"warning: {self._block_fault}"] if self._block_fault not in ("", known_fault) else []
        )
        existing = await client.read_automations_by_name(self.name)
        actions = existing[0].actions if existing else []
        if {getattr(x, "block_document_id", None) for x in actions} != self._destinations.keys():
            await self._save_automation(client, existing)
            if self._destinations:
                names = " and ".join(self._destinations.values()).replace("ALERT_BLOCK ", "")
                lines.append(f"the {self.side}'s alerts now go to {names}")
        return lines

    async def check(self, client: PrefectClient) -> Check:
        name = f"{self.side}'s alerts"
        if not (self.url or self.block):
            return Check(
                name, True, "none are sent: set ALERT_URL, or ALERT_BLOCK to a block's name"
            )
        faults, detail = [self._block_fault] if self._block_fault else [], ""
        for found in (await client.read_automations_by_name(self.name))[:1]:
            if not found.enabled:
                faults.append(f'the automation "{self.name}" is off: turn it on in the Prefect UI')
            delivered, detail = await deliveries.last_alert(client, found, self._destinations)
            if not delivered:
                faults.append(detail)
        return Check(name, not faults, "; ".join(faults) or detail)

    async def _find_destinations(self, client: PrefectClient) -> None:
        destinations, fault = {}, ""
        if self.url:
            webhook = await _find(client, f"custom-webhook/retenu-{self.side}")
            destinations[webhook.id if webhook else await self._save_webhook(client)] = "ALERT_URL"
        if self.block:
            block = await _find(client, self.block)
            if not block:
                fault = f"no alert until Prefect has a block {self.block}, which ALERT_BLOCK names"
            elif block.block_schema and "notify" not in block.block_schema.capabilities:
                fault = f"ALERT_BLOCK {self.block} is not a notification block: name one that is"
            else:
                destinations[block.id] = f"ALERT_BLOCK {self.block}"
        self._destinations, self._block_fault = destinations, fault

    async def _save_automation(self, client: PrefectClient, existing: list[Automation]) -> None:
        kept = existing[:1] if self._destinations else []
        if self._destinations:
            wanted = automation(self.name, self.side, list(self._destinations))
            if not kept:
                await client.create_automation(wanted)
            # A needless update would make the last alert look older than its destinations.
            elif _behaviour(kept[0]) != _behaviour(wanted):
                wanted.enabled = kept[0].enabled
                await client.update_automation(kept[0].id, wanted)
        for unwanted in existing[len(kept) :]:
            await client.delete_automation(unwanted.id)

    async def _save_webhook(self, client: PrefectClient) -> UUID:
        payload = {"subject": "{{subject}}", "body": "{{body}}", "text": "{{subject}}\n{{body}}"}
        # As a secret, which the UI masks: such an address often holds a key.
        secrets = {"url": self.url}
        fields = {"name": "retenu", "url": "{{ url }}", "secrets": secrets, "json_data": payload}
        block = CustomWebhookNotificationBlock.model_validate(fields)
        return await block.asave(f"retenu-{self.side}", overwrite=True, client=client)


def _behaviour(automation: AutomationCore) -> dict[str, Any]:
    return automation.model_dump(include={"trigger", "actions"})


async def _find(client: PrefectClient, slug: str) -> BlockDocument | None:
    type, name = slug.split("/")
    try:
        return await client.read_block_document_by_name(name, type, include_secrets=False)
    except ObjectNotFound:
        return None
