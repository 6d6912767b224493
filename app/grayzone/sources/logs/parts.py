"""The content of one message as text: its words, reasoning, tool calls and attachments."""

from typing import Any

from grayzone.sources.tables.documents import as_text

MEDIA = {
    "image", "image_url", "input_image", "audio", "input_audio", "video", "file", "input_file", "document",
}  # fmt: skip
_REASONING = {"reasoning", "thinking", "redacted_thinking"}
_BLOCKS = {"text", "input_text", "output_text", "refusal", "tool_result", "tool_call", *_REASONING, *MEDIA}
_SAME_KIND = {
    "tool_use": "tool_call", "server_tool_use": "tool_call", "function_call": "tool_call",
    "tool_call_response": "tool_result", "image_asset_pointer": "image", "mcp_tool_use": "tool_call",
    "compaction": "reasoning",
}  # fmt: skip
# Google's parts have no type, only one of these keys.
_KIND_BY_KEY = {
    "functionCall": "function_call", "function_call": "function_call", "functionResponse": "tool_result",
    "function_response": "tool_result", "inlineData": "file", "inline_data": "file", "thought": "reasoning",
}  # fmt: skip
# What may stand beside the text in an object that only wraps it. Any other object is a structured answer.
_ABOUT_TEXT = {"lang", "data_path", "data_type", "data_checksum", "notes", "type", "annotations"}


def first_of(fields: dict[str, Any], *keys: str) -> Any:
    """Return the first value of `keys` that is not null. Parquet has nulls for keys that an object lacks."""
    return next((fields[key] for key in keys if fields.get(key) is not None), None)


def kind_of(part: Any) -> str:
    if not isinstance(part, dict):
        return "text"
    kind = as_text(part.get("type") or part.get("content_type"))
    kind = kind or next((kind for key, kind in _KIND_BY_KEY.items() if part.get(key)), "text")
    return "tool_result" if kind.endswith("_tool_result") else _SAME_KIND.get(kind, kind)


def is_blocks(value: Any) -> bool:
    """Say whether this is the content of one message, as a list of typed blocks."""
    if not isinstance(value, list) or not all(isinstance(part, dict) and "type" in part for part in value):
        return False
    return any(kind_of(part) in _BLOCKS for part in value)


def content_text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(filter(None, map(_part, content)))
    if isinstance(content, dict):
        if "content_type" in content:
            if thoughts := content.get("thoughts"):
                return reasoning_text(thoughts)
            return content_text(first_of(content, "parts", "text", "content", "result", "user_instructions"))
        for key in ("text", "answer"):
            if key in content and content.keys() <= {key, "thought", *_ABOUT_TEXT}:
                return "\n".join(
                    filter(None, [reasoning_text(content.get("thought")), as_text(content[key])])
                )
    return as_text(content)


def reasoning_text(said: Any) -> str:
    text = content_text(said) if said else ""
    return text and f"[reasoning] {text} [/reasoning]"


def call_text(call: Any) -> str:
    if isinstance(call, dict):
        call = {key.removeprefix("tool_call.function."): value for key, value in call.items()}
        inner = first_of(call, "function", "functionCall", "function_call")
        inner = inner if isinstance(inner, dict) else call
        if name := first_of(inner, "name", "function", "function_name"):
            return f"[tool call] {as_text(name)}({as_text(first_of(inner, 'arguments', 'input', 'args'))})"
    return f"[tool call] {as_text(call)}"


def _part(part: Any) -> str:
    if not isinstance(part, dict):
        return as_text(part)
    part = {key.removeprefix("message_content."): value for key, value in part.items()}
    kind = kind_of(part)
    if kind in MEDIA:
        return f"[{kind.removeprefix('input_').removesuffix('_url')}]"
    if kind.endswith("_call"):
        # A hosted tool, such as web search, is named only by its type.
        if kind != "tool_call" and not part.get("name"):
            given = first_of(part, "action", "actions", "operation", "code", "queries", "arguments")
            return call_text({"name": kind.removesuffix("_call"), "input": given})
        # A call that the provider ran itself holds its result.
        call, result = call_text(part.get("value") or part), part.get("output") or part.get("result")
        return f"{call}\n[tool result] {content_text(result)}" if result else call
    said = first_of(part, "text", "value", kind, "content")
    if kind in _REASONING:
        # Where it is redacted, the reasoning is ciphertext, and only the summary can be read.
        return reasoning_text((None if part.get("redacted") else said) or part.get("summary"))
    if kind == "tool_result":
        said = first_of(part, "response", "result", "functionResponse") if said is None else said
        return as_text(part) if said is None else f"[tool result] {content_text(said)}"
    if said is None and part.get("type") != "text":
        return as_text({key: value for key, value in part.items() if key != "encrypted_content"})
    return content_text(said)
