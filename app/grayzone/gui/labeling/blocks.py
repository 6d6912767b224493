"""A text as paragraphs, code and tables, made of runs that each know their place in the text."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from grayzone.strings import is_right_to_left

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_WORD = re.compile(r"[^ \t\r\n]+|([ \t\r\n]+)")


class Run(NamedTuple):
    """Characters in one style. `start` is None for what the reader adds, such as a bullet."""

    start: int | None
    text: str
    style: tuple[str, ...] = ()


@dataclass
class Block:
    """A paragraph, a heading, some code, a rule or a table.

    `lists` and `quotes` count what it is nested in. A block that `hangs` starts with a list's marker. A table
    has `rows` of cells in place of `runs`.
    """

    kind: str = "paragraph"
    runs: list[Run] = field(default_factory=list)
    lists: int = 0
    quotes: int = 0
    hangs: bool = False
    is_spaced: bool = False
    is_right_to_left: bool = False
    rows: list[list[list[Run]]] = field(default_factory=list)
    alignments: list[str] = field(default_factory=list)

    def all_runs(self) -> list[Run]:
        return self.runs + [run for row in self.rows for cell in row for run in cell]


def as_typed(text: str, *, is_code: bool = False) -> list[Block]:
    """Return a block for each line. Code runs left to right, whatever its strings hold."""
    blocks = []
    for line in _LINE.finditer(text):
        runs = [Run(line.start(), line[1])]
        blocks.append(Block("line", runs, is_right_to_left=not is_code and is_right_to_left(line[1])))
        if line[0] == line[1]:
            break
    return blocks


def respaced(text: str, shown: str) -> list[Block]:
    """Return the lines of `shown`, which is the start of `text` with other white space."""
    if text.startswith(shown):
        return as_typed(shown, is_code="{" in shown or shown.startswith("["))
    blocks, at = [], 0
    for line in re.split(r"\r\n?|\n", shown):
        blocks.append(Block("line"))
        for word in _WORD.finditer(line):
            start = None if word[1] else text.find(word[0], at)
            blocks[-1].runs.append(Run(start, word[0]))
            at = at if start is None else start + len(word[0])
    return blocks
