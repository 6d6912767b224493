"""The content of one message as text: its words, reasoning, tool calls and attachments."""

import re
from functools import lru_cache
from typing import Any

from grayzone.sources.tables.documents import as_text
from grayzone.sources.tables.values import has_words, structure_in, unescaped

MEDIA = {
    "image", "image_url", "input_image", "audio", "input_audio", "video", "file", "input_file", "document",
}  # fmt: skip
_REASONING = {"reasoning", "thinking", "redacted_thinking"}
_TEXTS = ("text", "input_text", "output_text")
_BLOCKS = {*_TEXTS, "refusal", "tool_result", "tool_call", *_REASONING, *MEDIA}
_SAME_KIND = {
    "tool_use": "tool_call", "server_tool_use": "tool_call", "function_call": "tool_call",
    "tool_call_response": "tool_result", "image_asset_pointer": "image", "mcp_tool_use": "tool_call",
    "compaction": "reasoning", "server_tool_call": "tool_call", "server_tool_call_response": "tool_result",
    "tool_return": "tool_result", "function_response": "tool_result", "code_execution_result": "tool_result",
    "executable_code": "code_call", "inline_data": "file", "file_data": "file", "thought": "reasoning",
    "reasoning_content": "reasoning", "tool_invocation_serialized": "tool_call",
    "text_edit_group": "edit_call",
}  # fmt: skip
_BOOKKEEPING = re.compile(r"^prepare_|(_start|_finish|_end|_stop|snapshot)$")
UNREAD = "[unread part] "
# VS Code gives every part a `kind`, except its Markdown.
_MARKS = {"type", "kind", "supportHtml", "supportThemeIcons"}
_WORD_BREAK = re.compile("(?<=[a-z])(?=[A-Z])|-")
_BASE64 = re.compile(r"data:(image|audio|video)/[\w.+-]+;base64,[\w+/=-]{40,}")
# What may stand beside the text in an object that only wraps it. Any other object is a structured answer.
_ABOUT_TEXT = {"lang", "data_path", "data_type", "data_checksum", "notes", "type", "annotations"}


def first_of(fields: dict[str, Any], *keys: str) -> Any:
    """Return the first value of `keys` that is not null. Parquet has nulls for keys that an object lacks."""
    return next((fields[key] for key in keys if fields.get(key) is not None), None)


def kind_of(part: Any) -> str:
    if not isinstance(part, dict):
        return "text"
    named = next(filter(None, map(part.get, ("type", "content_type", "part_kind", "kind"))), "")
    kind = _snake(as_text(named) or _telling_key(part)) or "text"
    return "tool_result" if kind.endswith("_tool_result") else _SAME_KIND.get(kind, kind)


def _telling_key(part: dict[str, Any]) -> str:
    """Return the key that stands for a part's type, as Google's and Amazon's parts have none."""
    keys = (key for key, value in part.items() if value and (key == "thought" or isinstance(value, dict)))
    return next((x for x in keys if _snake(x) in _SAME_KIND or (len(part) == 1 and _snake(x) in _BLOCKS)), "")


@lru_cache(1000)
def _snake(name: str) -> str:
    return _WORD_BREAK.sub("_", name).lower()


def is_blocks(value: Any) -> bool:
    """Say whether this is the content of one message, as a list of typed blocks."""
    if not isinstance(value, list) or not all(
        isinstance(part, dict) and _MARKS & part.keys() for part in value
    ):
        return False
    return any(kind_of(part) in _BLOCKS for part in value)


def parts_in(content: Any) -> Any:
    """Return a message's content, decoded if it is the JSON text of its blocks."""
    blocks = structure_in(content) if isinstance(content, str) and content.startswith("[{") else None
    return blocks if is_blocks(blocks) else content


def without_base64(text: str) -> str:
    return _BASE64.sub(r"[\1]", text) if ";base64," in text else text


