"""The messages of a conversation, in the dialects of the chat APIs and agent frameworks, as turns."""

from typing import Any

from grayzone.sources.logs.parts import (
    MEDIA,
    call_text,
    content_text,
    data_text,
    first_of,
    kind_of,
    parts_in,
    reasoning_text,
    without_base64,
)
from grayzone.sources.tables.documents import as_text
from grayzone.sources.tables.values import structure_in, unescaped
from grayzone.store.turns import ASSISTANT, SYSTEM, TOOL, USER, Turn

_ALIASES = {
    SYSTEM: "developer",
    USER: "human prompter customer",
    ASSISTANT: "gpt chatgpt bot chatbot model llm ai bard bing gemini claude agent function_call tool_call",
    TOOL: "observation function function_response environment ipython toolresult tool_result tool_response",
}
ROLES = {
    name + ending: role
    for role, names in _ALIASES.items()
    for name in (role, *names.split())
    for ending in ("", "message", "_message", "messagechunk")
}
SPEAKER_KEYS = ("role", "from", "author", "speaker", "sender", "source", "type", "_type")
TEXT_KEYS = ("content", "value", "parts", "text", "message", "contents", "utterance")
_SAID = (*TEXT_KEYS, "tool_calls", "function_call", "refusal")
_NAME_KEYS = ("source", "sender", "author", "agent", "name")
NOTICES = {"unknown", "info", "error", "warning", "log", "debug", "status", "event", "metadata", "context"}
_PLAIN = tuple(_ALIASES)
# The items of OpenAI's Responses API whose type does not end as a call's or its result's does.
_STEPS = {
    "reasoning": ASSISTANT, "program": ASSISTANT, "mcp_approval_request": ASSISTANT, "program_output": TOOL,
    "mcp_approval_response": TOOL, "mcp_list_tools": TOOL, "tool_search_output": TOOL,
}  # fmt: skip
_WRAPPERS = ("message", "data", "kwargs")


def is_conversation(value: Any) -> bool:
    if not isinstance(value, list) or not value or not isinstance(value[0], dict):
        return False
    if all(map(_is_plain, value)):
        return True
    value = _with_roles(value)
    # Steps that only reason or call are also the blocks of one message, so they do not make a conversation.
    return all(map(speaker_of, value)) and any(map(is_message, value))


def _with_roles(messages: list[Any]) -> list[Any]:
    """Take the messages' roles from an ambiguous key such as `agent`, if its values are speakers."""
    for key in () if "role" in messages[0] else _NAME_KEYS:
        names = [each.get(key) if isinstance(each, dict) else None for each in messages]
        cast = {str(name).lower() for name in names}
        # Agents may debate with no user.
        is_debate = key == "agent" and 1 < len(cast) < len(names)
        if all(isinstance(name, str) for name in names) and ({USER} < cast or is_debate):
            return [{"role": each[key]} | _unwrapped(each) for each in messages]
    return messages


def _is_plain(value: Any) -> bool:
    """Say whether a message is only a role and a text, as most are. Those need none of the slower checks."""
    is_text = isinstance(value, dict) and len(value) == 2 and isinstance(value.get("content"), str)
    return is_text and value.get("role") in _PLAIN


def is_message(value: Any) -> bool:
    if not speaker_of(value):
        return False
    message = _unwrapped(value)
    return not _step_role(message) and any(key in message for key in _SAID)


def speaker_of(value: Any) -> str:
    """Return who speaks in a message, as it is spelled there. Empty for anything that is no message."""
    if not isinstance(value, dict):
        return ""
    message = _unwrapped(value)
    if role := _step_role(message):
        return role
    for key in SPEAKER_KEYS:
        name = message.get(key)
        name = as_text(name.get("role") if isinstance(name, dict) else name).strip().lower()
        # The other keys have many uses: a `source` beside a `text` tells where a text came from.
        is_known = name in ROLES and (key != "source" or "message" in message)
        if is_known or (name and key in ("role", "from", "speaker")):
            return name
    return "unknown" if "role" in message and "content" in message else ""


def _unwrapped(message: dict[str, Any]) -> dict[str, Any]:
    if "message.role" in message:
        return {key.removeprefix("message."): value for key, value in message.items()}
    if message.keys() == {"role", "prompt"} and as_text(message["role"]).lower() in ROLES:
        return {"role": message["role"], "content": message["prompt"]}
    if "role" not in message:
        if "author" in message and isinstance(inner := message.get("content"), dict) and "role" in inner:
            return message | {"content": None} | inner
        for key in _WRAPPERS:
            # A choice also wraps a message, but it is one of several replies and no turn.
            if isinstance(inner := message.get(key), dict) and "content" in inner and "type" in message:
                # LangChain may tell the speaker only by the path of its class.
                path = message.get("id") if "lc" in message else None
                kind = path[-1] if isinstance(path, list) and path else message["type"]
                return message | {key: None, "type": kind} | inner
    return message


