"""Asking an LLM for one proposal, in JSON."""

from typing import Any

from grayzone.errors import GrayzoneError
from grayzone.grading.llm_graders.answer_json import json_answer, json_format
from grayzone.llm.address import checked_url
from grayzone.llm.clients import Clients
from grayzone.llm.cost import Size, Usage, describe_cost, describe_work
from grayzone.llm.messages import Message, message
from grayzone.llm.settings import Llm

TEXT = {"type": "string"}
_USUAL_TOKENS, _MOST_TOKENS = 400, 2000
_TYPES = {"string": str, "object": dict}


def describe_request(messages: list[Message], model: str, base_url: str | None, *, local: bool) -> str:
    url, size = None if local else checked_url(base_url), Size.of(messages)
    cost = describe_cost([Usage(Llm(model, url), size, _USUAL_TOKENS)])
    return f"{describe_work(url, size)} {cost}".strip()


def request_json(
    messages: list[Message],
    what: str,
    wanted: dict[str, Any],
    model: str,
    base_url: str | None,
    key: str,
    *,
    local: bool,
) -> dict[str, Any]:
    """Return an answer that has each `wanted` field, as a text or an object. `what` names it in one word."""
    if local:
        reply = Clients({}).local(model).generate(messages, _MOST_TOKENS)
    else:
        endpoint = Clients({(url := checked_url(base_url)): key}).endpoint(url)
        options = {"model": model, "max_tokens": _MOST_TOKENS, "response_format": json_format(what, wanted)}
        options, _ = endpoint.negotiate([message("user", "This is a test. Leave every text empty.")], options)
        reply = endpoint.chat(messages, options)
    fields = json_answer(reply.text, next(iter(wanted)))
    if reply.problem or not all(isinstance(fields.get(x), _TYPES[own["type"]]) for x, own in wanted.items()):
        cause = "Its answer was cut off." if reply.cut_off else "Its answer was not the JSON asked for."
        raise GrayzoneError(f"{model} proposed no {what}. {reply.problem or cause}")
    return fields
