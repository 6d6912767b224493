"""The debates held about responses, for one question."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from grayzone.store.bulk_rows import has_row
from grayzone.store.database import Database, now
from grayzone.store.steps import IN_FORCE
from grayzone.store.tally import AnswerKind

JUDGE = 2
_SELECT = "SELECT row, id, model, sides, speeches FROM debates WHERE question = ?"


class Speech(NamedTuple):
    """One turn of a debate. `speaker` is 0 or 1 for a debater, or `JUDGE`. `model` is its LLM."""

    speaker: int
    text: str
    model: str = ""


def debaters_of(speeches: Sequence[Speech], side: int | None = None) -> list[str]:
    """Return the LLMs that have spoken, in all or for one side."""
    return sorted({each.model for each in speeches if each.model and side in (None, each.speaker)})


def who_argued(sides: Sequence[str], speeches: Sequence[Speech]) -> str:
    if len(models := debaters_of(speeches)) < 2 and len({each.speaker for each in speeches} - {JUDGE}) != 1:
        return f"{models[0]} for both sides" if models else ""
    own = ((" and ".join(debaters_of(speeches, at)), side) for at, side in enumerate(sides))
    return ", ".join(f"{names} for {side}" for names, side in own if names)


@dataclass(frozen=True)
class HeldDebate:
    id: int
    model: str
    sides: list[str]
    speeches: list[Speech]

    @property
    def who_argued(self) -> str:
        return who_argued(self.sides, self.speeches)

    def as_json(self) -> str:
        """Return the debate for an export. A debater goes by its class, and the judge by null."""
        sides = [*self.sides, None]
        speeches = [
            {"for": sides[speaker], "text": text, **({"model": model} if model else {})}
            for speaker, text, model in self.speeches
        ]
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
        sides: Sequence[str],
        speeches: Sequence[Speech],
        *,
        unless_held: bool = False,
    ) -> int:
        """Store a debate. One that goes on is added again, so that a verdict's basis never changes."""
        sql = "INSERT INTO debates VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL)"
        model = " and ".join(debaters_of(speeches))
        with self._database.transaction():
            if unless_held and (held := self.latest(row)):
                return held.id
            return self._database.execute(
                sql, self._question, row, model, now(), json.dumps(sides), json.dumps(speeches)
            )

    def link_verdict(self, debate: int, step: int) -> None:
        self._database.execute("UPDATE debates SET verdict = ? WHERE id = ?", step, debate)

    def before_labels(self) -> dict[int, list[str]]:
        """Return the rows last labeled by hand after a debate on them, with the LLMs that argued."""
        sql = """
            WITH newest AS (
                SELECT max(labels.id) AS entry, row, class, source, kind, step, given_at, labeler
                FROM labels JOIN steps ON step = steps.id
                WHERE question = ?1 AND state IN ('done', 'fixed')
                    AND row IN (SELECT row FROM debates WHERE question = ?1)
                GROUP BY row, labeler
            )
            SELECT row, entry, labeler, id, model, sides, speeches FROM debates JOIN newest USING (row)
            WHERE question = ?1 AND class IS NOT NULL AND source = 'hand' AND kind != ?2
                AND (verdict = step OR held_at < given_at)
        """
        heard: dict[int, list[Speech]] = {}
        bulk_edits = cache(self._bulk_edits)
        for row, entry, labeler, *fields in self._database.query(
            sql, self._question, AnswerKind.RETURNED.value
        ):
            if not any(
                at > entry and by == labeler and has_row(first, bits, row)
                for at, by, first, bits in bulk_edits()
            ):
                heard.setdefault(row, []).extend(_held(*fields).speeches)
        return {row: debaters_of(speeches) for row, speeches in heard.items()}

    def _bulk_edits(self) -> list[tuple[int, str, int, bytes]]:
        sql = (
            "SELECT labels.id, labeler, row, bits FROM labels JOIN steps ON step = steps.id "
            f"WHERE {IN_FORCE} AND bits IS NOT NULL"
        )
        return self._database.query(sql, self._question)

    def _read(self, sql: str, *values: int) -> dict[int, HeldDebate]:
        return {row: _held(*fields) for row, *fields in self._database.query(sql, self._question, *values)}


def _held(debate: int, model: str, sides: str, speeches: str) -> HeldDebate:
    return HeldDebate(debate, model, json.loads(sides), [Speech(*each) for each in json.loads(speeches)])
