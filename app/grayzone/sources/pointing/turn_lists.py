"""Conversations that a cell holds in another form than a list of an API's messages."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from grayzone.sources.limits import check_table
from grayzone.sources.logs.message_lines import take_message
from grayzone.sources.logs.turns import ROLES, TEXT_KEYS, is_conversation, is_message
from grayzone.sources.names import JUDGE_WORDS, Claim, response_claim, singular_words, words_in
from grayzone.sources.pointing.reply_trees import branches, find_links, nested_branches
from grayzone.sources.pointing.speakers import PARTY_WORDS, Speech, find_speech
from grayzone.sources.roles import Roles, guess_roles, names_a_role, prose_length
from grayzone.sources.table import Table
from grayzone.sources.tables.documents import as_text, table_of_records
from grayzone.sources.tables.values import filled_sample, structure_in
from grayzone.store.turns import ASSISTANT, USER

_Items = list[dict[str, Any]]
# From a cell's objects and the row's cells to the conversations that they hold.
_Reader = Callable[[_Items, dict[str, str]], Iterable[_Items]]
_TALK_WORDS = {
    "turn", "conversation", "dialogue", "dialog", "chat", "message", "exchange", "transcript", "history",
}  # fmt: skip
_SAMPLED_ITEMS = 30
_BELOW = ("replies", "children")


def open_turn_lists(table: Table, asked: Roles) -> Table:
    """Rewrite a column of trees, exchanges or events as lists of messages, with a row for each branch."""
    for at, column in enumerate(table.columns):
        if asked.response not in (None, column) or column == asked.history:
            continue
        cells = filled_sample(table, at)
        lists = [items for cell in cells if (items := _objects(cell))]
        # Pairs of texts may as well be titles with their passages, or examples.
        if lists and any(cell.startswith("[[") for cell in cells) and not _may_be_pairs(table, column):
            continue
        if (
            lists
            and not JUDGE_WORDS & set(singular_words(column))
            and (read := _reader(table, column, lists))
        ):
            roles = guess_roles(table, Roles())
            is_answered = roles.response and response_claim(roles.response) >= Claim.REPLY
            if not (is_answered and roles.response != column and prose_length(table, roles.response or "")):
                return _rewritten(table, at, read, keep_name=bool(asked.response))
    return table


def paired_turns(value: Any) -> _Items:
    """Return a list of `[prompt, reply]` as exchanges, or one of `[role, text]` as messages."""
    if not isinstance(value, list) or not all(isinstance(x, list) and len(x) == 2 for x in value):
        return []
    if not all(isinstance(first, str) and isinstance(second, str | None) for first, second in value):
        return []
    if all(first.lower() in ROLES for first, _ in value):
        return [{"role": role, "content": text} for role, text in value]
    is_asked = any(" " in first or not first.isascii() for first, _ in value[:1] + value[-1:])
    has_header = bool(value) and any(names_a_role(x or "", Roles()) for x in value[0])
    return [{USER: asked, ASSISTANT: said} for asked, said in value] if is_asked and not has_header else []


def _may_be_pairs(table: Table, column: str) -> bool:
    roles = guess_roles(table, Roles())
    is_talk = not _TALK_WORDS.isdisjoint(singular_words(column)[-1:])
    return not roles.response and (is_talk or (not roles.prompt and len(table.rows) == 1))


def _objects(cell: str) -> _Items:
    if cell.startswith("[["):
        return paired_turns(structure_in(cell))
    value = structure_in(cell) if cell.startswith("[") and "{" in cell[:20] else None
    return value if isinstance(value, list) and all(isinstance(each, dict) for each in value) else []


def _reader(table: Table, column: str, lists: list[_Items]) -> _Reader | None:
    prefix, _, key = column.rpartition(".")
    listed = [each for items in lists for each in items]
    if all(map(is_message, listed)) and all(key in _BELOW or key in x for x in listed):
        return partial(_tree, f"{prefix}." if prefix else "", key)
    if below := next((x for x in _BELOW if any(_listed_under(x, each) for each in listed)), None):
        ways = [way for items in lists for way in _branches(below, items)]
        inner = partial(_forks, table) if all(map(is_conversation, ways)) else _reader(table, column, ways)
        if inner:
            return lambda items, cells: [x for way in _branches(below, items) for x in inner(way, cells)]
    if any(map(is_conversation, lists)):
        is_paired = any(cell.startswith("[[") for cell in filled_sample(table, table.columns.index(column)))
        return partial(_forks, table) if is_paired or any(map(find_links, lists)) else None
    pooled = table_of_records(table.path, [each for items in lists for each in items[:_SAMPLED_ITEMS]])
    is_talk = not _TALK_WORDS.isdisjoint(singular_words(key)[-1:])
    if speech := find_speech(pooled, is_grouped=is_talk or len(table.rows) > 1):
        return partial(_events, table, speech)
    roles = guess_roles(pooled, Roles())
    if is_talk and not roles.prompt and roles.response in TEXT_KEYS and (party := _party_key(lists)):
        return lambda items, _: [[x | {"role": as_text(x.get(party))} for x in items]]
    if not roles.prompt or not roles.response:
        return None
    # Under any other name, prompts with their responses are records that have nothing to do with each other.
    are_speakers = singular_words(roles.prompt) in (("user",), ("human",))
    return partial(_exchanges, table, roles) if is_talk or are_speakers else None


def _party_key(lists: list[_Items]) -> str | None:
    """Return the key under which two names take turns in every list."""

    def takes_turns(key: str, items: _Items) -> bool:
        names = [as_text(each.get(key)) for each in items]
        are_names = all(x[:1].isalpha() and len(x) < 40 for x in names) and names[:1] != names[1:2]
        return are_names and len(names) > 3 and names[2:] == names[:-2]

    keys = (key for key in lists[0][0] if key not in TEXT_KEYS and PARTY_WORDS & words_in(key))
    return next((key for key in keys if all(takes_turns(key, items) for items in lists)), None)


def _tree(prefix: str, key: str, replies: _Items, cells: dict[str, str]) -> Iterable[_Items]:
    root = {name.removeprefix(prefix): cell for name, cell in cells.items() if name.startswith(prefix)}
    skipped = 0 if is_message(root) else 1
    return (branch[skipped:] for branch in _branches(key, [root | {key: replies}]))


def _branches(key: str, roots: _Items) -> Iterable[_Items]:
    for branch in (way for root in roots for way in nested_branches(root, partial(_listed_under, key))):
        yield [{name: x for name, x in message.items() if name != key} for message in branch]


def _listed_under(key: str, message: dict[str, Any]) -> _Items:
    below = message.get(key)
    return [each for each in below if isinstance(each, dict)] if isinstance(below, list) else []


def _forks(table: Table, messages: _Items, _: dict[str, str]) -> Iterable[_Items]:
    links = find_links(messages)
    parents = [as_text(each.get(links.parent)) for each in messages] if links else []
    # With no two replies to one message, the list's own order holds, whatever links are missing.
    if not links or len(set(filter(None, parents))) == len(list(filter(None, parents))):
        return [messages]
    return [[messages[at] for at in way] for way in branches(table.path, messages, links)]


def _events(table: Table, speech: Speech, events: _Items, cells: dict[str, str]) -> Iterable[_Items]:
    said = [
        (fields, take_message(fields, speech)) for fields in table_of_records(table.path, events).records()
    ]
    return _forks(table, [fields | message for fields, message in said if message], cells)


def _exchanges(table: Table, roles: Roles, exchanges: _Items, _: dict[str, str]) -> Iterable[_Items]:
    parts = ((USER, roles.prompt or ""), (ASSISTANT, roles.response or ""))
    rows = table_of_records(table.path, exchanges).records()
    return [[{"role": role, "content": row[name]} for row in rows for role, name in parts if row.get(name)]]


def _rewritten(table: Table, at: int, read: _Reader, *, keep_name: bool) -> Table:
    rows = []
    for cells, fields in zip(table.rows, table.records(), strict=True):
        items = _objects(cells[at])
        found = read(items, fields) if items or cells[at] == "[]" else []
        rows += [[*cells[:at], as_text(each), *cells[at + 1 :]] for each in found] or [cells]
        check_table(table.path, len(rows), len(cells))
    remarks = ["Made a row for each branch of replies."] if len(rows) > len(table.rows) else []
    # Under the usual name, the conversation wins over the fields of its first message.
    name = table.columns[at] if keep_name or "messages" in table.columns or not remarks else "messages"
    columns = [*table.columns[:at], name, *table.columns[at + 1 :]]
    return replace(table, columns=columns, rows=rows, remarks=[*table.remarks, *remarks])
