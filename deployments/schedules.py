"""A deployment's schedules: those of prefect.yaml, and those that the owner made in Prefect."""

from datetime import UTC, datetime
from typing import Any

from prefect.client.schemas.actions import DeploymentScheduleCreate
from prefect.client.schemas.objects import DeploymentSchedule
from prefect.client.schemas.schedules import CronSchedule, IntervalSchedule, RRuleSchedule
from pydantic import ValidationError

from retenu.service.definitions import Definition
from retenu.system.errors import Code, Failure

# Marks the schedules of the file, so that one removed from it is removed from Prefect too.
_SLUG_PREFIX = "prefect-yaml-"
# Prefect would count from each start, so a long interval might never elapse on a laptop.
_DEFAULT_ANCHOR = datetime(2024, 1, 1, tzinfo=UTC)


def from_file(definition: Definition) -> list[DeploymentScheduleCreate]:
    where = f"prefect.yaml: {definition['work_pool']['name']}/{definition['name']}'s schedule"
    entries = enumerate(definition.get("schedules", []), 1)
    try:
        schedules = [_parse(entry, number) for number, entry in entries]
    except ValidationError as error:
        first = error.errors()[0]
        raise Failure(Code.BAD_SETTING, f"{where}: {first['input']!r}: {first['msg']}") from None
    if len({each.slug for each in schedules}) < len(schedules):
        raise Failure(Code.BAD_SETTING, f"{where}s need different slugs")
    return schedules


def made_in_prefect(existing: list[DeploymentSchedule]) -> list[DeploymentScheduleCreate]:
    """Registering a deployment replaces all its schedules, so these must be sent again."""
    return [
        DeploymentScheduleCreate(
            schedule=each.schedule, active=each.active, parameters=each.parameters, slug=each.slug
        )
        for each in existing
        if each.schedule and not (each.slug or "").startswith(_SLUG_PREFIX)
    ]


def _parse(entry: dict[str, Any], number: int) -> DeploymentScheduleCreate:
    timing = {key: value for key, value in entry.items() if key not in ("active", "slug")}
    fields: dict[str, Any] = {"slug": f"{_SLUG_PREFIX}{entry.get('slug', number)}"}
    if "active" in entry:  # otherwise a pause made in the UI is kept
        fields["active"] = entry["active"]
    if "cron" in timing:
        fields["schedule"] = CronSchedule(**timing)
    elif "rrule" in timing:
        fields["schedule"] = RRuleSchedule(**timing)
    else:
        fields["schedule"] = IntervalSchedule(**{"anchor_date": _DEFAULT_ANCHOR, **timing})
    return DeploymentScheduleCreate(**fields)
