"""The debates held about responses, for one question."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grayzone.store.database import Database, now

JUDGE = 2
_SELECT = "SELECT row, id, model, sides, speeches FROM debates WHERE question = ?"


class Speech(NamedTuple):
    """`speaker` is 0 or 1 for a debater, or `JUDGE`."""

    speaker: int
    text: str


@dataclass(frozen=True)
class HeldDebate:
    id: int
    model: str
    sides: list[str]
    speeches: list[Speech]

    def as_json(self) -> str:
        """For an export, where a debater goes by the class that it argued for, and the judge by null."""
        sides = [*self.sides, None]
        speeches = [{"for": sides[speaker], "text": text} for speaker, text in self.speeches]
        return json.dumps({"model": self.model, "speeches": speeches}, ensure_ascii=False)


class DebateStore:
    def __init__(self, database: Database, question: int) -> None:
        self._database = database
        self._question = question

    def latest(self, row: int) -> HeldDebate | None:
        sql = f"{_SELECT} AND row = ? ORDER BY id DESC LIMIT 1"
        return self._read(sql, row).get(row)

    def latest_by_row(self) -> dict[int, HeldDebate]:
        return self._read(f"{_SELECT} ORDER BY id")

    def add(
        self,
        row: int,
        model: str,
        sides: Sequence[str],
        speeches: Sequence[Speech],
        *,
        unless_held: bool = False,
    ) -> int:
        """A debate that goes on is added again, so that what a verdict was based on never changes."""
        sql = "INSERT INTO debates VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL)"
        with self._database.transaction():
            if unless_held and (held := self.latest(row)):
                return held.id
            return self._database.execute(
                sql, self._question, row, model, now(), json.dumps(sides), json.dumps(speeches)
            )

    def link_verdict(self, debate: int, step: int) -> None:
        self._database.execute("UPDATE debates SET verdict = ? WHERE id = ?", step, debate)

    def _read(self, sql: str, *values: int) -> dict[int, HeldDebate]:
        return {
            row: HeldDebate(debate, model, json.loads(sides), [Speech(*s) for s in json.loads(speeches)])
            for row, debate, model, sides, speeches in self._database.query(sql, self._question, *values)
        }
