"""Call Anthropic's native API, since its OpenAI-compatible one ignores the schema."""

from pydantic import BaseModel

from retenu.reader.summarisers.llm import call

_MAX_TOKENS = 8_192  # a model's thinking counts too


class _Block(BaseModel):
    type: str
    text: str = ""


class _Details(BaseModel):
    explanation: str | None = None


class _Answer(BaseModel):
    content: list[_Block]
    stop_reason: str | None
    stop_details: _Details | None = None


def ask(model: call.Model, prompt: call.Prompt) -> str:
    headers = {"anthropic-version": "2023-06-01"}
    if model.key:
        headers["x-api-key"] = model.key.strip()
    # This API rejects bounds on a list, and is slow to compile each new schema.
    reply_schema = prompt.schema(bounded=False)
    body = {
        "model": model.name,
        "max_tokens": _MAX_TOKENS,
        "system": prompt.instructions,
        "messages": [{"role": "user", "content": prompt.text}],
        "output_config": {"format": {"type": "json_schema", "schema": reply_schema}},
    }
    answer = call.post(model, f"{call.root(model.url)}/v1/messages", headers, body, _Answer)
    text = "".join(block.text for block in answer.content if block.type == "text")
    if answer.stop_reason == "refusal":
        explanation = answer.stop_details and answer.stop_details.explanation
        raise call.failure(model, f"refused: {explanation or text or 'refusal'}")
    if answer.stop_reason == "model_context_window_exceeded":
        raise call.TooLong(answer.stop_reason)
    if answer.stop_reason == "schema_enforcement_failed":
        raise call.failure(model, f"the reply did not follow the schema ({answer.stop_reason})")
    if answer.stop_reason != "end_turn":
        raise call.failure(model, f"the reply was cut off ({answer.stop_reason})")
    return text
