"""Checking a reading against its file, so that a file is never misread in silence.

Each check looks at a sample of the rows, and returns what is amiss or nothing.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import astuple
from typing import Any

from grayzone.sources.logs.turns import ROLES, is_message, speaker_of
from grayzone.sources.roles import Roles, guess_roles, is_export
from grayzone.sources.table import FileKind, Table
from grayzone.sources.tables.values import structure_in
from grayzone.store.turns import ASSISTANT, SYSTEM, USER, parse_history

_SAMPLED_ROWS, _PARSED_CELLS, _MOST_KINDS = 200, 24, 30
# Three words, or a run of a script that has no spaces.
_PROSE = re.compile(r"[^\W\d_]{2}[,.:]? [^\W\d_]+[,.:]? [^\W\d_]{2}|[\u0e00-\u0eff\u3040-\u9fff]{5}")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PROMPT_WORDS = {
    "prompt", "question", "query", "instruction", "input", "request", "goal", "problem", "user", "human",
}  # fmt: skip
# A column with one of these words is about the exchange, and no part of it.
_ASIDE_WORDS = {
    "reference", "references", "expected", "gold", "ideal", "truth", "target", "context", "contexts",
    "reason", "reasons", "reasoning", "explanation", "rationale", "judge", "grader", "feedback", "comment",
    "note", "notes", "error", "system", "type", "category", "label", "name", "template", "rubric",
}  # fmt: skip
_SPEAKER_WORDS = {"role", "speaker", "sender", "from", "who", "actor"}
_KIND_WORDS = {"type", "kind", "event", "subtype"}
_TEXT_WORDS = {"text", "content", "message", "value", "body", "utterance"}
_API_KEYS = {"finish_reason", "finishReason", "stop_reason", "tool_calls", "additional_kwargs", "max_tokens"}


class _Sample:
    """Some rows of a table, by column. `others` are the columns that are no part of the conversation."""

    def __init__(self, table: Table, roles: Roles) -> None:
        self.table, self.roles = table, roles
        # Neighbors are taken together, since one step could fall on the same speaker every time.
        starts = range(0, len(table.rows), max(4, 4 * len(table.rows) // _SAMPLED_ROWS))
        rows = [row for start in starts for row in table.rows[start : start + 4]]
        cells: dict[str | None, tuple[str, ...]] = dict(
            zip(table.columns, zip(*rows, strict=True), strict=True)
        )
        self.responses, self.prompts, self.histories = (
            [cell.strip() for cell in cells.get(name, [""] * len(rows))]
            for name in (roles.response, roles.prompt, roles.history)
        )
        taken = astuple(roles)
        self.others = {name: cells[name] for name in table.columns if name not in taken}

    def prose_beside(self, cells: list[str]) -> str | None:
        """Return a column that has prose in most of the rows where `cells` are empty."""
        for name, own in self.others.items():
            beside = [other for cell, other in zip(cells, own, strict=True) if not cell]
            if _words(name).isdisjoint(_ASIDE_WORDS) and _most(map(_is_prose, beside)):
                return name
        return None


def fault_of(table: Table, roles: Roles) -> str:
    """Return why a reading of a file is doubtful, or nothing. `roles` are those that were asked for."""
    if is_export(table) or not table.rows:
        return ""
    found = guess_roles(table, roles)
    if not found.response:
        return ""
    sample = _Sample(table, found)
    checks = [_raw_messages, _merged_speakers, _empty_responses, _merged_conversations, _unread_records]
    if roles.prompt is None:
        checks.append(_empty_prompts)
    return next(filter(None, (check(sample) for check in checks)), "")


def _raw_messages(sample: _Sample) -> str:
    for part, cells in (("responses", sample.responses), ("prompts", sample.prompts)):
        filled = [cell for cell in cells if cell]
        written = [cell for cell in filled if cell[0] in '[{"']
        tried = written[:_PARSED_CELLS]
        # A prompt or an answer may quote a message now and then.
        share = sum(_holds_message(structure_in(cell)) for cell in tried) / max(len(tried), 1)
        if 5 * share * len(written) > len(filled):
            return f"its {part} would be the JSON of messages or requests"
    return ""


def _holds_message(value: Any) -> bool:
    return any(
        (is_message(each) and speaker_of(each) in ROLES) or not _API_KEYS.isdisjoint(each)
        for each in _objects_in(value)
    )


def _merged_speakers(sample: _Sample) -> str:
    """Find a column that tells who speaks, or what happens, in rows that would all be responses."""
    if _most(sample.prompts):
        return ""
    is_bare = _words((sample.roles.response or "").rpartition(".")[2]) <= _TEXT_WORDS
    for name, cells in sample.others.items():
        said = defaultdict(list)
        for kind, response in zip(cells, sample.responses, strict=True):
            said[kind].append(response)
        said.pop("", None)
        if not is_bare or not 1 < len(said) <= _MOST_KINDS or max(map(len, said)) > 40:
            continue
        words = _words(name.rpartition(".")[2])
        speakers = {word for kind in said for word in _words(kind.lower().replace("message", " "))}
        # Texts that are marked `human` or `ai` are a detector's data, and no conversation.
        is_talk = USER in speakers and (words & _KIND_WORDS or ASSISTANT in map(ROLES.get, speakers))
        if is_talk or words & _SPEAKER_WORDS:
            return f"all the speakers in {name!r} would become one, and each message a response"
        if words & _KIND_WORDS and any(not any(own) for own in said.values()):
            return f"each event in {name!r} would become a response"
    return ""


def _empty_responses(sample: _Sample) -> str:
    table = sample.table
    # These tools log a request that failed, and their readers know it.
    if 2 * sum(map(bool, sample.responses)) >= len(sample.responses) or table.kind is not FileKind.PLAIN:
        return ""
    if other := sample.prose_beside(sample.responses):
        return f"most of its responses would be empty, though {other!r} has text there"
    return "most of its responses would be empty" if table.format else ""


def _empty_prompts(sample: _Sample) -> str:
    if 2 * sum(map(bool, sample.prompts)) >= len(sample.prompts):
        return ""
    if any(sample.prompts):
        other = sample.prose_beside(sample.prompts)
        return f"most of its prompts would be empty, though {other!r} has text there" if other else ""
    other = _unread_prompt(sample)
    return f"its prompts would be empty, though {other!r} seems to hold them" if other else ""


def _unread_prompt(sample: _Sample) -> str | None:
    for name, cells in sample.others.items():
        if (words := _words(name)).isdisjoint(_ASIDE_WORDS) and _most(map(_is_prose, cells)):
            is_asked = _most(cell.rstrip().endswith(("?", "？")) for cell in cells)
            is_reply = words & {"response", "answer", "output", "completion"}
            if not is_reply and (is_asked or words & _PROMPT_WORDS):
                return name
    return None


def _merged_conversations(sample: _Sample) -> str:
    """Find the opening system prompt again and again in a row, each time after a reply."""
    table, system = sample.table, sample.roles.system
    if len(table.rows) > 1 or not system or not sample.histories[0]:
        return ""
    opening = table.column(system)[0]
    turns = parse_history(sample.histories[0])
    again = sum(turn.role == SYSTEM and turn.content == opening for turn in turns)
    return f"{again + 1:,} conversations would become one row" if again > 1 else ""


def _unread_records(sample: _Sample) -> str:
    """Find a list of exchanges that would stay in one cell, beside a lone row."""
    if len(sample.table.rows) > 1 or sample.table.kind is not FileKind.PLAIN:
        return ""
    own = sum(len(cells[0]) for cells in (sample.responses, sample.prompts, sample.histories))
    for name, (cell,) in sample.others.items():
        if len(cell) > 2 * own and _words(name).isdisjoint(_ASIDE_WORDS):
            exchanges = [each for each in _objects_in(structure_in(cell)) if _is_exchange(each)]
            if len(exchanges) > 1 and sample.responses[0] not in (x for e in exchanges for x in e.values()):
                return f"the {len(exchanges):,} records in {name!r} would stay in one cell of one row"
    return ""


def _is_exchange(record: dict[str, Any]) -> bool:
    words = {word for key, value in record.items() if _is_prose(value) for word in _words(key)}
    return bool(words & _PROMPT_WORDS and words & {"response", "answer", "output", "completion", "reply"})


def _objects_in(value: Any) -> Iterator[dict[str, Any]]:
    waiting = [value]
    while waiting:
        if isinstance(value := waiting.pop(), dict):
            yield value
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value


def _is_prose(value: Any) -> bool:
    return isinstance(value, str) and bool(_PROSE.search(value, 0, 500))


def _words(name: str) -> set[str]:
    return {word.lower() for word in _WORD.findall(name)}


def _most(answers: Iterable[object]) -> bool:
    listed = list(map(bool, answers))
    return 2 * sum(listed) > len(listed)
