"""Call Ollama's native API, since its OpenAI-compatible one cannot set the context size."""

from http import HTTPStatus

from pydantic import BaseModel

from retenu.reader.summarisers.llm import call


class _Message(BaseModel):
    content: str = ""


class _Answer(BaseModel):
    message: _Message
    done: bool
    done_reason: str = "stop"
    prompt_eval_count: int = 0
    eval_count: int = 0


def ask(model: call.Model, prompt: call.Prompt) -> str:
    content = _ask(model, prompt, think=False)
    if content.strip():
        return content
    # gpt-oss cannot stop thinking, and says nothing when it is told to and is given a schema.
    try:
        return _ask(model, prompt, think="low")
    except call.HttpFailure as error:
        if error.status != HTTPStatus.BAD_REQUEST:
            raise
        return content  # this model does not think, so its empty reply is the fault to report


def _ask(model: call.Model, prompt: call.Prompt, think: bool | str) -> str:
    body = {
        "model": model.name,
        "messages": call.messages(prompt),
        "format": prompt.schema(),
        "stream": True,  # so that the time limit is on a silence, not on the whole reply
        "think": think,
        # Ask for an error rather than a silent cut. Older servers ignore these two options, so the
        # token counts are checked below.
        "truncate": False,
        "shift": False,
        "options": {
            "num_ctx": model.context,
            "num_predict": model.context // 2,
            "temperature": 0.2,
        },
    }
    url = f"{call.root(model.url)}/api/chat"
    pieces = call.post_for_stream(model, url, call.bearer(model), body, _Answer)
    answer = pieces[-1]
    if answer.prompt_eval_count + answer.eval_count >= model.context:
        raise call.TooLong(f"the prompt and the reply filled all {model.context} tokens")
    call.check_all_read(prompt, answer.prompt_eval_count)
    if not answer.done or answer.done_reason != "stop":
        reason = answer.done_reason if answer.done else "not done"
        raise call.failure(model, f"the reply was cut off ({reason})")
    return "".join(piece.message.content for piece in pieces)
