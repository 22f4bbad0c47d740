"""Reads prefect.yaml, and refuses what retenu would not honour. It imports no Prefect.

The file in the package defines the deployments. A file of the same shape in the home, which an
upgrade leaves alone, may give them schedules, tags and descriptions.
"""

from collections.abc import Collection
from importlib.resources import files
from pathlib import Path
from typing import Any

import yaml

from retenu.settings import SIDES
from retenu.system.errors import Code, Failure
from retenu.system.text import one_line

Definition = dict[str, Any]

_TOP_KEYS = ("name", "prefect-version", "definitions", "deployments")
_FIXED_KEYS = ("name", "work_pool", "entrypoint", "parameters", "concurrency_limit")
_EDITABLE_KEYS = ("schedules", "tags", "description")
_SCHEDULE_KEYS = {
    "cron": ("day_or",),
    "interval": ("anchor_date",),
    "rrule": (),
}


def load(root: Path) -> dict[str, Definition]:
    """The deployments by their full names, such as `reader/drain`."""
    packaged = Path(str(files("retenu") / "prefect.yaml")).resolve()
    definitions, own = _read(packaged), root / "prefect.yaml"
    if own.exists() or own.is_symlink():
        for name, changes in _read(own).items():
            if name not in definitions:
                raise _refusal(own, f"{name} is not one of {', '.join(definitions)}")
            for key in _FIXED_KEYS:
                if key in changes and changes[key] != definitions[name].get(key, {}):
                    raise _refusal(own, f"{name}: `{key}` cannot be changed")
            definitions[name] |= changes
    return definitions


def of_side(root: Path, side: str) -> list[Definition]:
    return [each for each in load(root).values() if each["work_pool"]["name"] == side]


def _read(path: Path) -> dict[str, Definition]:
    definitions: dict[str, Definition] = {}
    try:
        project = _honoured(yaml.safe_load(path.read_bytes()) or {}, _TOP_KEYS, "the file")
        for entry in _list(project, "deployments", "the file"):
            name, definition = _deployment(entry)
            if name in definitions:
                raise ValueError(f"{name} is there twice")
            definitions[name] = definition
    except (OSError, ValueError, RecursionError, yaml.YAMLError) as error:
        raise _refusal(path, str(error)) from None
    return definitions


def _deployment(entry: Any) -> tuple[str, Definition]:
    try:
        side = entry["work_pool"]["name"]
        name = f"{side}/{entry['name']}"
    except (KeyError, TypeError):
        raise ValueError("each deployment needs `name` and `work_pool: {name: …}`") from None
    if side not in SIDES:
        raise ValueError(f"{name}: the work pool must be {' or '.join(SIDES)}")
    definition = _honoured(entry, _FIXED_KEYS + _EDITABLE_KEYS, name)
    definition["work_pool"] = _honoured(entry["work_pool"], ["name"], f"{name}'s work_pool")
    if "concurrency_limit" in definition:
        keys = ("limit", "collision_strategy")
        _honoured(definition["concurrency_limit"], keys, f"{name}'s concurrency_limit")
    if definition.get("entrypoint") not in (None, f"retenu.flows.{side}.{side}"):
        raise ValueError(f"{name}: `entrypoint` cannot be changed")
    if not isinstance(definition.get("description", ""), str):
        raise ValueError(f"{name}: `description` must be text")
    if not all(isinstance(tag, str) for tag in _list(definition, "tags", name)):
        raise ValueError(f"{name}: each tag must be text; put it in quotes")
    if "schedules" in definition:
        schedules = _list(definition, "schedules", name)
        definition["schedules"] = [_schedule(each, f"{name}'s schedule") for each in schedules]
    return name, definition


def _schedule(entry: Any, where: str) -> dict[str, Any]:
    kinds = [kind for kind in _SCHEDULE_KEYS if isinstance(entry, dict) and entry.get(kind)]
    if len(kinds) != 1:
        raise ValueError(f"{where} needs exactly one of {', '.join(_SCHEDULE_KEYS)}")
    keys = (kinds[0], *_SCHEDULE_KEYS[kinds[0]], "timezone", "active", "slug")
    return _honoured(entry, keys, where)


def _honoured(entry: Any, keys: Collection[str], where: str) -> dict[str, Any]:
    """Other keys pass only if they are empty, as in the file that `prefect init` writes."""
    if not isinstance(entry, dict):
        raise ValueError(f"{where} must be a mapping of keys to values")
    for key, value in entry.items():
        if key not in keys and value not in (None, [], {}):
            raise ValueError(f"{where}: `{key}` is not honoured, only {', '.join(keys)}")
    return {key: value for key, value in entry.items() if key in keys and value is not None}


def _list(entry: dict[str, Any], key: str, where: str) -> list[Any]:
    value = entry.get(key, [])
    if not isinstance(value, list):
        raise ValueError(f"{where}: `{key}` must be a list")
    return value


def _refusal(path: Path, why: str) -> Failure:
    return Failure(Code.BAD_SETTING, f"{path}: {one_line(why, 300)}")
