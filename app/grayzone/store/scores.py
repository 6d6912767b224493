"""Graders and their scores. They belong to the responses, whatever the question."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from grayzone.arrays import Floats
from grayzone.errors import GrayzoneError
from grayzone.store.database import PAGE_ROWS, Database, now

SCORE_PREFIX = "gz_score_"
LLM, PROBE, BASELINE, IMPORTED = "llm", "probe", "baseline", "imported"


@dataclass(frozen=True)
class Grader:
    id: int
    name: str
    kind: str
    model: str
    condition: str
    details: dict[str, Any]


@dataclass(frozen=True)
class Score:
    """One attempt at scoring a row. Where `value` is None, `problem` says why."""

    row: int
    value: float | None
    problem: str = ""
    request: dict[str, Any] = field(default_factory=dict)
    answer: str = ""


@dataclass(frozen=True)
class Batch:
    id: int
    grader: int
    base_url: str
    remote_id: str
    rows: list[int]
    options: dict[str, Any]


class Scores:
    def __init__(self, database: Database, row_count: int) -> None:
        self._database = database
        self._row_count = row_count
        self.transaction = database.transaction

    @property
    def revision(self) -> tuple[int, ...]:
        """Differs once a grader or a score has come or gone."""
        sql = "SELECT (SELECT coalesce(max(id), 0) FROM scores), count(*), coalesce(sum(id), 0) FROM graders"
        return tuple(self._database.query(sql)[0])

    def graders(self) -> list[Grader]:
        found = self._database.query("SELECT * FROM graders ORDER BY id")
        return [Grader(*(*fields, json.loads(details))) for *fields, details in found]

    def find(self, name: str) -> Grader:
        graders = {grader.name: grader for grader in self.graders()}
        if name not in graders:
            raise GrayzoneError(
                f"There is no grader {name!r}. There are: {', '.join(graders) or 'none yet'}."
            )
        return graders[name]

    def add_grader(self, name: str, kind: str, model: str, condition: str, details: dict[str, Any]) -> Grader:
        """A name that is taken gets a number."""
        with self._database.transaction():
            taken = {grader.name for grader in self.graders()}
            free = next(n for n in (name, *(f"{name}_{n + 2}" for n in range(len(taken)))) if n not in taken)
            sql = "INSERT INTO graders VALUES (NULL, ?, ?, ?, ?, ?)"
            self._database.execute(sql, free, kind, model, condition, json.dumps(details))
            return self.find(free)

    def remove(self, grader: Grader) -> None:
        self._database.execute("DELETE FROM graders WHERE id = ?", grader.id)

    def put(self, grader: Grader, scores: Iterable[Score]) -> None:
        at = now()
        self._database.execute_many(
            "INSERT INTO scores VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            ((grader.id, s.row, s.value, s.problem, json.dumps(s.request), s.answer, at) for s in scores),
        )

    def values(self, grader: Grader) -> Floats:
        """(n_rows,), NaN where a score is missing."""
        sql = "SELECT row, score, max(id) FROM scores WHERE grader = ? AND row >= ? AND row < ? GROUP BY row"
        values = np.full(self._row_count, np.nan)
        for start in range(0, self._row_count, PAGE_ROWS):
            page = self._database.query(sql, grader.id, start, min(start + PAGE_ROWS, self._row_count))
            found = np.array(page, dtype=float).reshape(-1, 3)
            values[found[:, 0].astype(int)] = found[:, 1]
        return values

    def latest(self, grader: Grader, row: int) -> Score | None:
        sql = (
            "SELECT score, problem, request, answer FROM scores WHERE grader = ? AND row = ? ORDER BY id DESC"
        )
        for value, problem, request, answer in self._database.query(sql, grader.id, row):
            return Score(row, value, problem, json.loads(request), answer)
        return None

    def batches(self) -> list[Batch]:
        return [
            Batch(batch, grader, base_url, remote_id, json.loads(rows), json.loads(options))
            for batch, grader, base_url, remote_id, rows, options in self._database.query(
                "SELECT * FROM batches"
            )
        ]

    def add_batch(
        self, grader: Grader, base_url: str, remote_id: str, rows: list[int], options: dict[str, Any]
    ) -> None:
        sql = "INSERT INTO batches VALUES (NULL, ?, ?, ?, ?, ?)"
        self._database.execute(sql, grader.id, base_url, remote_id, json.dumps(rows), json.dumps(options))

    def close_batch(self, batch: Batch, grader: Grader, scores: Iterable[Score]) -> None:
        with self._database.transaction():
            self.put(grader, scores)
            self._database.execute("DELETE FROM batches WHERE id = ?", batch.id)
