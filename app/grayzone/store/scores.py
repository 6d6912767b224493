"""Graders, their scores and verdicts, and which questions they belong to."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from grayzone.arrays import Floats, Ints
from grayzone.errors import GrayzoneError
from grayzone.store.database import PAGE_ROWS, Database, now
from grayzone.store.texts import pages

PARTS_PREFIX = "gz_parts_"
SCORE_PREFIX, VERDICT_PREFIX, REASONING_PREFIX = "gz_score_", "gz_verdict_", "gz_reasoning_"
# The kinds of grader.
COLUMN, LLM, PROBE, BASELINE, IMPORTED = "column", "llm", "probe", "baseline", "imported"
# An LLM that takes notes is stored as a grader is, but gives no opinion, so it is listed apart.
NOTE_TAKER = "notes"


@dataclass(frozen=True)
class Grader:
    id: int
    name: str
    kind: str
    model: str
    condition: str
    details: dict[str, Any]
    orders: tuple["Grader", ...] = ()
    """The two stored graders that it joins, if it judged pairs in both orders."""

    @property
    def stored(self) -> tuple["Grader", ...]:
        return self.orders or (self,)

    @property
    def follows_rubric(self) -> bool:
        """Whether it was sent a version of the question's own rubric, which the analyst can tune."""
        return bool(self.details.get("class_ids"))

    @property
    def gives_verdicts(self) -> bool:
        """Whether its stored opinions are classes, rather than scores. A column's are read from its cells."""
        return (self.kind == LLM and not self.details["flagged"]) or bool(self.details.get("verdicts"))

    @property
    def column(self) -> str:
        """Where an export has its opinions."""
        if self.kind == COLUMN:
            return str(self.details["column"])
        return (VERDICT_PREFIX if self.gives_verdicts else SCORE_PREFIX) + self.name


