"""Tables with a row for each message, gathered into a row for each conversation."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from grayzone.sources.logs.parts import is_blocks
from grayzone.sources.logs.turns import ROLES, SPEAKER_KEYS, TEXT_KEYS, speaker_of
from grayzone.sources.memory import check_memory
from grayzone.sources.roles import Roles, plain_name
from grayzone.sources.table import Table
from grayzone.sources.tables.documents import expanded_size, fields_of, table_of_records
from grayzone.sources.tables.values import sample_rows, structure_in
from grayzone.store.turns import ASSISTANT, USER
from grayzone.strings import counted

_THREADS = ("conversation", "conv", "session", "thread", "chat", "dialogue", "dialog", "trace", "messagetree")
_KEYS = (*(f"{name}id" for name in _THREADS), *_THREADS)
# A helper agent's messages lie in the same log, under the same session.
_BRANCHES = ("issidechain", "agentid")
_ORDERS = ("turn", "turnindex", "turnid", "turnnumber", "messageindex", "position")
_LISTS = ("tool_calls", "summary", "parts")


class _Line(NamedTuple):
    message: dict[str, Any]
    fields: dict[str, str]


def gather_messages(table: Table, asked: Roles) -> Table:
    """Gather a row for each message into a row for each conversation.

    Any other table comes back as it is, and so does one whose column of responses was named.
    """
    by_name = {plain_name(column).replace("_", ""): column for column in table.columns}
    key = next((by_name[name] for name in _KEYS if name in by_name), None)
    named = asked.response not in (None, "response") or by_name.keys() & {"response", "completion", "reply"}
    prefix = None if named else _prefix(table, has_key=key is not None)
    if prefix is None:
        return table
    lines = [_line(dict(zip(table.columns, cells, strict=True)), prefix) for cells in table.rows]
    lines = [line for line in lines if speaker_of(line.message)]
    own_id = by_name.get("messageid") or by_name.get("id")
    if own_id and "parentid" in by_name and not prefix:
        threads, how = _branches(table, lines, own_id, by_name["parentid"]), ", one for each branch"
    else:
        if not key and "id" in by_name and 2 * len(set(table.column(by_name["id"]))) <= len(lines):
            key = by_name["id"]
        keys = [name for name in (key, *map(by_name.get, _BRANCHES)) if name]
        order = next((by_name[name] for name in _ORDERS if name in by_name), None)
        threads, how = _threads(lines, keys, order), f" by {key!r}" if key else ""
    remarks = [
        f"Gathered {counted(len(lines), 'message')} into {counted(len(threads), 'conversation')}{how}."
    ]
    if rest := len(table.rows) - len(lines):
        remarks.append(f"Passed over {counted(rest, 'record')} with no message.")
    gathered = table_of_records(table.path, _records(threads), [*table.remarks, *remarks])
    return replace(gathered, format="a record for each message")


def _prefix(table: Table, *, has_key: bool) -> str | None:
    """Return the path of the object that is the message, if both a user and an assistant speak there."""
    # Without a conversation's id, a `source` or `author` may only tell who wrote each text.
    speakers = SPEAKER_KEYS if has_key else ("role", "from", "speaker", "sender")
    names = list(map(plain_name, table.columns))
    for speaker in speakers:
        for at, name in enumerate(names):
            prefix = name.removesuffix(speaker)
            if name.rpartition(".")[2] == speaker and any(prefix + key in names for key in TEXT_KEYS):
                roles = {ROLES.get(row[at].strip().lower()) for row in sample_rows(table)}
                if {USER, ASSISTANT} <= roles:
                    return prefix
    return None


def _line(fields: dict[str, str], prefix: str) -> _Line:
    message: dict[str, Any] = {}
    for column, cell in list(fields.items()):
        name = plain_name(column)
        key = name.removeprefix(prefix)
        if cell and name.startswith(prefix):
            value = structure_in(cell) if key in (*TEXT_KEYS, *_LISTS) else None
            message[key] = value if value is not None and (key in _LISTS or is_blocks(value)) else cell
        if name.startswith(prefix) and key in (*TEXT_KEYS, *_LISTS, "role", "from", "encrypted_content"):
            del fields[column]
    if message.get("role") or message.get("from"):
        message.setdefault("content", next((message[key] for key in TEXT_KEYS if key in message), ""))
    return _Line(message, fields)


def _threads(lines: list[_Line], keys: list[str], order: str | None) -> list[list[_Line]]:
    if order and all(line.fields[order].isdecimal() for line in lines) and keys:
        place = {id(line): int(line.fields[order]) for line in lines}
    else:
        place = {}
    threads: dict[tuple[str, ...], list[_Line]] = {}
    for line in lines:
        threads.setdefault(tuple(line.fields[key] for key in keys), []).append(line)
    return [sorted(thread, key=lambda line: place.get(id(line), 0)) for thread in threads.values()]


def _branches(table: Table, lines: list[_Line], own_id: str, parent: str) -> list[list[_Line]]:
    """Return the way from the root to each message that nothing answers."""
    by_id = {line.fields[own_id]: line for line in lines if line.fields[own_id]}
    answered = {line.fields[parent] for line in lines}
    branches, size = [], 0
    for line in lines:
        if line.fields[own_id] not in answered:
            way = {line.fields[own_id]: line}
            while (above := line.fields[parent]) in by_id and above not in way:
                way[above] = line = by_id[above]
            branches.append(list(way.values())[::-1])
            # Every branch repeats what came before it.
            size += expanded_size([each.message for each in branches[-1]], {})
            if len(branches) % 1000 == 0:
                check_memory(table.path, 2 * size)
    return branches


def _records(threads: list[list[_Line]]) -> Iterator[dict[str, Any]]:
    """Yield a record for each conversation, with its response's other fields, where a label would be."""
    for thread in threads:
        replies = [line for line in thread if ROLES.get(speaker_of(line.message)) == ASSISTANT]
        fields = (replies or thread)[-1].fields
        kept = [(name, cell) for name, cell in fields.items() if cell or "." not in name]
        yield fields_of([("messages", [line.message for line in thread]), *kept])
