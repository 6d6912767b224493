"""Finding who speaks in a table of events, and where their words are, by the cells themselves."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from grayzone.sources.logs.parts import is_blocks
from grayzone.sources.logs.turns import ROLES, SPEAKER_KEYS, TEXT_KEYS
from grayzone.sources.names import REPLY_WORDS, is_identifier, names_an_llm, singular_words
from grayzone.sources.roles import plain_name, prose_length
from grayzone.sources.table import Table
from grayzone.sources.tables.values import sample_rows, structure_in
from grayzone.store.turns import ASSISTANT, SYSTEM, TOOL, USER

REASONING = "reasoning"
KIND_WORDS = ("type", "kind", "event", "say", "subtype")
_SURE = ("role", "from", "speaker", "sender")
SPEAKER_WORDS = (*_SURE, "actor", "who")
_WHO = (*SPEAKER_WORDS, "author", "source", "origin", "participant", "agent", "name", "by")
# A column that ends in one of these, and takes two values in turn, may tell who speaks.
PARTY_WORDS = {"id", "idx", "name", "agent", "party", "participant", "player", "author", "direction"}
_SAID = (*TEXT_KEYS, "part", "msg", "mes", "body", "utterance", "prompt", "response", "data", "payload")
_NOT_SAID = {"error", "system", "total", "count", "num", "usage"}
_FILLERS = {"message", "msg", "text", "turn", "chat", "event", "final", "content", "sent", "received"}
_USERS = {
    "user", "human", "customer", "client", "you", "me", "usr", "prompt", "question", "query", "task",
    "request",
}  # fmt: skip
_TOOLS = {"tool", "function", "command", "observation"}
_USER_EVENT = re.compile(r"(user|human)[._-]?(message|msg|input|prompt|text|turn)", re.IGNORECASE)
_TIMES = {"time", "timestamp", "ts", "at", "date"}


class Speech(NamedTuple):
    """The column that tells who speaks, the start of its message's other columns, and those with words.

    With no `role_of`, the messages are in an API's own dialect, and are read as they are. A log
    `has_data` if events that are nobody's words keep JSON in the same columns. Where it `has_parts`, an
    empty list is no text.
    """

    speaker: str
    prefix: str
    texts: tuple[str, ...] = ()
    role_of: Callable[[str], str] | None = None
    has_data: bool = False
    has_parts: bool = False


@lru_cache(maxsize=1024)
def role_named(name: str) -> str:
    """Return the role that a speaker or a kind of event stands for, such as `user.message`, or nothing."""
    if role := ROLES.get(name.strip().lower()):
        return role
    words = set(singular_words(re.sub("(?i)message$", "", name[:60]))) - _FILLERS
    if words & _TOOLS:
        return TOOL
    # `qwen3-thinking` is an LLM.
    if words & {"reasoning", "thinking", "thought"} and not is_identifier(name):
        return REASONING
    if words & _USERS and words <= {*_USERS, "input", "feedback", "submit", "reply", "response"}:
        return USER
    rest = {word for word in words if not names_an_llm(word) and not word.isdecimal()}
    if words and rest <= {*REPLY_WORDS, "answer", "result"} and words - {"result", "output"}:
        return ASSISTANT
    return SYSTEM if words - {"prompt"} == {SYSTEM} else ""


def find_speech(table: Table, *, is_grouped: bool) -> Speech | None:
    """Return where the speakers and their words are, if the rows are the messages of conversations.

    Unless something groups the rows, a `source` or a `type` may only tell who wrote each of many texts.
    """
    sample = sample_rows(table)
    names = list(map(plain_name, table.columns))
    for speaker in SPEAKER_KEYS if is_grouped else _SURE:
        for at, name in enumerate(names):
            prefix = name.removesuffix(speaker)
            if name.rpartition(".")[2] == speaker and any(prefix + key in names for key in TEXT_KEYS):
                said = {row[at].strip().lower() for row in sample}
                if {USER, ASSISTANT} <= set(map(ROLES.get, said)) and speaker not in ("source", "type"):
                    cells = (
                        row[names.index(prefix + x)]
                        for x in TEXT_KEYS
                        if prefix + x in names
                        for row in sample
                    )
                    has_parts = any(is_blocks(structure_in(cell)) for cell in cells)
                    return Speech(table.columns[at], prefix, has_parts=has_parts)
    order = (*_SURE, *KIND_WORDS, *_WHO, "user", "human", "bot", "assistant", "ai")
    named = [
        (order.index(word), at) for at, name in enumerate(table.columns) if (word := _last(name)) in order
    ]
    tried = [(at, order[rank]) for rank, at in sorted(named)]
    # Under any other name, it takes the kinds of a log's events, such as `user_message`, to tell.
    telling = [at for at in range(len(names)) if any(_USER_EVENT.fullmatch(row[at]) for row in sample)]
    tried = [(at, "type") for at in telling if _last(table.columns[at]) not in order] + tried
    found = (_speech(table, sample, at, word, is_grouped) for at, word in tried)
    return next(filter(None, found), None)


def _speech(table: Table, sample: list[list[str]], at: int, word: str, is_grouped: bool) -> Speech | None:
    column = table.columns[at]
    prefix = plain_name(column[: column.rfind(".") + 1])
    texts = [name for name in table.columns if is_text(name) and name != column]
    texts.sort(key=lambda x: (not plain_name(x).startswith(prefix), x.count("."), _SAID.index(_last(x))))
    if not texts and word in _SURE:
        texts = [name for name in table.columns if prose_length(table, name)]
        if len(texts) != 1 or any(row[table.columns.index(texts[0])].startswith("[{") for row in sample):
            return None
    places = list(map(table.columns.index, texts))
    said = [row[at] for row in sample if any(row[place] for place in places)]
    flags = {"true": USER, "false": ASSISTANT} if word in _USERS else {"true": ASSISTANT, "false": USER}

    def role_of(name: str) -> str:
        if word in _WHO:
            return role_named(name) or (ASSISTANT if name else "")
        return role_named(name) if word in KIND_WORDS else flags.get(name.lower(), "")

    spoken = {name: role_of(name) for name in said}
    roles = set(spoken.values())
    has_other_events = any(not role_of(row[at]) for row in sample)
    says_message = any("message" in name.lower() for name, role in spoken.items() if role == ASSISTANT)
    # A stream of an agent's work may leave out what was asked.
    if ASSISTANT not in roles or (USER not in roles and not (says_message and has_other_events)):
        return None
    if word in _WHO and not any(role_named(name) == ASSISTANT for name in spoken):
        # Other names are agents' only where the user opens, and they answer.
        opening = [role for name in said if (role := spoken[name]) in (USER, ASSISTANT)][:2]
        if opening != [USER, ASSISTANT] or not (is_grouped or _is_timed(table)):
            return None
    is_log = has_other_events or _is_timed(table)
    is_log = is_log and any(role == USER and name.lower() != "human" for name, role in spoken.items())
    if is_grouped or word in _SURE or says_message or is_log or roles & {SYSTEM, TOOL}:
        others = (row for row in sample if role_of(row[at]) in ("", TOOL))
        has_data = any(row[place].startswith(('{"', '[{"')) for row in others for place in places)
        return Speech(column, prefix, tuple(texts), role_of, has_data)
    return None


def _last(column: str) -> str:
    return "".join(singular_words(column)[-1:])


def is_text(column: str) -> bool:
    return _last(column) in _SAID and _NOT_SAID.isdisjoint(singular_words(column))


def _is_timed(table: Table) -> bool:
    return any(_last(column) in _TIMES for column in table.columns)
