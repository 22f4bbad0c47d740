"""The Prefect event on which a side's automation sends an alert."""

import httpx
from prefect.context import FlowRunContext
from prefect.events import Event

from retenu.tasks.redact import first_lines

ALERT_EVENT = "retenu.flow-run.new-failures"


def send_alert(context: FlowRunContext, lines: list[str]) -> bool:
    """Returns whether the server accepted the event, which `emit_event` would not tell."""
    run, flow = context.flow_run, context.flow
    assert run
    assert flow
    event = Event.model_validate(
        {
            "event": ALERT_EVENT,
            "resource": {
                "prefect.resource.id": f"prefect.flow-run.{run.id}",
                "prefect.resource.name": run.name,
            },
            "related": [
                {
                    "prefect.resource.id": f"prefect.flow.{run.flow_id}",
                    "prefect.resource.role": "flow",
                    "prefect.resource.name": flow.name,
                }
            ],
            "payload": {"message": first_lines(lines)},
        }
    )
    try:
        context.client.request("POST", "/events", json=[event.model_dump(mode="json")])
    except httpx.HTTPError:
        return False
    return True