def content_text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(filter(None, map(_part, content)))
    if isinstance(content, dict):
        if "content_type" in content or content.keys() - {"role"} == {"parts"}:
            if thoughts := content.get("thoughts"):
                return reasoning_text(thoughts)
            return content_text(first_of(content, "parts", "text", "content", "result", "user_instructions"))
        for key in ("text", "answer", *(["value"] if "annotations" in content else [])):
            if key in content and content.keys() <= {key, "thought", *_ABOUT_TEXT}:
                return content_text([reasoning_text(content.get("thought")), as_text(content[key])])
    return as_text(content)


def data_text(data: Any) -> str:
    """Return what a tool gave back. Its objects are data, and no parts that went unread."""
    return content_text(data).replace(UNREAD, "")


def reasoning_text(said: Any) -> str:
    text = content_text(said) if said else ""
    return text and f"[reasoning] {text} [/reasoning]"


def call_text(call: Any) -> str:
    if isinstance(call, dict):
        call = {key.removeprefix("tool_call.function."): value for key, value in call.items()}
        inner = first_of(call, "function", "functionCall", "function_call", "toolUse")
        inner = inner if isinstance(inner, dict) else call
        if name := first_of(inner, "name", "function", "function_name", "toolName", "tool_name", "toolId"):
            given = first_of(inner, "arguments", "input", "args", "parameters", "server_tool_call")
            # A call that the provider ran itself holds its result.
            result = call.get("output") or call.get("result")
            ending = f"\n{_result_text(result)}" if result else ""
            return f"[tool call] {as_text(name)}({as_text(unescaped(given))}){ending}"
    return f"[tool call] {as_text(unescaped(call))}"


def _result_text(result: Any) -> str:
    return f"[tool result] {data_text(unescaped(result)).removeprefix('[tool result] ')}"


def _part(part: Any) -> str:
    if not isinstance(part, dict):
        return as_text(part)
    part = {key.removeprefix("message_content."): value for key, value in part.items()}
    kind = kind_of(part)
    if len(part) == 2 and "data" in part and kind in ("text", "thinking", "tool_call", "tool_result"):
        part = {"type": kind} | (part["data"] if isinstance(part["data"], dict) else {"text": part["data"]})
    if kind in MEDIA:
        return f"[{kind.removeprefix('input_').removesuffix('_url')}]"
    if kind in ("blob", "uri", "binary", "media"):
        return f"[{as_text(part.get('modality')) or 'file'}]"
    if kind == "tool" or (kind.startswith("tool_") and kind not in _BLOCKS and "state" in part):
        state = part["state"] if isinstance(part.get("state"), dict) else {}
        if name := first_of(part, "tool", "toolName") or kind.partition("_")[2]:
            return call_text(part | state | {"name": name})
    inner = None if "type" in part else part.get(_telling_key(part))
    if kind.endswith("_call"):
        # A hosted tool, such as web search, is named only by its type.
        if kind != "tool_call" and not part.get("name"):
            given = first_of(part, "action", "actions", "operation", "code", "queries", "arguments", "edits")
            return call_text({"name": kind.removesuffix("_call"), "input": given or inner})
        return call_text(part.get("value") or part)
    said = first_of(part, "text", "value", kind, "content", "parts")
    if isinstance(inner, dict) and "reasoningText" in inner:
        said = [inner["reasoningText"]]
    if kind in _REASONING:
        # Where it is redacted, the reasoning is ciphertext, and only the summary can be read.
        return reasoning_text((None if part.get("redacted") else said) or part.get("summary"))
    if kind == "tool_result":
        if said is None:
            said = inner or first_of(part, "response", "result", "output", "server_tool_call_response")
        return as_text(part) if said is None else _result_text(said)
    if kind.startswith("progress") or (said is None and _BOOKKEEPING.search(kind)):
        return ""
    is_raw = isinstance(said, dict) and content_text(said) == as_text(said)
    if is_raw or (said is None and part.get("type") not in _TEXTS and any(part.values())):
        whole = as_text({key: value for key, value in part.items() if key != "encrypted_content"})
        if part.keys() & _MARKS and kind != "json" and (has_words(whole) or "text" in kind.split("_")):
            return UNREAD + whole
        return as_text(said) or (f"[{kind}]" if "kind" in part and "type" not in part else whole)
    return content_text(said)