@dataclass(frozen=True)
class Score:
    """One attempt at grading a row. Beside a `verdict`, `value` is the grader's confidence, if any."""

    row: int
    value: float | None
    problem: str = ""
    request: dict[str, Any] = field(default_factory=dict)
    answer: str = ""
    verdict: str = ""
    reasoning: str = ""
    parts: int = 0
    """In how many parts the transcript was read, if it was too long to be read whole."""
    sureness: dict[str, float] = field(default_factory=dict)
    """How sure the grader is of its yes or no to each tag. It is read back by `Scores.sureness`."""

    @property
    def is_missing(self) -> bool:
        """Whether there is no opinion, in which case `problem` says why."""
        return self.value is None and not self.verdict

    @property
    def in_words(self) -> str:
        if self.value is None:
            said = self.verdict or "missing"
        else:
            said = f"{self.verdict}, {self.value:.0%} sure" if self.verdict else f"{self.value:.4g}"
        return f"{said} (read in {self.parts} parts)" if self.parts else said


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
        self.database = database
        self._row_count = row_count
        self.transaction = database.transaction

    @property
    def revision(self) -> tuple[object, ...]:
        """A value that changes once a grader or a score comes or goes, or begins or ceases to inform."""
        sql = (
            "SELECT (SELECT coalesce(max(id), 0) FROM scores), count(*), coalesce(sum(id), 0), "
            "(SELECT group_concat(question || ' ' || grader || ' ' || informs) FROM question_graders) "
            "FROM graders"
        )
        return tuple(self.database.query(sql)[0])

    def graders(self, question: int | None = None) -> list[Grader]:
        """Return all graders, or those that show under a question."""
        return [each for each in self._stored(question) if each.kind != NOTE_TAKER]

    def note_takers(self) -> list[Grader]:
        return [each for each in self._stored(None) if each.kind == NOTE_TAKER]

    def _stored(self, question: int | None) -> list[Grader]:
        sql = (
            "SELECT id, name, kind, model, condition, details FROM graders WHERE ?1 IS NULL OR shared "
            "OR id IN (SELECT grader FROM question_graders WHERE question = ?1) ORDER BY id"
        )
        return [
            Grader(*(*fields, json.loads(details))) for *fields, details in self.database.query(sql, question)
        ]

    def find(self, name: str, question: int | None = None) -> Grader:
        graders = {grader.name: grader for grader in self.graders(question)}
        if name not in graders:
            raise GrayzoneError(
                f"There is no grader {name!r}. There are: {', '.join(graders) or 'none yet'}."
            )
        return graders[name]

    def add_grader(
        self,
        name: str,
        kind: str,
        model: str,
        condition: str,
        details: dict[str, Any],
        question: int | None = None,
    ) -> Grader:
        """Add a grader to a question, or to all. It informs none yet. A taken name gets a number."""
        with self.database.transaction():
            taken = {grader.name for grader in self._stored(None)}
            free = next(n for n in (name, *(f"{name}_{n + 2}" for n in range(len(taken)))) if n not in taken)
            sql = "INSERT INTO graders VALUES (NULL, ?, ?, ?, ?, ?, ?)"
            self.database.execute(sql, free, kind, model, condition, json.dumps(details), question is None)
            grader = self._stored(None)[-1]
            if question is not None:
                self.set_informs(grader, question, False)
            return grader

    def amend(self, grader: Grader, details: dict[str, Any]) -> Grader:
        """Add to a grader's details."""
        amended = replace(grader, details=grader.details | details)
        self.database.execute(
            "UPDATE graders SET details = ? WHERE id = ?", json.dumps(amended.details), grader.id
        )
        return amended

    def context_of(self, model: str, url: str | None) -> int:
        """Return how many tokens an LLM could read in its last run here, or 0 if that never showed."""
        return int(self.database.setting(f"context of {model} at {url}", "0"))

    def keep_context(self, model: str, url: str | None, tokens: int) -> None:
        if tokens != self.context_of(model, url):
            self.database.store_setting(f"context of {model} at {url}", str(tokens))

    def rows_graded(self, grader: Grader, since: int) -> set[int]:
        """Return the rows from `since` on that the grader has given an opinion on."""
        sql = "SELECT row FROM scores WHERE grader = ? AND row >= ? AND (score IS NOT NULL OR verdict != '')"
        return {row for (row,) in self.database.query(sql, grader.id, since)}

    def informing(self, question: int) -> set[int]:
        """Return the ids of the graders that the question's model has been told to use."""
        sql = "SELECT grader FROM question_graders WHERE question = ? AND informs"
        return {grader for (grader,) in self.database.query(sql, question)}

    def set_informs(self, grader: Grader, question: int, informs: bool) -> None:
        """Say whether the model uses a grader. Either way, it shows under the question from now on."""
        sql = "INSERT OR REPLACE INTO question_graders VALUES (?, ?, ?)"
        self.database.execute(sql, question, grader.id, informs)

    def remove(self, grader: Grader, question: int | None = None) -> None:
        """Remove a grader from a question, or from all. It stays with other questions that own it."""
        with self.database.transaction():
            sql = "DELETE FROM question_graders WHERE grader = ?1 AND (?2 IS NULL OR question = ?2)"
            self.database.execute(sql, grader.id, question)
            unused = "shared OR id NOT IN (SELECT grader FROM question_graders)"
            self.database.execute(f"DELETE FROM graders WHERE id = ? AND ({unused})", grader.id)

    def put(self, grader: Grader, scores: Iterable[Score]) -> None:
        at, last_audit = now(), "SELECT coalesce(max(id), 0) FROM audits"
        self.database.execute_many(
            f"INSERT INTO scores VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ({last_audit}), ?, ?)",
            (
                (
                    grader.id,
                    s.row,
                    s.value,
                    s.problem,
                    json.dumps(s.request),
                    s.answer,
                    at,
                    s.verdict,
                    s.reasoning,
                    s.parts,
                    json.dumps(s.sureness) if s.sureness else "",
                )
                for s in scores
            ),
        )

    def values(self, grader: Grader, before_audit: Ints | None = None) -> Floats:
        """Return each row's score, or NaN.

        `before_audit` has an audit for each row, or 0. Scores given after its draw are left out.
        """
        values = np.full(self._row_count, np.nan)
        for page in self._pages(grader, "score", before_audit):
            found = np.array(page, dtype=float).reshape(-1, 3)
            values[found[:, 0].astype(int)] = found[:, 1]
        return values

    def texts(
        self, grader: Grader, which: Literal["verdict", "reasoning"], before_audit: Ints | None = None
    ) -> list[str]:
        """Return a text for each row, empty where it is missing."""
        texts = [""] * self._row_count
        for page in self._pages(grader, which, before_audit):
            for row, text, _ in page:
                texts[row] = text
        return texts

    def sureness(self, grader: Grader, before_audit: Ints | None = None) -> dict[str, Floats]:
        """Return the grader's confidence on each row for each tag, or NaN."""
        found: dict[str, Floats] = defaultdict(lambda: np.full(self._row_count, np.nan))
        for page in self._pages(grader, "sureness", before_audit):
            for row, text, _ in page:
                for tag, value in json.loads(text or "{}").items():
                    found[tag][row] = value
        return dict(found)

    def parts(self, grader: Grader) -> dict[int, int]:
        """Return the rows that were read in parts, each with their number."""
        return {row: count for page in self._pages(grader, "parts", None) for row, count, _ in page if count}

    def has_reasons(self, grader: Grader) -> bool:
        return bool(
            self.database.value(
                "SELECT 1 FROM scores WHERE grader = ? AND reasoning != '' LIMIT 1", grader.id
            )
        )

    def newest_id(self, grader: Grader) -> int:
        """Return a number that grows with each of the grader's attempts."""
        return int(self.database.value("SELECT coalesce(max(id), 0) FROM scores WHERE grader = ?", grader.id))

    def attempts(self, grader: Grader) -> Floats:
        """Return the newest audit's id at each row's first and last attempt: (2, n_rows), or NaN."""
        found = np.full((2, self._row_count), np.nan)
        sql = "SELECT row, min(last_audit), max(last_audit) FROM scores"
        sql += " WHERE grader = ? AND row >= ? AND row < ? GROUP BY row"
        for start, end in pages(self._row_count, PAGE_ROWS):
            page = self.database.query(sql, grader.id, start, end)
            rows, *audits = np.array(page, dtype=int).reshape(-1, 3).T
            found[:, rows] = audits
        return found

    def latest(self, grader: Grader, row: int) -> Score | None:
        sql = (
            "SELECT score, problem, request, answer, verdict, reasoning, parts FROM scores "
            "WHERE grader = ? AND row = ? ORDER BY id DESC"
        )
        for value, problem, request, *texts in self.database.query(sql, grader.id, row):
            return Score(row, value, problem, json.loads(request), *texts)
        return None

    def _pages(self, grader: Grader, column: str, before_audit: Ints | None) -> Iterator[list[Any]]:
        """Yield each row's last attempt, as its row, that column and an id."""
        sql = (
            f"SELECT row, {column}, max(id) FROM scores WHERE grader = ?1 AND row >= ?2 AND row < ?3 "
            "AND (?4 IS NULL OR last_audit < ?4) GROUP BY row"
        )
        for start, end in pages(self._row_count, PAGE_ROWS):
            if before_audit is None:
                yield self.database.query(sql, grader.id, start, end, None)
                continue
            for audit in np.unique(before_audit[start:end]).tolist():
                page = self.database.query(sql, grader.id, start, end, audit or None)
                yield [each for each in page if before_audit[each[0]] == audit]

    def batches(self) -> list[Batch]:
        return [
            Batch(batch, grader, base_url, remote_id, json.loads(rows), json.loads(options))
            for batch, grader, base_url, remote_id, rows, options in self.database.query(
                "SELECT * FROM batches"
            )
        ]

    def add_batch(
        self, grader: Grader, base_url: str, remote_id: str, rows: list[int], options: dict[str, Any]
    ) -> None:
        sql = "INSERT INTO batches VALUES (NULL, ?, ?, ?, ?, ?)"
        self.database.execute(sql, grader.id, base_url, remote_id, json.dumps(rows), json.dumps(options))

    def close_batch(self, batch: Batch, grader: Grader, scores: Iterable[Score]) -> None:
        with self.database.transaction():
            self.put(grader, scores)
            self.database.execute("DELETE FROM batches WHERE id = ?", batch.id)


def graded_columns(database: Database) -> set[str]:
    """Return the input columns that are graders, under any question."""
    return {each.column for each in Scores(database, 0).graders() if each.kind == COLUMN}
