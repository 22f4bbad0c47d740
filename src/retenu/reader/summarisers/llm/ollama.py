"""Call Ollama's native API, since its OpenAI-compatible one cannot set the context size."""

from pydantic import BaseModel

from retenu.reader.summarisers.llm import call
from retenu.reader.summarisers.llm.reply import schema


class _Message(BaseModel):
    content: str


class _Answer(BaseModel):
    message: _Message
    done: bool
    done_reason: str = "stop"
    prompt_eval_count: int = 0
    eval_count: int = 0


def ask(model: call.Model, prompt: call.Prompt) -> str:
    body = {
        "model": model.name,
        "messages": call.messages(prompt),
        "format": schema(prompt.numbers),
        "stream": False,
        "think": False,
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
    answer = call.post(model, f"{call.root(model.url)}/api/chat", call.bearer(model), body, _Answer)
    if answer.prompt_eval_count + answer.eval_count >= model.context:
        raise call.TooLong(f"the prompt and the reply filled all {model.context} tokens")
    call.check_all_read(prompt, answer.prompt_eval_count)
    if not answer.done or answer.done_reason != "stop":
        reason = answer.done_reason if answer.done else "not done"
        raise call.failure(model, f"the reply was cut off ({reason})")
    return answer.message.content
