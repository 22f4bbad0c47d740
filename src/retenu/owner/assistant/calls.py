"""Answers one call: checks its arguments, runs its tool, and logs it before anything is sent."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from pydantic import BaseModel, ValidationError

from retenu.owner.assistant.arguments import ReadArguments, RecentArguments, SearchArguments
from retenu.owner.assistant.config import Config
from retenu.owner.assistant.read_log import MAX_TEXT_LENGTH, Call
from retenu.owner.assistant.tools import Fields, Reply, ToolError, Tools
from retenu.owner.assistant.visible_text import visible
from retenu.owner.recall.meaning.similarity import Meaning
from retenu.system.errors import as_failure

Log = Callable[[Call], bool]  # returns whether the call is now in the log
_MAX_COMPLAINTS = 5


class Tool(NamedTuple):
    arguments: type[BaseModel]
    run: Callable[[Tools, Any], Reply]
    description: str
    sealed_description: str


TOOLS = {
    "search": Tool(
        SearchArguments,
        Tools.search,
        "Search what the user chose to keep: articles, documents, talks. Gives each matching note "
        "once, best first, with the passage that answers and its page, time or section.",
        "Search what the user chose to keep. Gives each matching note's link, best first.",
    ),
    "read": Tool(
        ReadArguments,
        Tools.read,
        "Read one note: its summary, key points and the user's highlights, then its source's text, "
        "a page at a time. For the next page, pass next_offset as offset.",
        "Give one note's date, its link, and the user's own reason and tags. Its text is sealed.",
    ),
    "recent": Tool(
        RecentArguments,
        Tools.recent,
        "List what the user kept lately, newest first.",
        "List what the user kept lately, newest first, with a link to each note.",
    ),
}


def answer(
    config: Config,
    log: Log,
    client: str,
    tool: str,
    arguments: Fields,
    meaning: Meaning | None = None,
) -> Fields:
    """The tool's structured result. Raises ToolError."""
    error = None
    try:
        reply = _run(config, meaning, tool, arguments)
    except ToolError as raised:
        reply, error = Reply({}, []), visible(str(raised), MAX_TEXT_LENGTH)
    asked = arguments.get("query") or arguments.get("id") or ""
    client, tool, query = (visible(str(text), MAX_TEXT_LENGTH) for text in (client, tool, asked))
    call = Call(
        client=client, tool=tool, query=query, ids=reply.ids, sealed=config.sealed, error=error
    )
    if not log(call):
        raise ToolError("This call cannot be logged, so it is refused. Is the disk full?")
    if error:
        raise ToolError(error)
    return reply.content


def _run(config: Config, meaning: Meaning | None, name: str, given: Fields) -> Reply:
    if name not in TOOLS:
        raise ToolError(f"There is no such tool. The tools are {', '.join(TOOLS)}.")
    tool = TOOLS[name]
    try:
        # Models often send null for an argument that they mean to leave out.
        arguments = tool.arguments.model_validate({k: v for k, v in given.items() if v is not None})
    except ValidationError as error:
        accepted = ", ".join(tool.arguments.model_fields)
        raise ToolError(f"{_complaints(error)}. The arguments of {name} are {accepted}.") from None
    try:
        return tool.run(Tools(config, meaning), arguments)
    except ToolError:
        raise
    except Exception as error:
        # The message may name an archive folder, and so a title: only its code is passed on.
        failure = as_failure(error)
        sys.stderr.write(f"retenu: {name} failed: {failure.code} ({type(error).__name__})\n")
        advice = "Ask the user to run `retenu verify`, then to restart this server."
        raise ToolError(f"The memory cannot be read ({failure.code}). {advice}") from None


def _complaints(error: ValidationError) -> str:
    return "; ".join(
        f"{str(each['loc'][0])[:40]}: {each['msg'].removeprefix('Value error, ')}"
        for each in error.errors()[:_MAX_COMPLAINTS]
    )
