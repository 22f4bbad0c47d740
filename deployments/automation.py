"""Which events of a side send an alert, and what the alert says."""

from uuid import UUID

from prefect.events.schemas.automations import AutomationCore

from retenu.flows.alert_event import ALERT_EVENT
from retenu.system.invocation import runnable

# A Failed run sends nothing itself: its new failures were sent as they happened.
_CRASHED = "prefect.flow-run.Crashed"
_IF_CRASHED = "{% if event.event == '" + _CRASHED + "' %}"
_BODY = (
    _IF_CRASHED + "Run: {{ event.resource['prefect.resource.name'] }}\n"
    "{{ event.resource['prefect.state-message'] }}"
    "{% else %}{{ event.payload.message }}{% endif %}"
)


def automation(name: str, side: str, blocks: list[UUID]) -> AutomationCore:
    trigger = {
        "type": "event",
        "posture": "Reactive",
        "threshold": 1,
        "expect": [ALERT_EVENT, _CRASHED],
        "match_related": {"prefect.resource.role": "flow", "prefect.resource.name": side},
        "for_each": ["prefect.resource.id"],
    }
    subject = f"retenu: the {side}'s run {_IF_CRASHED}" + "crashed{% else %}failed{% endif %}"
    body = f"{_BODY}\n" + runnable("`retenu status` says what to do.")
    actions = [
        {"type": "send-notification", "block_document_id": id, "subject": subject, "body": body}
        for id in blocks
    ]
    return AutomationCore.model_validate({"name": name, "trigger": trigger, "actions": actions})
