"""An assistant's side of `retenu mcp`: the SDK's own client, or calls made in this process."""

import contextlib
import sys

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.types import Implementation

from retenu.owner.assistant import calls, launch
from retenu.owner.assistant.tools import ToolError


class Assistant:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def tools(self):
        return self._portal.call(self._client.list_tools).tools

    def call(self, tool, **arguments):
        return self._portal.call(self._client.call_tool, tool, arguments)

    def ask(self, tool, **arguments):
        result = self.call(tool, **arguments)
        assert not result.is_error, result.content
        return result.structured_content


def connected(owner, *flags, python=("-m", "retenu"), **options):
    return connected_to([sys.executable, *python, "mcp", *flags], owner.env, **options)


@contextlib.contextmanager
def connected_to(command, env=None, **options):
    server = StdioServerParameters(command=command[0], args=command[1:], env=env)
    client = Client(server, client_info=Implementation(name="tester", version="1"), **options)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Assistant(portal, client)


def asker(owner, *tags, sealed=False):
    """A function that gives a tool's result, or its error's text."""
    config = launch.configure(owner.settings, tags, sealed=sealed)

    def ask(tool, **arguments):
        try:
            return calls.answer(config, lambda call: True, "tester", tool, arguments)
        except ToolError as error:
            return str(error)

    return ask


def ids(reply):
    return [row["id"] for row in reply["results"]]
