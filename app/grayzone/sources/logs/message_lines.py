"""Tables with a row for each message or event, gathered into a row for each conversation."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from grayzone.sources.logs.parts import is_blocks
from grayzone.sources.logs.turns import ROLES, TEXT_KEYS, speaker_of
from grayzone.sources.pointing.groups import find_group
from grayzone.sources.pointing.pointer import Pointer
from grayzone.sources.pointing.reply_trees import branches, find_links
from grayzone.sources.pointing.speakers import REASONING, Speech, find_speech
from grayzone.sources.roles import Roles, column_named, plain_name
from grayzone.sources.table import Table
from grayzone.sources.tables.documents import as_text, fields_of, table_of_records
from grayzone.sources.tables.values import structure_in
from grayzone.store.turns import ASSISTANT, TOOL
from grayzone.strings import counted

# A helper agent's messages lie in the same log, under the same session.
_BRANCHES = ("issidechain", "agentid")
_ORDERS = ("turn", "turnindex", "turnid", "turnnumber", "messageindex", "position")
_LISTS = ("tool_calls", "toolcalls", "summary", "parts")


class _Line(NamedTuple):
    message: dict[str, Any]
    fields: dict[str, str]


def gather_messages(table: Table, asked: Roles) -> Table:
    """Gather a row for each message into a row for each conversation.

    Any other table comes back as it is. So does one whose column of responses was named, unless that
    column also holds the JSON of other events.
    """
    by_name = {plain_name(column).replace("_", ""): column for column in table.columns}
    key = find_group(table)
    speech = find_speech(table, is_grouped=key is not None)
    if not speech or by_name.keys() & {"response", "completion", "reply"}:
        return table
    if asked.response and asked.response != "response":
        if column_named(table, asked.response) not in speech.texts or not speech.has_data:
            return table
        table = replace(table, pointer=Pointer(response=asked.response))
    lines = list(_lines(table, speech, key))
    links = None if speech.prefix else find_links([line.fields for line in lines])
    # Where other events lie between the messages, a parent may be none of them.
    if links and (len(lines) == len(table.rows) or not speech.role_of):
        ways = branches(table.path, [line.message | line.fields for line in lines], links)
        threads, how = [[lines[at] for at in way] for way in ways], ", one for each branch"
    else:
        keys = [name for name in (key, *map(by_name.get, _BRANCHES[: 1 if speech.role_of else 2])) if name]
        order = next((by_name[name] for name in _ORDERS if name in by_name), None)
        threads, how = _threads(lines, keys, order), f" by {key!r}" if key else ""
    remarks = [
        f"Gathered {counted(len(lines), 'message')} into {counted(len(threads), 'conversation')}{how}."
    ]
    if rest := len(table.rows) - len(lines):
        remarks.append(f"Passed over {counted(rest, 'record')} with no message.")
    gathered = table_of_records(table.path, _records(threads), [*table.remarks, *remarks])
    return replace(gathered, format="a record for each message", pointer=table.pointer)


def _lines(table: Table, speech: Speech, key: str | None) -> Iterator[_Line]:
    heading = ""
    for fields in table.records():
        if speaker_of(message := take_message(fields, speech)):
            yield _Line(message, fields | ({key: fields[key] or heading} if key else {}))
        elif key:
            # A session's id may be written once, in the line that opens it.
            heading = fields[key] or heading


def take_message(fields: dict[str, str], speech: Speech) -> dict[str, Any]:
    """Return the message in a row's cells, and take its words out of `fields`."""
    message: dict[str, Any] = {}
    source = next(filter(fields.get, speech.texts), "")
    speaker, said = fields.get(speech.speaker, ""), fields.get(source, "")
    for column, cell in list(fields.items()):
        name = plain_name(column)
        key, is_own = name.removeprefix(speech.prefix), name.startswith(speech.prefix)
        if cell and is_own and not (speech.has_parts and cell == "[]"):
            message[key.replace("toolcalls", "tool_calls")] = _value(key, cell)
        if column in speech.texts or (
            is_own and key in (*TEXT_KEYS, *_LISTS, "role", "from", "encrypted_content")
        ):
            del fields[column]
    if not speech.role_of:
        if message.get("role") or message.get("from"):
            message.setdefault("content", next((message[key] for key in TEXT_KEYS if key in message), ""))
        return message
    role, calls = speech.role_of(speaker), message.get("tool_calls")
    # Among an agent's events, plain `text` is what it says, and a tool's event is its fields.
    role = ASSISTANT if speaker == "text" else role
    # What was observed is the environment's, though it is logged under whoever caused it.
    role = TOOL if fields.get("observation") and fields.get("action") == "" and said else role
    said = said or (as_text(message) if role == TOOL else "")
    if role == ASSISTANT and not (said or calls) and fields.get("action"):
        given = {key[5:]: cell for key, cell in fields.items() if cell and key.startswith("args.")}
        calls = [{"name": fields["action"], "arguments": given}]
    if role == REASONING:
        return {"type": REASONING, "text": said} if said else {}
    are_parts = said.startswith('[{"text"') or source.endswith("parts")
    content = _value("parts" if are_parts else "content", said)
    return {"role": role, "content": content, "tool_calls": calls} if role and (said or calls) else {}


def _value(key: str, cell: str) -> Any:
    value = structure_in(cell) if key in (*TEXT_KEYS, *_LISTS) else None
    return value if value is not None and (key in _LISTS or is_blocks(value)) else cell


def _threads(lines: list[_Line], keys: list[str], order: str | None) -> list[list[_Line]]:
    threads: dict[tuple[str, ...], list[_Line]] = {}
    for line in lines:
        threads.setdefault(tuple(line.fields[key] for key in keys), []).append(line)
    if order and keys and all(line.fields[order].isdecimal() for line in lines):
        return [sorted(thread, key=lambda line: int(line.fields[order])) for thread in threads.values()]
    return list(threads.values())


def _records(threads: list[list[_Line]]) -> Iterator[dict[str, Any]]:
    """Yield a record for each conversation, with its response's other fields, where a label would be."""
    for thread in threads:
        replies = [line for line in thread if ROLES.get(speaker_of(line.message)) == ASSISTANT]
        fields = (replies or thread)[-1].fields
        kept = [(name, cell) for name, cell in fields.items() if cell or "." not in name]
        yield fields_of([("messages", [line.message for line in thread]), *kept])
