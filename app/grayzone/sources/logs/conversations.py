"""Splitting a column of conversations into response, prompt, system prompt and history."""

import json
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from grayzone.sources.logs.turns import CONVERSATION_NAMES, is_conversation, turns_of
from grayzone.sources.roles import Roles, guess_roles, plain_name
from grayzone.sources.table import Table
from grayzone.sources.tables.documents import fields_of, parse_cell, table_of_records
from grayzone.store.turns import Turn
from grayzone.strings import counted


def split_conversations(table: Table, asked: Roles) -> Table:
    """Split the column of conversations into its parts. A table without one is returned unchanged."""
    column = _conversation_column(table)
    if column is None:
        return table
    beside = _reply_column(table, column)
    # These mean the reply even after an assistant turn, where `answer` could mean anything.
    certain = beside is not None and plain_name(beside) in ("response", "completion")
    unanswered: list[int] = []
    completed: list[int] = []
    speakers: set[str] = set()

    def records() -> Iterator[dict[str, str]]:
        for number, cells in enumerate(table.rows, 1):
            fields = dict(zip(table.columns, cells, strict=True))
            turns = turns_in(fields[column])
            if turns or fields[column] in ("", "[]"):
                del fields[column]
            answered = bool(turns) and turns[-1].role == "assistant"
            if beside and (certain or not answered):
                reply = fields[beside] if asked.response and beside != "response" else fields.pop(beside)
                if not answered or reply not in ("", turns[-1].content):
                    turns += turns_in(reply) or [Turn("assistant", reply)]
                    completed.append(number)
            if all(turn.role != "assistant" for turn in turns):
                unanswered.append(number)
            speakers.update(turn.role for turn in turns)
            yield conversation_row(turns, fields)

    split = table_of_records(table.path, records(), table.remarks)
    if completed and not certain:
        split.remarks.append(
            f"Took the response of {counted(len(completed), 'conversation')} from {beside!r}."
        )
    if unknown := sorted(speakers - {"system", "user", "assistant", "tool"}):
        names = ", ".join(repr(name[:40]) for name in unknown[:5])
        split.remarks.append(f"Left turns with an unknown role in the history: {names}.")
    if unanswered:
        split.remarks.append(
            f"Found no assistant turn in {counted(len(unanswered), 'conversation')}, "
            f"the first in record {unanswered[0]}."
        )
    return replace(split, kind=table.kind)


def turns_in(cell: str) -> list[Turn]:
    messages = parse_cell(cell)
    return [turn for each in messages for turn in turns_of(each)] if is_conversation(messages) else []


def conversation_row(turns: list[Turn], fields: dict[str, str]) -> dict[str, str]:
    """The row for a conversation: `response`, `prompt`, `system` and `history`, then `fields`.

    `after` marks a turn of the history that came later than the prompt or the response.
    """
    opening = list(takewhile(lambda turn: turn.role == "system", turns))
    turns = turns[len(opening) :]
    reply = max((at for at, turn in enumerate(turns) if turn.role == "assistant"), default=len(turns))
    prompt = max((at for at, turn in enumerate(turns[:reply]) if turn.role == "user"), default=None)
    history = []
    for at, turn in enumerate(turns):
        if at not in (prompt, reply):
            after = "response" if at > reply else "prompt" if prompt is not None and at > prompt else None
            history.append({"role": turn.role, "content": turn.content} | ({"after": after} if after else {}))
    own = {
        "response": turns[reply].content if reply < len(turns) else "",
        "prompt": "" if prompt is None else turns[prompt].content,
        "system": "\n\n".join(turn.content for turn in opening),
        "history": json.dumps(history, ensure_ascii=False) if history else "",
    }
    own |= {name: fields[name] for name in ("prompt", "system") if fields.get(name) and not own[name]}
    others = [(name, cell) for name, cell in fields.items() if name not in own or cell not in ("", own[name])]
    return fields_of([*own.items(), *others])


def _reply_column(table: Table, conversations: str) -> str | None:
    """The column that holds the reply, if the table keeps it apart from the messages."""
    name = guess_roles(table, Roles()).response or conversations
    # `text` is usually the whole conversation again, and `scores.match.answer` is a grader's.
    elsewhere = "." in name and not name.startswith(("response.", "output."))
    return None if elsewhere or name == conversations or plain_name(name) in ("text", "content") else name


def _conversation_column(table: Table) -> str | None:
    for name in CONVERSATION_NAMES:
        for at, column in enumerate(table.columns):
            if plain_name(column) == name:
                lists = (row[at] for row in table.rows if row[at].startswith("["))
                # A prompt that quotes a conversation now and then is still a plain prompt.
                if name == "prompt" and not all(row[at].startswith("[") for row in table.rows):
                    continue
                if any(is_conversation(parse_cell(cell)) for cell in lists):
                    return column
    return None
