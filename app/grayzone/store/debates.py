"""The debates held about responses, for one question."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grayzone.store.database import Database, now

JUDGE = 2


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


class Debates:
    def __init__(self, database: Database, question: int) -> None:
        self._database = database
        self._question = question

    def latest(self, row: int) -> HeldDebate | None:
        sql = "SELECT id, model, sides, speeches FROM debates WHERE question = ? AND row = ? ORDER BY id DESC"
        for debate, model, sides, speeches in self._database.query(sql, self._question, row):
            return HeldDebate(
                debate, model, json.loads(sides), [Speech(*each) for each in json.loads(speeches)]
            )
        return None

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
