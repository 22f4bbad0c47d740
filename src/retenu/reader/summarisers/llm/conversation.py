"""The series of requests about one source, which waits for a busy server."""

import time
from collections.abc import Callable

from retenu.reader.summarisers.llm import anthropic, ollama, openai
from retenu.reader.summarisers.llm.call import HttpFailure, Model, Prompt, failure
from retenu.reader.summarisers.llm.reply import Reply, parse

PROVIDERS: dict[str, Callable[[Model, Prompt], str]] = {
    "ollama": ollama.ask,
    "openai": openai.ask,
    "anthropic": anthropic.ask,
}

_BUSY = (429, 503, 529)
_MAX_RETRIES = 6  # with no Retry-After, the waits double from a second and outlast a minute
_MAX_WAIT_SECONDS = 600
# Before the first reply there is nothing to lose, so a longer wait is left to the reader's retries.
_MAX_FIRST_WAIT_SECONDS = 10


class Conversation:
    def __init__(self, model: Model):
        self.model = model
        self._has_replies = False

    def ask(self, prompt: Prompt) -> Reply:
        content = self._ask_until_served(prompt)
        self._has_replies = True
        try:
            return parse(content)
        except ValueError as error:
            raise failure(self.model, str(error)) from None

    def _ask_until_served(self, prompt: Prompt) -> str:
        retries = 0
        while True:
            try:
                return PROVIDERS[self.model.provider](self.model, prompt)
            except HttpFailure as error:
                if retries == _MAX_RETRIES or not self._is_worth_waiting(error):
                    raise
                time.sleep(error.retry_after or 2**retries)
                retries += 1

    def _is_worth_waiting(self, error: HttpFailure) -> bool:
        if error.status not in _BUSY:
            return False
        if self._has_replies:
            return error.retry_after <= _MAX_WAIT_SECONDS
        return 0 < error.retry_after <= _MAX_FIRST_WAIT_SECONDS