def _step_role(message: dict[str, Any]) -> str:
    """Return the role of reasoning, a call or a result, which have none in OpenAI's Responses API."""
    if message.get("role") or message.get("from"):
        return ""
    kind = kind_of(message)
    if kind.endswith("_call_output"):
        return TOOL
    return ASSISTANT if kind.endswith("_call") else _STEPS.get(kind, "")


def turns_of(messages: list[dict[str, Any]]) -> list[Turn]:
    """Return the turns of some messages. A reply that was logged in several steps is one turn."""
    if all(map(_is_plain, messages)):
        return [Turn(each["role"], _text(each["role"], each["content"])) for each in messages]
    groups: list[list[Turn]] = []
    before: dict[str, Any] = {}
    # Where nobody else asks, the environment that opens a conversation is its user.
    opener = next((name for name in map(speaker_of, messages) if name != SYSTEM), "")
    if opener == "environment" and all(ROLES.get(speaker_of(x)) != USER for x in messages):
        messages = [x | {"role": USER} if speaker_of(x) == opener else x for x in messages]
    for message in map(_unwrapped, _with_roles(messages)):
        same_id = message.get("id") and message.get("id") == before.get("id") and "type" in message
        goes_on = same_id or _step_role(message) or _step_role(before)
        for turn in _turns(message):
            if goes_on and groups and groups[-1][0].role == turn.role == ASSISTANT:
                groups[-1].append(turn)
            else:
                groups.append([turn])
        before = message
    return _cast([Turn(own[0].role, "\n".join(x.content for x in own if x.content)) for own in groups])


def _cast(turns: list[Turn]) -> list[Turn]:
    """Give the parts that nobody has, the user's and the assistant's, to speakers with names of their own."""
    roles = dict.fromkeys(turn.role for turn in turns if turn.role not in (SYSTEM, TOOL, *NOTICES))
    if USER not in roles and len(roles) == 2 and (first := next(iter(roles))) != ASSISTANT:
        turns = [Turn(USER, turn.content) if turn.role == first else turn for turn in turns]
    agents = [at for at, turn in enumerate(turns) if turn.role in roles and turn.role != USER]
    if ASSISTANT not in roles and len(roles) > 1:
        are_several = len({turns[at].role for at in agents}) > 1
        for at in agents:
            name = f"[{turns[at].role}] " if are_several and at != agents[-1] else ""
            turns[at] = Turn(ASSISTANT, name + turns[at].content)
    return turns


def _turns(message: dict[str, Any]) -> list[Turn]:
    if role := _step_role(message):
        is_result = role == TOOL and "output" in message
        return [Turn(role, data_text(message["output"] if is_result else [message]))]
    turn, parts = _turn(message), parts_in(first_of(message, "content", "parts"))
    if isinstance(seen := message.get("observation"), dict) and isinstance(seen.get("results"), list):
        return [turn, *(Turn(TOOL, data_text([result])) for result in seen["results"])]
    if turn.role != USER or not isinstance(parts, list) or not parts:
        return [turn]
    # Anthropic's and Google's APIs have the user hand back what a tool returned.
    if all(kind_of(part) == "tool_result" for part in parts):
        return [Turn(TOOL, turn.content)]
    # Attachments get a turn of their own, so that the prompt is only the user's text.
    media = [part for part in parts if kind_of(part) in MEDIA]
    texts = [part for part in parts if kind_of(part) not in MEDIA]
    return [Turn(USER, content_text(media)), Turn(USER, content_text(texts))] if media and texts else [turn]


def _turn(message: dict[str, Any]) -> Turn:
    speaker = speaker_of(message) or ASSISTANT
    is_observed = "source" in message and isinstance(message.get("observation"), str)
    role = TOOL if is_observed and not message.get("action") else ROLES.get(speaker, speaker)
    if isinstance(more := message.get("additional_kwargs"), dict):
        message = more | {key: value for key, value in message.items() if value}
    text = _text(role, next((x for x in map(message.get, TEXT_KEYS) if x not in (None, "", [])), None))
    if speaker in ("function_call", "tool_call"):
        text = f"[tool call] {text}"
    calls = message.get("tool_calls") or message.get("toolCalls") or message.get("function_call") or []
    calls = structure_in(calls) or calls if isinstance(calls, str) else calls
    error = as_text(next(filter(None, map(message.get, ("error", "errorMessage", "errormessage"))), ""))
    thought = message.get("reasoning_content") or message.get("reasoning") or message.get("thinking")
    pieces = [
        reasoning_text(thought) or content_text(message.get("thinking_blocks")),
        text,
        as_text(message.get("refusal")),
        *map(call_text, calls if isinstance(calls, list) else [calls]),
        error and f"[error] {error}",
    ]
    return Turn(role, "\n".join(filter(None, pieces)))


def _text(role: str, said: Any) -> str:
    # An object that a tool returned is data, whatever its keys.
    is_data = isinstance(said, dict) and role == TOOL and "content_type" not in said
    read = as_text if is_data else data_text if role == TOOL else content_text
    return without_base64(read(unescaped(parts_in(said)) if role == TOOL else parts_in(said)))
