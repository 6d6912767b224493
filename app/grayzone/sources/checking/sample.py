"""The sample of rows that a check looks at, the fault that it returns, and what the checks share."""

from collections.abc import Iterable
from dataclasses import astuple
from functools import cached_property
from typing import Any, NamedTuple

from grayzone.sources.names import REPLY_WORDS, singular_words
from grayzone.sources.pointing.pointer import Pointer
from grayzone.sources.roles import Roles
from grayzone.sources.table import Table
from grayzone.sources.tables.values import has_words
from grayzone.store.turns import Turn, parse_history

SAMPLED_ROWS, PARSED_CELLS = 200, 24
SURE_NAMES = (("response",), ("completion",))
RESPONSE_WORDS = REPLY_WORDS | {"answer"}
PROMPT_WORDS = {
    "prompt", "question", "query", "instruction", "input", "request", "goal", "problem", "user", "human",
}  # fmt: skip
# A column with one of these words is about the exchange, and no part of it.
ASIDE_WORDS = {
    "reference", "expected", "gold", "ideal", "truth", "target", "context", "reason", "reasoning", "rubric",
    "explanation", "rationale", "judge", "grader", "feedback", "comment", "note", "error", "example", "shot",
    "system", "type", "category", "label", "name", "template", "follow", "followup", "correct", "review",
    "annotation", "thinking",
}  # fmt: skip
SETTING_WORDS = {"description", "document", "passage", "traceback"}


class Fault(NamedTuple):
    """The `cause` of a doubt, and any pointer that it suggests, perhaps for any column of responses."""

    cause: str
    mend: Pointer | None = None
    holds_for_any: bool = False

    def __str__(self) -> str:
        return self.cause


class Sample:
    """Some rows of a table, by column. `others` are the columns that are no part of the conversation."""

    def __init__(self, table: Table, roles: Roles, is_pointed: bool) -> None:
        self.table, self.roles, self.is_converted = table, roles, is_pointed or bool(table.format)
        # Neighbors are taken together, since one step could fall on the same speaker every time.
        starts = range(0, len(table.rows), max(4, 4 * len(table.rows) // SAMPLED_ROWS))
        rows = [row for start in starts for row in table.rows[start : start + 4]]
        cells: dict[str | None, tuple[str, ...]] = dict(
            zip(table.columns, zip(*rows, strict=True), strict=True)
        )
        self.responses, self.prompts, self.histories = (
            [cell.strip() for cell in cells.get(name, [""] * len(rows))]
            for name in (roles.response, roles.prompt, roles.history)
        )
        name, taken = roles.response or "", astuple(roles)
        self.is_clear = not self.is_converted and singular_words(name) in (*SURE_NAMES, ("output",))
        self.others = {name: cells[name] for name in table.columns if name not in taken}

    @cached_property
    def talks(self) -> list[tuple[Turn, ...]]:
        """The turns of the first rows' histories."""
        return list(map(parse_history, self.histories[:PARSED_CELLS]))


def is_prose(value: Any) -> bool:
    return isinstance(value, str) and has_words(value, 500)


def most(answers: Iterable[object]) -> bool:
    listed = list(map(bool, answers))
    return 2 * sum(listed) > len(listed)


def mostly_questions(cells: Iterable[str]) -> bool:
    return most(cell.rstrip().endswith(("?", "？")) for cell in cells)
