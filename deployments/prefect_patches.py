"""Closes the ways in which Prefect's client would load code that its server names.

This leans on Prefect's internals. tests/service/test_pinning.py tries each way.
"""

import json
from typing import Any

import prefect.results
from prefect.client.base import PrefectResponse


def distrust_the_server() -> None:
    # A state's data names a module, which is imported as soon as the state is parsed.
    replace_in(PrefectResponse, "json", _json_without_results)
    # A default result storage is a block, whose class and settings the server chooses.
    replace_in(prefect.results, "_read_server_default_result_storage_block_id", lambda: None)
    replace_in(prefect.results, "_aread_server_default_result_storage_block_id", _nothing)


def replace_in(owner: object, name: str, value: object) -> None:
    getattr(owner, name)  # fail loudly if Prefect has moved it
    setattr(owner, name, value)


def _json_without_results(response: PrefectResponse, **options: Any) -> Any:
    return json.loads(response.content, object_hook=_without_result, **options)


def _without_result(value: dict[str, Any]) -> dict[str, Any]:
    if "data" in value and ("state_details" in value or "type" in value):
        value["data"] = None
    return value


async def _nothing() -> None:
    return None
