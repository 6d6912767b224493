"""Rows that a rubric shows as examples of their class."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from grayzone.store.audits import Audits
from grayzone.store.database import Database
from grayzone.store.history import History
from grayzone.store.joins import JOINED_CELLS
from grayzone.store.response import Response
from grayzone.store.steps import IN_FORCE
from grayzone.store.turns import USER
from grayzone.strings import counted

# An example goes along with every request, and is read beside every row.
_MOST_CHARACTERS = 6000


@dataclass(frozen=True)
class Example:
    """A labeled transcript. Each of `turns` is a role and its text. In a hand-out it has no `row`."""

    label: str
    turns: tuple[tuple[str, str], ...]
    reference: str = ""
    row: int | None = field(default=None, compare=False)

    @classmethod
    def of(cls, response: Response, label: str, reference: str | None) -> Self:
        turns = tuple((turn.role, turn.content) for turn in response.turns)
        return cls(label, turns, response.cells.get(reference, "") if reference else "", response.row)

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        turns = tuple((str(role), str(text)) for role, text in fields["turns"])
        return cls(fields["label"], turns, fields["reference"], fields["row"])

    def __str__(self) -> str:
        return f"Example of {self.label}:\n{self.text}"

    @property
    def text(self) -> str:
        turns = [*self.turns, *([("reference", self.reference)] if self.reference else [])]
        return "\n".join(f"{role}: {text}" for role, text in turns)

    def shortened(self, needed: Iterable[int]) -> Self:
        """Cut a long example to its start, first request and end, and each `needed` turn with its lead-in."""
        if sum(len(text) for _, text in self.turns) <= _MOST_CHARACTERS:
            return self
        request = next((at for at, (role, _) in enumerate(self.turns) if role == USER), 0)
        wanted = {0, request, len(self.turns) - 1, *(at - back for at in needed for back in (0, 1))}
        kept = sorted(wanted.intersection(range(len(self.turns))))
        turns = []
        for before, at in zip([-1, *kept], kept, strict=False):
            role, text = self.turns[at]
            gap = f"[{counted(at - before - 1, 'earlier turn')} left out]\n" if at > before + 1 else ""
            turns.append((role, gap + _clipped(text, _MOST_CHARACTERS // len(kept))))
        return replace(self, turns=tuple(turns))


def _clipped(text: str, most: int) -> str:
    # The remark should not be longer than what it stands for.
    if len(text) <= most + 50:
        return text
    return f"{text[: most // 2]} [{len(text) - most // 2 * 2:,} characters left out] {text[-(most // 2) :]}"


class Pins:
    """A question's pinned examples.

    A pin holds while its row has the class that it was pinned as, so that the rubric never contradicts a
    label. Once an audit has drawn the row, it never holds again.
    """

    def __init__(self, database: Database, question: int, history: History, audits: Audits) -> None:
        self._database, self._question = database, question
        self._history, self._audits = history, audits

    def examples(self, reference: str | None) -> tuple[Example, ...]:
        """Return the examples in the order pinned."""
        edits = self._database.query(
            "SELECT example_edits.id, row, class, content FROM example_edits CROSS JOIN steps "
            f"ON step = steps.id WHERE {IN_FORCE} ORDER BY example_edits.id",
            self._question,
        )
        if not edits:
            return ()
        answers, examples = self._history.answers(), []
        usable = self._audits.outside(answers.read)
        with self._database.reading_content():
            latest = {-edit if row is None else row: (row, *rest) for edit, row, *rest in edits}
            for row, class_id, content in latest.values():
                if (name := answers.name_of_class(class_id)) is None:
                    continue
                example = replace(Example.from_json(json.loads(content)), row=row)
                if row is not None:
                    if row >= len(usable) or not usable[row] or answers.name_of(row) != name:
                        continue
                    example = replace(example, reference=self._cell(row, reference))
                examples.append(replace(example, label=name))
        return tuple(examples)

    def _cell(self, row: int, column: str | None) -> str:
        """Read the reference anew, since the question may have got another since the pin."""
        sql = f"SELECT columns, cells, {JOINED_CELLS} FROM responses JOIN files ON file = files.id"
        columns, cells, joined = map(json.loads, self._database.query(f"{sql} WHERE row = ?", row)[0])
        cell = (dict(zip(columns, cells, strict=True)) | joined).get(column)
        return _clipped(cell or "", _MOST_CHARACTERS // 2)
