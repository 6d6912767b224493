"""Spans that spread their messages over numbered attributes, such as `gen_ai.prompt.0.content`."""

import re
from dataclasses import replace
from typing import Any

from grayzone.sources.roles import Roles
from grayzone.sources.table import Table
from grayzone.sources.tables.documents import as_text
from grayzone.store.turns import ASSISTANT, USER

# The name that each list has in a span that keeps it whole.
_WHOLE = {
    "gen_ai.prompt": "gen_ai.input.messages",
    "gen_ai.completion": "gen_ai.output.messages",
    "llm.input_messages": "llm.input_messages",
    "llm.output_messages": "llm.output_messages",
}
_ATTRIBUTE = re.compile(rf"(.*\.)?({'|'.join(map(re.escape, _WHOLE))})(\.\d{{1,9}}\..+)")
_NUMBERED = re.compile(r"(.*?)\.(\d{1,9})\.(.+)")


def gather_indexed(table: Table, asked: Roles) -> Table:
    """Put each list of messages in one column, unless one of its attributes was asked for by name."""
    spread = {name: found for name in table.columns if (found := _ATTRIBUTE.fullmatch(name))}
    if not spread or spread.keys() & {asked.response, asked.prompt}:
        return table
    lists = {name: (found[1] or "") + _WHOLE[found[2]] for name, found in spread.items()}
    columns = list(dict.fromkeys(lists.get(name, name) for name in table.columns))
    rows = []
    for fields in table.records():
        own = {lists[name] + found[3]: fields[name] for name, found in spread.items() if fields[name]}
        for name, messages in _nested(own).items():
            role = ASSISTANT if "output" in name else USER
            fields[name] = fields.get(name) or as_text(_messages(messages, role))
        rows.append([fields.get(name, "") for name in columns])
    return replace(table, columns=columns, rows=rows)


def _nested(attributes: dict[str, str]) -> dict[str, Any]:
    """Nest numbered attributes, so that `{"a.0.b": x}` becomes `{"a": [{"b": x}]}`."""
    plain: dict[str, Any] = {}
    lists: dict[str, dict[int, dict[str, str]]] = {}
    for key, cell in attributes.items():
        if found := _NUMBERED.fullmatch(key):
            lists.setdefault(found[1], {}).setdefault(int(found[2]), {})[found[3]] = cell
        else:
            plain[key] = cell
    return plain | {name: [_nested(items[at]) for at in sorted(items)] for name, items in lists.items()}


def _messages(listed: list[dict[str, Any]], role: str) -> list[dict[str, Any]]:
    messages: list[dict[str, Any]] = []
    for attributes in listed:
        own = {key.removeprefix("message."): value for key, value in attributes.items()}
        # OpenLLMetry has a plain prompt under `user`.
        said = own.pop("contents", None) or own.pop("content", None) or own.pop("user", "")
        own = {"role": role, "content": said} | own
        if name := own.pop("function_call.name", None) or own.pop("function_call_name", None):
            arguments = own.get("function_call.arguments") or own.get("function_call_arguments_json")
            own["function_call"] = {"name": name, "arguments": arguments}
        # It also numbers the reasoning as a message of its own, before the reply.
        if own["role"] == "thinking":
            own |= {"role": ASSISTANT, "thinking": said, "content": ""}
        if messages and messages[-1].get("thinking") and not messages[-1]["content"]:
            own = messages.pop() | own
        messages.append(own)
    return messages
