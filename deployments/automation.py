"""Which events of a side send an alert, and what the alert says."""

from uuid import UUID

from prefect.events.schemas.automations import AutomationCore

_BODY = "{{ flow_run.state.message }}\n`retenu status` says what to do."


def automation(name: str, side: str, blocks: list[UUID]) -> AutomationCore:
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
