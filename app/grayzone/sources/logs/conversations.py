"""Splitting conversations and replies into response, prompt, system prompt and history."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from grayzone.sources.logs.finding import LogColumns, find_columns, replies_of
from grayzone.sources.logs.parts import content_text, parts_in
from grayzone.sources.logs.shapes import conversation_in, own_prompt
from grayzone.sources.logs.turns import speaker_of, turns_of
from grayzone.sources.pointing.pointer import Pointer
from grayzone.sources.roles import Roles, plain_name
from grayzone.sources.table import Table
from grayzone.sources.tables.documents import fields_of, table_of_records
from grayzone.sources.tables.values import structure_in, unescaped
from grayzone.sources.tables.wide import likely_response_columns, stack_responses
from grayzone.store.turns import ASSISTANT, SYSTEM, TOOL, USER, Turn
from grayzone.strings import counted

# OpenTelemetry keeps the system prompt apart from the messages.
_INSTRUCTIONS = "gen_ai.system_instructions"
# A conversation with no text in its turns is kept if its JSON has words, which may have been overlooked.
_WORDS = re.compile(r"[a-z] [a-z]|[^\0-~]", re.IGNORECASE)


def split_conversations(table: Table, asked: Roles) -> Table:
    """Make a row of each reply, with its conversation in parts. A table with neither comes back as it is."""
    found = find_columns(table, asked)
    if asked.response is None and len(rivals := _side_by_side(table, found)) > 1:
        opening = None if found.conversation in rivals else found.conversation
        table = replace(stack_responses(table, rivals), format=table.format or "responses side by side")
        return _split(table, LogColumns(opening, "response", True, True, found.roles), asked)
    if found.conversation or found.replies:
        table = _split(table, found, asked)
    remark = f"Did not take the responses from {', '.join(map(repr, found.others[:5]))}. To do so, name it."
    return replace(table, remarks=[*table.remarks, remark]) if found.others else table


def _side_by_side(table: Table, found: LogColumns) -> list[str]:
    """Return like-named columns in which several models answer one opening, as `conversation_a` and `_b`."""
    own = found.conversation
    if found.replies or not own:
        wide = likely_response_columns(table) if found.structured else []
        return wide if found.replies in wide else []
    first = next(table.records())
    turns = conversation_in(first[own])
    if all(turn.role != ASSISTANT for turn in turns):
        return likely_response_columns(table) if turns else []
    stem = own.rpartition("_")[0]
    alike = [name for name in found.others if stem and name.rpartition("_")[0] == stem]
    return [own, *(name for name in alike if conversation_in(first[name])[:1] == turns[:1])]


def _split(table: Table, found: LogColumns, asked: Roles) -> Table:
    column, beside, certain = found.conversation, found.replies, found.certain
    unanswered: list[int] = []
    counts: Counter[str] = Counter()
    speakers: set[str] = set()
    # A column that was asked for by name must still be there once it is split.
    named = {"response": asked.response, "prompt": asked.prompt}
    used = {plain_name(name): name for name in (column, beside, found.roles.prompt) if name}
    aliases = {used[key]: part for part, name in named.items() if (key := plain_name(name or "")) in used}

    def records() -> Iterator[dict[str, str]]:
        for number, fields in enumerate(table.records(), 1):
            cell, turns = fields.get(column or "", ""), _opening(fields, found)
            is_said = any(turn.content for turn in turns) or fields.get(beside or "") or _WORDS.search(cell)
            if not is_said and (turns or cell == "[]"):
                counts["blank"] += 1
                continue
            answered = bool(turns) and turns[-1].role == ASSISTANT
            endings: list[list[Turn]] = [[]]
            if beside and (certain or not answered):
                keep = asked.response and beside != "response" and not found.structured
                reply = fields[beside] if keep else fields.pop(beside)
                if not answered or reply not in ("", turns[-1].content):
                    endings = _replies(reply, fields, found)
                    counts["completed"] += 1
            for place, ending in enumerate(endings, 1):
                whole = joined(own_prompt(turns, place - 1, len(endings)), ending) if ending else turns
                if all(turn.role != ASSISTANT for turn in whole):
                    unanswered.append(number)
                speakers.update(turn.role for turn in whole)
                row = conversation_row(whole, fields)
                if len(endings) > 1:
                    row.setdefault("choice", str(place))
                    counts["several"] += place == 1
                yield row | {name: row[part] for name, part in aliases.items() if name not in row}

    split = table_of_records(table.path, records(), table.remarks)
    remark, completed = split.remarks.append, counts["completed"]
    if completed and not certain and not found.structured:
        remark(f"Took the response of {counted(completed, 'conversation')} from {beside!r}.")
    if counts["several"]:
        remark(f"Made a row for each response in {counted(counts['several'], 'record')} with several.")
    if counts["blank"]:
        remark(f"Passed over {counted(counts['blank'], 'conversation')} in which nothing is said.")
    if unknown := sorted(speakers - {SYSTEM, USER, ASSISTANT, TOOL}):
        names = ", ".join(repr(name[:40]) for name in unknown[:5])
        remark(f"Left turns with an unknown role in the history: {names}.")
    if unanswered:
        how_many = counted(len(unanswered), "conversation")
        remark(f"Found no assistant turn in {how_many}, the first in record {unanswered[0]}.")
    seen = [column and f"conversations in {column!r}", completed and f"responses in {beside!r}"]
    taken_for = table.format or ", ".join(str(s) for s in seen if s)
    if aliases.get("history") == "response":
        # The rows have a history of their own, so that name must lead to their responses.
        table = replace(table, pointer=Pointer(response="history"))
    return replace(table, columns=split.columns, rows=split.rows, remarks=split.remarks, format=taken_for)


def _opening(fields: dict[str, str], found: LogColumns) -> list[Turn]:
    """Return the turns before any separate reply, and take the cells that they replace out of `fields`."""
    column = found.conversation
    turns = conversation_in(fields[column]) if column else []
    if column and (turns or fields[column] in ("", "[]")):
        del fields[column]
    if not turns and (not column or column == found.roles.prompt):
        earlier = conversation_in(fields.get("history", "")) if found.replies != "history" else []
        if earlier:
            del fields["history"]
        asked = content_text(parts_in(unescaped(fields.get(name := found.roles.prompt or "", ""))))
        if isinstance(structure_in(fields.get(name, "")), list):
            del fields[name]
        turns = [*earlier, Turn(USER, asked)] if asked else earlier
        if system := fields.get(found.roles.system or ""):
            turns.insert(0, Turn(SYSTEM, system))
    if instructions := fields.get(_INSTRUCTIONS):
        turns = [*turns_of([{"role": SYSTEM, "parts": structure_in(instructions) or instructions}]), *turns]
    return turns


def _replies(cell: str, fields: dict[str, str], found: LogColumns) -> list[list[Turn]]:
    column = found.replies or ""
    value = structure_in(cell)
    if (found.structured or speaker_of(value) == ASSISTANT) and (
        replies := replies_of(column, value, are_samples=found.are_samples)
    ):
        return replies
    if found.structured and cell == "[]":
        cell = ""
    turns = conversation_in(value) if not isinstance(value, dict) or "messages" in value else []
    return [turns or turns_of([{"role": ASSISTANT, "content": cell}])]


def joined(turns: list[Turn], ending: list[Turn]) -> list[Turn]:
    """Join the opening turns to their ending, in which some tools log the whole conversation again."""
    first = next((turn for turn in ending if turn.role != SYSTEM), None)
    opening = next((turn for turn in turns if turn.role != SYSTEM), None)
    only_a_prompt = all(turn.role in (USER, SYSTEM) for turn in turns)
    # The prompt may have been put into a template before it was sent.
    is_again = only_a_prompt and (
        not opening or opening in ending or (first and opening.content in first.content)
    )
    if first and first.role == USER and (first == opening or is_again):
        system = [] if ending[0].role == SYSTEM else list(takewhile(lambda turn: turn.role == SYSTEM, turns))
        return [*system, *ending]
    return turns if turns[-1:] == ending else [*turns, *ending]


def conversation_row(turns: list[Turn], fields: dict[str, str]) -> dict[str, str]:
    """Return the row for a conversation: `response`, `prompt`, `system` and `history`, then `fields`.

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
