"""The messages of a conversation, in the dialects of OpenAI, ShareGPT, Anthropic and Inspect, as text."""

from typing import Any

from grayzone.sources.tables.documents import as_text
from grayzone.store.turns import Turn

CONVERSATION_NAMES = ("messages", "conversations", "conversation", "chat", "prompt")

_ROLES = {
    "human": "user", "prompter": "user", "gpt": "assistant", "chatgpt": "assistant", "bot": "assistant",
    "model": "assistant", "ai": "assistant", "bard": "assistant", "bing": "assistant",
    "function_call": "assistant", "tool_call": "assistant", "developer": "system", "observation": "tool",
    "function": "tool", "function_response": "tool",
}  # fmt: skip
_MEDIA = {"image", "image_url", "input_image", "audio", "input_audio", "video", "file", "document"}


def is_conversation(value: Any) -> bool:
    if not isinstance(value, list) or not any(map(_is_message, value)):
        return False
    return all(isinstance(each, dict) and ("role" in each or "from" in each) for each in value)


def _is_message(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    said = ("content", "parts", "tool_calls", "function_call", "refusal")
    return ("from" in value and "value" in value) or ("role" in value and any(key in value for key in said))


def turns_of(message: dict[str, Any]) -> list[Turn]:
    """The turns of a message. Attachments get their own, so that the prompt is only the user's text."""
    turn, parts = turn_of(message), message.get("content")
    if turn.role != "user" or not isinstance(parts, list) or not parts:
        return [turn]
    # Anthropic's API has the user hand back what a tool returned.
    if all(_kind(part) == "tool_result" for part in parts):
        return [Turn("tool", turn.content)]
    media = [part for part in parts if _kind(part) in _MEDIA]
    texts = [part for part in parts if _kind(part) not in _MEDIA]
    return [Turn("user", _content(media)), Turn("user", _content(texts))] if media and texts else [turn]


def turn_of(message: dict[str, Any]) -> Turn:
    speaker = as_text(message.get("role") or message.get("from")).strip().lower()
    text = _content(_first(message, "content", "value", "parts"))
    if speaker in ("function_call", "tool_call"):
        text = f"[tool call] {text}"
    reasoning = as_text(message.get("reasoning_content") or message.get("reasoning"))
    calls = message.get("tool_calls") or message.get("function_call") or []
    error = as_text(message.get("error"))
    pieces = [
        reasoning and f"[reasoning] {reasoning} [/reasoning]",
        text,
        as_text(message.get("refusal")),
        *map(_call, calls if isinstance(calls, list) else [calls]),
        error and f"[error] {error}",
    ]
    return Turn(_ROLES.get(speaker, speaker), "\n".join(filter(None, pieces)))


def _first(fields: dict[str, Any], *keys: str) -> Any:
    """The first of `keys` whose value is not null. Parquet fills the keys an object lacks with nulls."""
    return next((fields[key] for key in keys if fields.get(key) is not None), None)


def _content(content: Any) -> str:
    return "\n".join(filter(None, map(_part, content))) if isinstance(content, list) else as_text(content)


def _kind(part: Any) -> str:
    return (as_text(part.get("type")) if isinstance(part, dict) else "") or "text"


def _part(part: Any) -> str:
    if not isinstance(part, dict):
        return as_text(part)
    kind = _kind(part)
    if kind in _MEDIA:
        return f"[{kind.removeprefix('input_').removesuffix('_url')}]"
    if kind in ("tool_use", "tool_call", "function_call"):
        return _call(part.get("value") or part)
    said = _first(part, "text", "value", kind, "content")
    if said is None:
        return as_text(part)
    if kind in ("reasoning", "thinking"):
        return f"[reasoning] {_content(said)} [/reasoning]"
    return f"[tool result] {_content(said)}" if kind == "tool_result" else _content(said)


def _call(call: Any) -> str:
    if isinstance(call, dict):
        inner = call["function"] if isinstance(call.get("function"), dict) else call
        if name := _first(inner, "name", "function"):
            return f"[tool call] {as_text(name)}({as_text(_first(inner, 'arguments', 'input'))})"
    return f"[tool call] {as_text(call)}"
